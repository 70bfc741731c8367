import { isUtf8 } from 'node:buffer';
import { Problem } from '../core/failure';

export interface Line {
  /** Counts from 1. */
  readonly number: number;
  /** Without its line end, and without the file's byte order mark. */
  readonly text: string;
  /** Why the text cannot be trusted to be what the file means. */
  readonly fault?: string;
}

export type Lines = AsyncIterable<Line> | Iterable<Line>;

export const LINE_FEED = 0x0a;

/** Splits at line feeds only: U+2028 may stand raw inside a JSON string. */
export async function* linesOfBytes(bytes: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  let unfinished: Buffer[] = [];
  let number = 0;
  for await (const chunk of asUtf8(bytes)) {
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      yield decodeLine(++number, Buffer.concat([...unfinished, chunk.subarray(start, end)]));
      unfinished = [];
    }
    unfinished.push(chunk.subarray(start));
  }
  yield decodeLine(number + 1, Buffer.concat(unfinished));
}

export function linesOfText(text: string): Line[] {
  return text.split(/\r?\n/).map((line, index) => ({ number: index + 1, text: line }));
}

/** Outside JSON a lone carriage return ends a line too, as it does in an editor. */
export async function* editorLines(lines: Lines): AsyncGenerator<Line, void> {
  let number = 0;
  for await (const line of lines) {
    for (const text of line.text.split('\r')) yield { ...line, number: ++number, text };
  }
}

function decodeLine(number: number, bytes: Buffer): Line {
  // A byte order mark can open any line of files that were joined.
  const text = bytes.toString('utf8').replace(/^\uFEFF|\r$/g, '');
  if (bytes.includes(0)) {
    return { number, text, fault: 'NUL bytes: the file is binary, or UTF-16 with no byte order mark' };
  }
  return isUtf8(bytes) ? { number, text } : { number, text, fault: 'not valid UTF-8: save the file as UTF-8' };
}

const UTF16_BY_MARK: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

async function* asUtf8(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let transcode: ((chunk?: Buffer) => Buffer) | undefined;
  for await (const chunk of bytes) {
    transcode ??= transcoderFor(UTF16_BY_MARK[chunk.toString('hex', 0, 2)]);
    yield transcode(chunk);
  }
  if (transcode) yield transcode();
}

/** The result takes each chunk in turn, and then nothing, to flush. */
function transcoderFor(encoding: string | undefined): (chunk?: Buffer) => Buffer {
  if (encoding === undefined) return (chunk) => chunk ?? Buffer.alloc(0);
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (chunk) => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw new Problem('the file starts as UTF-16 but is damaged or cut short');
    }
  };
}
