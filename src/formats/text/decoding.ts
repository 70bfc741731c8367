/** From the bytes of a user's file to text. jschardet names the encoding, and iconv-lite decodes it. */
import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import iconv from 'iconv-lite';
import { detect } from 'jschardet';
import { codeOf, Problem } from '../../core/failure';
import type { Bytes } from './bytes';

export interface Decoded {
  readonly text: string;
  /** Why the text cannot be trusted to be what the file means. */
  readonly fault?: string;
}

/** Given more to choose from, detectors misread short Western texts: "déjà vu" becomes Russian. */
const DETECTED = { detectEncodings: ['utf-8', 'windows-1252'] };
const SEE_OPTION = 'See the "encoding" option';

/**
 * The libraries that both detect and decode a stream judge it by its start, which is often plain ASCII. So this decodes
 * a line at a time, and asks at the first line that is not. A damaged line then costs only itself.
 */
export function lineDecoder(
  named: string | undefined,
  onDetected: (encoding: string) => void,
): (bytes: Buffer, isLineStart: boolean) => Decoded {
  let encoding = named;
  // A byte order mark can open any line of files that were joined.
  return (bytes, stripBOM) => {
    if (bytes.includes(0)) {
      const fault = `NUL bytes: the file is binary, or UTF-16 with no byte order mark. ${SEE_OPTION}`;
      return { text: bytes.toString(), fault };
    }
    if (encoding === undefined && !isAscii(bytes)) {
      // Without a line end, a last letter such as "ß" passes for UTF-8 that was cut short.
      encoding = detect(Buffer.concat([bytes, Buffer.from('\n')]), DETECTED).encoding?.toLowerCase();
      if (encoding !== undefined && encoding !== 'utf-8') onDetected(encoding);
    }
    // One damaged line must not turn the sound ones after it into another encoding.
    if (/^utf-?8/i.test(named ?? 'utf-8') && isUtf8(bytes)) return { text: iconv.decode(bytes, 'utf-8', { stripBOM }) };
    const text = iconv.decode(bytes, encoding ?? 'utf-8', { stripBOM });
    const fault = `the line is not valid ${encoding ?? 'utf-8'}. ${SEE_OPTION}`;
    return text.includes('\uFFFD') ? { text, fault } : { text };
  };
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
