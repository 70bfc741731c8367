/** Puts new labels into the undecoded lines of a text file. Every other byte stays. */
import iconv from 'iconv-lite';
import { Problem } from '../../core/failure';
import type { Place } from '../../core/source-map';
import { applyEdits } from '../../core/span';
import { excerpt } from '../../core/wording/phrases';
import type { Splice } from '../labels/change';
import type { Line } from './lines';

/**
 * @param lines they keep their ends, and each character is a byte, or a unit of UTF-16.
 * @param encoding of those bytes. Undefined for UTF-16.
 */
export async function* spliced(
  lines: AsyncIterable<Line>,
  splices: readonly Splice[],
  encoding: string | undefined,
): AsyncGenerator<Line, void> {
  const waiting = splices.toSorted((a, b) => b.start.line - a.start.line || b.start.column - a.start.column);
  /** The lines that some splices reach over, and those splices. */
  let [held, due]: [string[], Splice[]] = [[], []];
  let [first, last] = [0, 0];
  function* release(): Generator<Line, void> {
    if (due.length > 0) yield { number: first, text: withSplices(held, first, due, encoding), goesOn: false };
    [held, due] = [[], []];
  }
  for await (const line of lines) {
    if (line.number > last) yield* release();
    for (let next; (next = waiting.at(-1)) && next.start.line === line.number; waiting.pop()) {
      if (due.push(next) === 1) first = line.number;
      last = Math.max(last, next.end.line);
    }
    if (due.length === 0) yield line;
    else held[line.number - first] = (held[line.number - first] ?? '') + line.text;
  }
  yield* release();
}

function withSplices(
  raw: readonly string[],
  first: number,
  splices: readonly Splice[],
  encoding: string | undefined,
): string {
  const decode = (text: string): string =>
    encoding === undefined ? text : iconv.decode(Buffer.from(text, 'latin1'), encoding, { stripBOM: false });
  const encode = (text: string): string =>
    encoding === undefined ? text : iconv.encode(text, encoding).toString('latin1');

  const lines = raw.map(decode);
  const text = lines.join('');
  const starts = lines.reduce((all, { length }) => [...all, (all.at(-1) ?? 0) + length], [0]);
  const offsetOf = ({ line, column }: Place): number =>
    (starts[line - first] ?? 0) + column - (lines[line - first]?.startsWith('\uFEFF') ? 0 : 1);
  const edits = splices.map(({ start, end, replacement }) => ({
    start: offsetOf(start),
    end: offsetOf(end),
    replacement,
  }));
  const lost = edits.find(({ replacement }) => decode(encode(replacement)) !== replacement);
  if (lost || encode(text) !== raw.join('')) {
    const what = lost ? excerpt(lost.replacement, 60) : `line ${first}`;
    throw new Problem(`${what} cannot be written in its encoding, ${encoding ?? ''}. Save it as UTF-8, and try again`);
  }
  return encode(applyEdits(text, edits));
}
