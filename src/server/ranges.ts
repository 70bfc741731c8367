import type { Range } from 'vscode-languageserver';
import type { Passage } from '../core/passage';
import { sourceRangeOf, spanWithin } from '../core/source-map';
import type { Span } from '../core/span';

/** The protocol counts lines and columns from 0. */
export function rangeOf({ map }: Passage, span: Span): Range {
  const { start, end } = sourceRangeOf(map, span);
  return {
    start: { line: start.line - 1, character: start.column - 1 },
    end: { line: end.line - 1, character: end.column - 1 },
  };
}

export function spanOf({ map }: Passage, { start, end }: Range): Span | undefined {
  return spanWithin(map, {
    start: { line: start.line + 1, column: start.character + 1 },
    end: { line: end.line + 1, column: end.character + 1 },
  });
}

export function wholeRangeOf(passage: Passage): Range {
  return rangeOf(passage, { start: 0, end: passage.text.length });
}

/** Both ends count as inside, so that a cursor just after a word is at that word. */
export function contains({ start, end }: Range, { line, character }: Range['start']): boolean {
  const isAfterStart = line > start.line || (line === start.line && character >= start.character);
  return isAfterStart && (line < end.line || (line === end.line && character <= end.character));
}

/** Whether any of the passage's lines is among the range's. */
export function sharesLine({ map }: Passage, { start, end }: Range): boolean {
  return (map[0]?.line ?? 0) <= end.line + 1 && (map.at(-1)?.line ?? 0) >= start.line + 1;
}
