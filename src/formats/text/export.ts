/** Splits a text file without decoding it. Each byte, or unit of UTF-16, stands for one character and is written back so. */
import { checkCount, type Piece, type Plan, sideAt } from '../export-plan';
import type { ExportContext, Format } from '../format';
import { revisionsFor } from '../labels/revision';
import { type Bytes, unpacked } from './bytes';
import { byteOrderMarkOf, type Utf16, utf16Of } from './decoding';
import { type Line, type Lines, PART_BYTES } from './lines';
import { spliced } from './splicing';

export interface TextPiece extends Pick<Piece, 'side'> {
  readonly text: string;
}

/** Its lines keep their ends. */
type Cutter = (lines: AsyncGenerator<Line, void>, plan: Plan, context: ExportContext) => AsyncIterable<TextPiece>;

/** They must count lines as the format's reader does. */
export const LINE_ENDS = { feeds: /\n/g, any: /\r\n?|\n/g };

export function splitText(cut: Cutter, lineEnds = LINE_ENDS.any): NonNullable<Format['split']> {
  return async function* (plan, context) {
    const { byRow, encoding = 'utf-8' } = await revisionsFor(plan, context);
    const { start, bytes } = await unpacked(context.bytes());
    const utf16 = utf16Of(start, context.options.encoding);
    const codec = codecOf(utf16);
    const mark = byteOrderMarkOf(start);
    const source = rawLines(decoded(bytes, codec, mark.length), lineEnds);
    const splices = [...byRow.values()].flatMap((revision) => revision.splices);
    const lines = splices.length > 0 ? spliced(source, splices, utf16 ? undefined : encoding) : source;
    yield { side: 'both', bytes: mark };
    for await (const { side, text } of cut(lines, plan, context)) {
      yield { side, bytes: codec.encode(text) };
    }
  };
}

/** A row reaches to the next one, so blank lines go with the row above. What stands above the first is the header. */
export async function* atRowLines(lines: Lines, plan: Plan): AsyncGenerator<TextPiece, void> {
  let rows = 0;
  for await (const { number, text } of lines) {
    if (number === plan.lines[rows]) rows++;
    yield { side: rows === 0 ? 'both' : sideAt(plan, rows - 1), text };
  }
  checkCount(plan, rows);
}

interface Codec {
  readonly width: number;
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

function codecOf(utf16: Utf16 | undefined): Codec {
  const encoding = utf16 === undefined ? 'latin1' : 'utf16le';
  const ordered = (bytes: Buffer): Buffer => (utf16 === 'utf-16be' ? bytes.swap16() : bytes);
  return {
    width: utf16 === undefined ? 1 : 2,
    decode: (bytes) => ordered(bytes).toString(encoding),
    encode: (text) => ordered(Buffer.from(text, encoding)),
  };
}

async function* decoded(bytes: Bytes, codec: Codec, skipped: number): AsyncGenerator<string, void> {
  let [rest, toSkip] = [Buffer.alloc(0), skipped];
  for await (const chunk of bytes) {
    const all = Buffer.concat([rest, chunk.subarray(toSkip)]);
    toSkip = Math.max(0, toSkip - chunk.length);
    rest = all.subarray(all.length - (all.length % codec.width));
    yield codec.decode(all.subarray(0, all.length - rest.length));
  }
}

async function* rawLines(chunks: AsyncIterable<string>, lineEnds: RegExp): AsyncGenerator<Line, void> {
  let [rest, number] = ['', 1];
  for await (const chunk of chunks) {
    const text = rest + chunk;
    let start = 0;
    // A last carriage return waits for the line feed that may follow it.
    for (const { 0: end, index } of text.replace(/\r$/, '').matchAll(lineEnds)) {
      yield { number: number++, text: text.slice(start, (start = index + end.length)), goesOn: false };
    }
    if (text.length - start > PART_BYTES) {
      yield { number, text: text.slice(start, (start = text.length - 1)), goesOn: true };
    }
    rest = text.slice(start);
  }
  if (rest !== '') yield { number, text: rest, goesOn: false };
}
