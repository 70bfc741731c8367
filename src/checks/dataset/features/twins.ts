/** Which texts are copies of which, exactly or nearly. */
import { sum } from 'd3-array';
import { diffArrays } from 'diff';
import { itemAt } from '../../../core/failure';
import { plainLabel } from '../../../core/scoring/labels';
import type { Span } from '../../../core/span';
import { excerpt } from '../../../core/wording/phrases';
import { MinHashIndex, mixed } from '../../../numerics/minhash';
import type { Member } from '../rule';
import { type Copies, Texts, type Twin } from './copies';
import type { Corpus } from './corpus';
import type { Example, Part } from './example';
import { trimTemplates } from './templates';
import { pairOf, Usage } from './usage';

/** Texts that share less of their words, in order, are not twins. */
const LEAST_SHARED = 0.4;
/** The same, as the index estimates it from words and pairs of words, with room for its error. */
const LEAST_OVERLAP = 0.18;
/** The most near twins that are kept of one text. One with more is of a template. */
const MOST_TWINS = 12;

/** Where two texts differ: the positions of some words of the own one, and of those that the other has in their place. */
export interface Change {
  readonly own: readonly number[];
  readonly other: readonly number[];
}

/** With their twins. */
export async function textsIn(corpus: Corpus): Promise<Texts> {
  const texts = await Texts.of(corpus);
  const { all } = texts;
  await trimTemplates(all, corpus);
  const index = new MinHashIndex(all.length);
  await corpus.each(all, ({ words }, position) => index.set(position, shinglesOf(words)));
  // Its table is large, and of no use unless two texts are alike.
  let usage: Usage | undefined;
  await corpus.each(index.pairs(LEAST_OVERLAP), ([first, second]) => {
    const [a, b] = [itemAt(all, first), itemAt(all, second)];
    const [fewer, more] = a.twinCount < b.twinCount ? [a, b] : [b, a];
    if (fewer.twinCount >= MOST_TWINS || fewer.isLinkedTo(more) || isWithinOneExample(a, b)) return;
    const common = aligned(a, b)?.common;
    if (!common) return;
    const { words } = a;
    const known = (usage ??= usageIn(all, corpus));
    const bits = sum(common, (position) => known.bitsAt(words, position));
    a.link(b, common.length, bits);
    b.link(a, common.length, bits);
  });
  return texts;
}

function usageIn(all: readonly Copies[], { vocabulary }: Corpus): Usage {
  const usage = new Usage(
    vocabulary,
    sum(all, ({ length }) => length),
  );
  for (const { words } of all) usage.add(words);
  return usage;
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
  const changes = twin ? changesTo(texts.copiesOf(own), twin) : [];
  const spansIn = (part: Part, side: keyof Change, offset: number): Span[] => {
    const words = twin ? vocabulary.placedIn(part.text).filter(({ id }) => vocabulary.isWord(id)) : [];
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
  return a !== undefined && b !== undefined && plainLabel(a) !== plainLabel(b);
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

/** They are found anew, as those of all twins would take more memory than the texts. */
export function changesTo(own: Copies, { other }: Twin): Change[] {
  return aligned(own, other)?.changes ?? [];
}

/** Spreading a typed array takes several times as long. */
function wordsOf({ words }: Copies): number[] {
  const list: number[] = [];
  for (let position = 0; position < words.length; position++) list.push(itemAt(words, position));
  return list;
}

/** With the positions of the first text's words that the other has too. Undefined if those are too few. */
function aligned(a: Copies, b: Copies): { common: number[]; changes: Change[] } | undefined {
  const longest = Math.max(a.length, b.length);
  const maxEditLength = Math.min(400, Math.floor(a.length + b.length - 2 * LEAST_SHARED * longest));
  const parts = maxEditLength > 0 ? diffArrays(wordsOf(a), wordsOf(b), { maxEditLength }) : undefined;
  if (!parts) return undefined;
  const changes: { own: number[]; other: number[] }[] = [];
  const [common, at] = [[] as number[], { own: 0, other: 0 }];
  for (const [index, { added, removed, value }] of parts.entries()) {
    if (added || removed) {
      if (!parts[index - 1]?.added && !parts[index - 1]?.removed) changes.push({ own: [], other: [] });
      const side = added ? 'other' : 'own';
      changes.at(-1)?.[side].push(...value.map(() => at[side]++));
    } else {
      common.push(...value.map(() => at.own++));
      at.other += value.length;
    }
  }
  return { common, changes };
}
