/** What TextAttack adds to the texts in its logs: `[[word]]` around a change, and `<SPLIT>` within a pair. */
import { type MappedText, partsOf } from '../../core/source-map';
import type { Span } from '../../core/span';
import { plainName } from '../fields/names';

export interface Unmarked extends MappedText {
  /** The words that had marks. */
  readonly changed: Span[];
}

export function isAttackLog(fields: Iterable<string>): boolean {
  const names = Array.from(fields, plainName);
  return names.includes('originaltext') && names.includes('perturbedtext');
}

const SIDE_NAME = /\[{4}\w+\]{4}: /y;
const MARK_OR_BREAK = /\[\[([^[\]]*)\]\]|<SPLIT>/g;

/** One text, or the two of a pair. The marks would give the answer away, and so would the space that ends some texts. */
export function unmarked(cell: MappedText): Unmarked[] {
  const { text } = cell;
  const second = /<SPLIT>(?=\s*\[{4}\w+\]{4}: )/.exec(text);
  const sides = second
    ? [
        { start: 0, end: second.index },
        { start: second.index + second[0].length, end: text.length },
      ]
    : [{ start: 0, end: text.length }];
  return sides.map((side) => withoutMarks(partsOf(cell, [innerPart(text, side)])));
}

function innerPart(text: string, { start, end }: Span): Span {
  const first = end - text.slice(start, end).trimStart().length;
  SIDE_NAME.lastIndex = first;
  const inner = SIDE_NAME.test(text) ? SIDE_NAME.lastIndex : first;
  return { start: inner, end: inner + text.slice(inner, end).trimEnd().length };
}

/** Within one text, `<SPLIT>` stands for a line break. Its first character becomes one, so that the places hold. */
function withoutMarks({ text, map }: MappedText): Unmarked {
  const [kept, changed]: [Span[], Span[]] = [[], []];
  let [copied, length] = [0, 0];
  const keep = (start: number, end: number): void => {
    kept.push({ start, end });
    length += end - start;
  };
  for (const { 0: mark, 1: word, index } of text.matchAll(MARK_OR_BREAK)) {
    keep(copied, word === undefined ? index + 1 : index);
    if (word) {
      changed.push({ start: length, end: length + word.length });
      keep(index + 2, index + 2 + word.length);
    }
    copied = index + mark.length;
  }
  keep(copied, text.length);
  return { ...partsOf({ text: text.replaceAll('<SPLIT>', '\nSPLIT>'), map }, kept), changed };
}
