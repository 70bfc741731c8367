import { isAscii } from 'node:buffer';
import { refusePointer } from '../../core/pointers';
import { refuseBinary } from '../impostors';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { Lookahead } from '../lookahead';
import { type Bytes, unpacked } from './bytes';
import {
  byteOrderMarkOf,
  checkEncoding,
  type Decoded,
  decodeLine,
  encodingOf,
  fromUtf16,
  sampleOf,
  UTF8,
  utf16Of,
} from './decoding';

/** Its text is without its line end, and without the file's byte order mark. */
export interface Line extends Decoded {
  /** Counts from 1. */
  readonly number: number;
  /** A very long line comes in parts, since it may be a whole JSON file. All but the last have this set. */
  readonly goesOn?: boolean;
}

export type Lines = AsyncIterable<Line> | Iterable<Line>;

export interface DecodingContext {
  readonly options: { readonly encoding?: string };
  /** Whether it comes through a pipe, whose writer may be waiting for results. */
  readonly isStream?: boolean;
  readonly onNote: (message: string) => void;
  /** Hears the encoding of a file that an editor would misread. */
  readonly onEncoding?: (encoding: string) => void;
}

const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];
export const PART_BYTES = 2 ** 18;

/** Splits at line feeds only: U+2028 may stand raw inside a JSON string. */
export async function* linesOfBytes(
  source: Bytes,
  { options: { encoding: named }, isStream, onNote, onEncoding }: DecodingContext,
): AsyncGenerator<Line, void> {
  if (named !== undefined) checkEncoding(named);
  const { start, bytes } = await unpacked(source);
  const utf16 = utf16Of(start, named);
  const hasMark = byteOrderMarkOf(start).length > 0;
  if (named !== undefined && !hasMark) onEncoding?.(named);
  const chunks = Lookahead.of(utf16 ? fromUtf16(bytes, utf16) : bytes);
  /** Undefined while all is ASCII, which every encoding reads alike. */
  let encoding = utf16 || hasMark ? UTF8 : named;
  let [number, isAtStart] = [1, true];
  let rest: Buffer = Buffer.alloc(0);
  const cut = (end: number, goesOn: boolean): Line => {
    const isCrlf = !goesOn && rest[end - 1] === CARRIAGE_RETURN;
    const line = {
      number,
      ...decodeLine(rest.subarray(0, isCrlf ? end - 1 : end), encoding ?? UTF8, isAtStart),
      goesOn,
    };
    rest = rest.subarray(goesOn ? end : end + 1);
    isAtStart = !goesOn;
    if (!goesOn) number++;
    return line;
  };
  for await (const chunk of chunks.rest()) {
    refusePointer(start.toString('latin1'));
    refuseBinary(start.toString('latin1'));
    if (encoding === undefined && !isAscii(chunk)) {
      chunks.rewind([chunk]);
      encoding = await encodingOf(await sampleOf(chunks, isStream));
      if (encoding === UTF8) continue;
      onNote(`it is not UTF-8, so it is read as ${encoding}. See the "encoding" option`);
      onEncoding?.(encoding);
      continue;
    }
    rest = Buffer.concat([rest, chunk]);
    for (let end; (end = rest.indexOf(LINE_FEED)) >= 0;) yield cut(end, false);
    if (rest.length > PART_BYTES) yield cut(safeCutIn(rest), true);
  }
  yield cut(rest.length, false);
}

/** In every encoding that we read, a byte below 0x30 is a character by itself. Failing that, UTF-8's rule is used. */
function safeCutIn(bytes: Buffer): number {
  const plain = bytes.findLastIndex((byte) => byte < 0x30);
  return plain > 0
    ? plain
    : Math.max(
        1,
        bytes.findLastIndex((byte) => byte < 0x80 || byte >= 0xc0),
      );
}

export function linesOfText(text: string): Line[] {
  refusePointer(text);
  return text.split(/\r?\n/).map((line, index) => ({ number: index + 1, text: line }));
}

/** Outside JSONL a lone carriage return ends a line too, as it does in an editor. */
export async function* editorLines(lines: Lines): AsyncGenerator<Line, void> {
  let number = 1;
  for await (const { text: all, fault, goesOn: isPart } of lines) {
    const texts = all.split('\r');
    for (const [index, text] of texts.entries()) {
      const goesOn = isPart === true && index === texts.length - 1;
      yield { number: goesOn ? number : number++, text, fault, goesOn };
    }
  }
}

/** Joins the parts of long lines. Of one that is too long, only the start is kept. */
export async function* wholeLines(lines: Lines): AsyncGenerator<Line, void> {
  let begun: Line | undefined;
  for await (const part of lines) {
    let line = part;
    if (begun?.fault !== undefined) line = begun;
    else if (begun) line = { ...part, text: begun.text + part.text };
    if (line.text.length > MOST_ROW_CHARACTERS) line = { ...line, text: '…', fault: TOO_LONG.reason };
    begun = part.goesOn ? line : undefined;
    if (!part.goesOn) yield line;
  }
}
