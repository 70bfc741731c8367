import { itemAt } from './failure';
import { type Span, textOf } from './span';

/** A place in a source file. Both count from 1, the column in UTF-16 units. */
export interface Place {
  readonly line: number;
  readonly column: number;
}

export interface SourceRange {
  readonly start: Place;
  readonly end: Place;
}

/**
 * A stretch of decoded text and the `width` columns that it came from. Where the lengths agree the text was copied,
 * and otherwise it is one escape, such as `\u00e9` or `&amp;`, which has no inside.
 */
interface Run extends Span, Place {
  readonly width: number;
}

/** Leads from decoded text back to the source. The runs are in order and cover the text. */
export type SourceMap = readonly Run[];

export interface MappedText {
  readonly text: string;
  readonly map: SourceMap;
}

export class MappedTextBuilder {
  private text = '';
  private readonly map: Run[] = [];

  append(decoded: string, { line, column }: Place, width = decoded.length): void {
    if (decoded === '') return;
    this.map.push({ start: this.text.length, end: this.text.length + decoded.length, line, column, width });
    this.text += decoded;
  }

  build(): MappedText {
    // A list that has grown keeps room for 16 more runs, and most texts have one.
    return { text: this.text, map: this.map.slice() };
  }
}

/** Some spans of a text, joined. Each character keeps its place. */
export function partsOf({ text, map }: MappedText, spans: readonly Span[]): MappedText {
  if (map.length === 0) return { text: spans.map((span) => textOf(text, span)).join(''), map };
  const builder = new MappedTextBuilder();
  let index = 0;
  for (const span of spans) {
    for (let start = span.start; start < span.end;) {
      while (itemAt(map, index).end <= start) index++;
      const run = itemAt(map, index);
      const part = text.slice(start, Math.min(run.end, span.end));
      if (isCopied(run)) builder.append(part, { line: run.line, column: run.column + start - run.start });
      else builder.append(part, run, run.width);
      start += part.length;
    }
  }
  return builder.build();
}

/** Where a span starts in the source. Undefined in a binary file. */
export function placeOf(map: SourceMap, span: Span): Place | undefined {
  return map.length > 0 ? sourceRangeOf(map, span).start : undefined;
}

/** Where a span, which must not be empty, stands in the source. */
export function sourceRangeOf(map: SourceMap, span: Span): SourceRange {
  const first = runHolding(map, span.start);
  const last = runHolding(map, span.end - 1);
  return {
    start: { line: first.line, column: first.column + (isCopied(first) ? span.start - first.start : 0) },
    end: { line: last.line, column: last.column + (isCopied(last) ? span.end - last.start : last.width) },
  };
}

/** The decoded text that a source range covers, if it covers any. */
export function spanWithin(map: SourceMap, { start, end }: SourceRange): Span | undefined {
  const first = map.find((run) => isBefore(start, { line: run.line, column: run.column + run.width }));
  const last = map.findLast((run) => isBefore(run, end));
  if (!first || !last) return undefined;
  const skipped = isCopied(first) && first.line === start.line ? Math.max(0, start.column - first.column) : 0;
  const cut = isCopied(last) && last.line === end.line ? Math.max(0, last.column + last.width - end.column) : 0;
  const span = { start: first.start + skipped, end: last.end - cut };
  return span.start < span.end ? span : undefined;
}

function runHolding(map: SourceMap, offset: number): Run {
  return itemAt(
    map,
    map.findIndex((run) => offset < run.end),
  );
}

function isCopied(run: Run): boolean {
  return run.width === run.end - run.start;
}

function isBefore(a: Place, b: Place): boolean {
  return a.line < b.line || (a.line === b.line && a.column < b.column);
}
