/** From the bytes of a user's file to text. jschardet names the encoding, and iconv-lite decodes it. */
import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import iconv from 'iconv-lite';
import { codeOf, Problem } from '../../core/failure';
import type { Lookahead } from '../lookahead';
import type { Bytes } from './bytes';

export interface Decoded {
  readonly text: string;
  /** Why the text cannot be trusted to be what the file means. */
  readonly fault?: string;
}

export const UTF8 = 'utf-8';
const SEE_OPTION = 'See the "encoding" option';

/** Those that spreadsheets and editors save in. Each keeps ASCII as it is, which an export relies on. */
const CODE_PAGES = [
  ...Array.from({ length: 9 }, (_, index) => `windows-${1250 + index}`),
  ...['cp874', 'cp932', 'cp949', 'gb18030', 'big5', 'euc-jp', 'koi8-r', 'cp866', 'iso-8859-2', 'mac-roman'],
];
const WESTERN = 'windows-1252';
/** From few bytes, a detector takes "déjà vu" for Russian and "naïve" for Czech. So the fewer, the more lead it needs. */
const leadNeededWith = (bytes: number): number => (bytes < 4 ? Infinity : 1 + 2 / bytes);

/** Names a file's encoding, once. The detector sees only the lines that are not ASCII, or English rows would outvote them. */
export async function encodingOf(sample: Buffer): Promise<string> {
  const lines = sample
    .toString('latin1')
    .split('\n')
    .filter((line) => /[\x80-\xff]/.test(line))
    .join('\n');
  const runs = lines.match(/[\x80-\xff]+/g) ?? [];
  // To a detector, one damaged byte rules UTF-8 out.
  if (2 * runs.filter((run) => isUtf8(Buffer.from(run, 'latin1'))).length >= runs.length) return UTF8;
  const { detectAll } = await import('jschardet');
  const guesses = detectAll(lines, { detectEncodings: CODE_PAGES, minimumThreshold: 0 });
  const [best, western] = [guesses[0], guesses.find(({ encoding }) => encoding?.toLowerCase() === WESTERN)];
  const lead = (best?.confidence ?? 0) / (western?.confidence ?? 0);
  return lead <= leadNeededWith(runs.join('').length) ? WESTERN : (best?.encoding?.toLowerCase() ?? UTF8);
}

const SAMPLE_BYTES = { notAscii: 2 ** 18, all: 2 ** 24 };
/** How long a pipe may pause after a line before its encoding is named from what has come. */
const PATIENCE_MS = 200;

/** The coming bytes, which stay in the stream. */
export async function sampleOf(chunks: Lookahead<Buffer>, isStream = false): Promise<Buffer> {
  const seen = { notAscii: 0, all: 0 };
  const taken = await chunks.peek(async (some) => {
    const last = some.at(-1);
    if (!last) return false;
    seen.all += last.length;
    if (!isAscii(last)) seen.notAscii += last.length;
    if (seen.all >= SAMPLE_BYTES.all || seen.notAscii >= SAMPLE_BYTES.notAscii) return true;
    return isStream && last.at(-1) === 0x0a && chunks.stallsFor(PATIENCE_MS);
  });
  return Buffer.concat(taken);
}

/** A damaged line costs only itself. A byte order mark can open any line of files that were joined. */
export function decodeLine(bytes: Buffer, encoding: string, stripBOM: boolean): Decoded {
  const text = iconv.decode(bytes, encoding, { stripBOM });
  if (bytes.includes(0)) {
    return { text, fault: `NUL bytes: the file is binary, or UTF-16 with no byte order mark. ${SEE_OPTION}` };
  }
  const isDamaged = text.includes('\uFFFD') && !(/^utf-?8/i.test(encoding) && isUtf8(bytes));
  return isDamaged ? { text, fault: `the line is not valid ${encoding}. ${SEE_OPTION}` } : { text };
}

export function checkEncoding(named: string): void {
  if (iconv.encodingExists(named)) return;
  throw new Problem(`there is no encoding "${named as string}". Give one such as "windows-1252" or "utf-16le"`);
}

export type Utf16 = 'utf-16le' | 'utf-16be';

/** The kind of UTF-16 that a file's byte order mark declares, or else the user. */
export function utf16Of(start: Buffer, named = ''): Utf16 | undefined {
  const declared = getBOMEncoding(start) ?? named;
  if (!/^utf-?16/i.test(declared)) return undefined;
  return /be$/i.test(declared) ? 'utf-16be' : 'utf-16le';
}

export function byteOrderMarkOf(start: Buffer): Buffer {
  const declared = getBOMEncoding(start);
  return declared ? iconv.encode('\uFEFF', declared) : Buffer.alloc(0);
}

/** Gives UTF-8, in which a line ends at the byte 0x0A. */
export async function* fromUtf16(bytes: Bytes, encoding: Utf16): AsyncGenerator<Buffer, void> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    for await (const chunk of bytes) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    decoder.decode();
  } catch (error) {
    if (codeOf(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new Problem('the file starts as UTF-16 but is damaged or cut short');
  }
}
