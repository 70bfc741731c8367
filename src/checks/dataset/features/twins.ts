/** Which texts are copies of which, exactly or nearly. */
import { classKeyOf } from '../../../core/classes';
import { itemAt } from '../../../core/failure';
import type { Span } from '../../../core/span';
import { excerpt } from '../../../core/wording/phrases';
import { MinHashIndex, mixed } from '../../../numerics/minhash';
import type { Member } from '../rule';
import { type Change, countInCommon } from './alignment';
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
  const known = new FirstTwins(all.length);
  const compare = (first: number, second: number): void => {
    if (!known.mayAdd(first, second) || index.overlapOf(first, second) < LEAST_OVERLAP) return;
    const a = itemAt(all, first);
    const b = itemAt(all, second);
    const common = countInCommon(a.words, b.words, LEAST_SHARED * Math.max(a.length, b.length));
    if (common === 0 || isWithinOneExample(a, b)) return;
    a.link(b, common);
    known.add(first, second);
    known.add(second, first);
  };
  await corpus.each(index.meetings(compare), () => undefined);
  return texts;
}

/** The first twins of each text, by position. They settle most meetings without a look at the texts, which lie far apart in memory. */
class FirstTwins {
  private readonly counts: Uint8Array;
  private readonly twins: Int32Array;

  constructor(texts: number) {
    this.counts = new Uint8Array(texts);
    this.twins = new Int32Array(texts * MOST_TWINS);
  }

  /** Whether one of them has room for a twin, and lacks this one. */
  mayAdd(first: number, second: number): boolean {
    return this.counts[second] === MOST_TWINS ? this.lacks(first, second) : this.lacks(second, first);
  }

  add(own: number, other: number): void {
    const count = this.counts[own] ?? 0;
    if (count === MOST_TWINS) return;
    this.twins[own * MOST_TWINS + count] = other;
    this.counts[own] = count + 1;
  }

  private lacks(own: number, other: number): boolean {
    const count = this.counts[own] ?? 0;
    if (count === MOST_TWINS) return false;
    for (let at = 0; at < count; at++) if (this.twins[own * MOST_TWINS + at] === other) return false;
    return true;
  }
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

function shinglesOf(words: Int32Array): Int32Array {
  const shingles = new Int32Array(2 * words.length);
  for (let at = 0; at < words.length; at++) {
    shingles[2 * at] = mixed((words[at] ?? 0) + 1);
    shingles[2 * at + 1] = pairOf(words[at - 1], words[at]);
  }
  return shingles;
}
