/** Which texts are copies of which, exactly or nearly. */
import { sum } from 'd3-array';
import { classKeyOf } from '../../../core/classes';
import { itemAt } from '../../../core/failure';
import type { Span } from '../../../core/span';
import { excerpt } from '../../../core/wording/phrases';
import { MinHashIndex, mixed } from '../../../numerics/minhash';
import type { Member } from '../rule';
import { align, type Change } from './alignment';
import { type Copies, Texts } from './copies';
import type { Corpus } from './corpus';
import { differencesBetween } from './differences';
import type { Example, Part } from './example';
import { trimTemplates } from './templates';
import { pairOf } from './usage';

/** Texts that share less of their words, in order, are not twins. */
const LEAST_SHARED = 0.4;
/** The same, as the index estimates it from words and pairs of words, with room for its error. */
const LEAST_OVERLAP = 0.18;
/** The most near twins that are kept of one text. One with more is of a template. */
const MOST_TWINS = 12;

/** With their twins. */
export async function textsIn(corpus: Corpus): Promise<Texts> {
  const texts = await Texts.of(corpus);
  const { all } = texts;
  await trimTemplates(all, corpus);
  const index = new MinHashIndex(all.length);
  await corpus.each(all, ({ words }, position) => index.set(position, shinglesOf(words)));
  await corpus.each(index.pairs(LEAST_OVERLAP), ([first, second]) => {
    const [a, b] = [itemAt(all, first), itemAt(all, second)];
    const [fewer, more] = a.twinCount < b.twinCount ? [a, b] : [b, a];
    if (fewer.twinCount >= MOST_TWINS || fewer.isLinkedTo(more) || isWithinOneExample(a, b)) return;
    const { words } = a;
    const common = align(words, b.words, LEAST_SHARED * Math.max(a.length, b.length))?.common;
    if (!common?.length) return;
    const bits = sum(common, (position) => texts.usage.bitsAt(words, position));
    a.link(b, common.length, bits);
    b.link(a, common.length, bits);
  });
  return texts;
}

/** No rule compares the turns of one chat with one another. */
function isWithinOneExample(a: Copies, b: Copies): boolean {
  const { example } = itemAt(a.parts, 0);
  return b.parts[0]?.example === example && a.parts.at(-1)?.example === example && b.parts.at(-1)?.example === example;
}

/** A signal on one part, beside the like part of another example, with the words marked in which the two differ. */
export function besideTwin(own: Part, other: Part, texts: Texts): Omit<Member, 'message'> {
  const { example } = own;
  const { vocabulary } = example;
  const twin = texts.copiesOf(own).twinWith(texts.copiesOf(other));
  const changes = twin ? differencesBetween(texts.copiesOf(own), twin.other, vocabulary) : [];
  const spansIn = (part: Part, side: keyof Change, offset: number): Span[] => {
    const words = twin ? vocabulary.placedWordsIn(part.text) : [];
    return changes
      .flatMap((change) => change[side].flatMap((position) => words[texts.copiesOf(part).skipped + position] ?? []))
      .map(({ start, end }) => ({ start: offset + start, end: offset + end }));
  };
  return {
    row: example,
    part: own,
    spans: spansIn(own, 'own', own.start),
    twin: { part: other, spans: spansIn(other, 'other', 0) },
  };
}

/** The part that stands in the same place of another example. */
export function counterpartOf(part: Part, other: Example): Part {
  return itemAt(other.parts, part.index - part.example.index);
}

export function labelsDiffer({ label: a }: Example, { label: b }: Example): boolean {
  return a !== undefined && b !== undefined && a !== b && classKeyOf(a) !== classKeyOf(b);
}

export function describeLabels(row: Example, twin: Example): string {
  return labelsDiffer(row, twin)
    ? ` Their labels differ: "${excerpt(row.label ?? '', 40)}" here, and "${excerpt(twin.label ?? '', 40)}" there.`
    : '';
}

function shinglesOf(words: Int32Array): number[] {
  const shingles: number[] = [];
  let last = -1;
  for (const word of words) {
    shingles.push(mixed(word + 1), pairOf(last, word));
    last = word;
  }
  return shingles;
}
