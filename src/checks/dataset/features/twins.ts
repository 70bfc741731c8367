/** Which rows are copies of which, exactly or nearly. */
import { sum } from 'd3-array';
import { diffArrays } from 'diff';
import { itemAt } from '../../../core/failure';
import { plainLabel } from '../../../core/scoring/labels';
import type { Span } from '../../../core/span';
import { excerpt } from '../../../core/wording/phrases';
import { MinHashIndex, mixed } from '../../../numerics/minhash';
import type { Member } from '../rule';
import { type Copies, distinctTextsIn, type Twin } from './copies';
import type { Dataset } from './dataset';
import type { Row } from './row';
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

export async function copiesIn(dataset: Dataset): Promise<Copies[]> {
  const { vocabulary } = dataset;
  const all = await distinctTextsIn(dataset);
  const [index, usage] = [
    new MinHashIndex(all.length),
    new Usage(
      vocabulary,
      sum(all, ({ length }) => length),
    ),
  ];
  await dataset.each(all, ({ words }, position) => {
    index.set(position, shinglesOf(words));
    usage.add(words);
  });
  await dataset.each(index.pairs(LEAST_OVERLAP), ([first, second]) => {
    const [a, b] = [itemAt(all, first), itemAt(all, second)];
    const [fewer, more] = a.twinCount < b.twinCount ? [a, b] : [b, a];
    const common = fewer.twinCount >= MOST_TWINS || fewer.isLinkedTo(more) ? undefined : aligned(a, b)?.common;
    if (!common) return;
    const { words } = a;
    const bits = sum(common, (position) => usage.bitsAt(words, position));
    a.link(b, common.length, bits);
    b.link(a, common.length, bits);
  });
  return all;
}

/** A row's twin as a signal shows it, with the words marked in which the two differ. */
export function besideTwin(
  row: Row,
  twin: Row,
  changes: readonly Change[],
  { vocabulary }: Dataset,
): Pick<Member, 'row' | 'spans' | 'twin'> {
  const spansIn = ({ text }: Row, side: keyof Change): Span[] => {
    const words = changes.length > 0 ? vocabulary.placedIn(text).filter(({ id }) => vocabulary.isWord(id)) : [];
    return changes
      .flatMap((change) => change[side].flatMap((position) => words[position] ?? []))
      .map(({ start, end }) => ({ start, end }));
  };
  return { row, spans: spansIn(row, 'own'), twin: { row: twin, spans: spansIn(twin, 'other') } };
}

export function describeLabels(row: Row, twin: Row): string {
  const differ =
    row.label !== undefined && twin.label !== undefined && plainLabel(row.label) !== plainLabel(twin.label);
  return differ
    ? ` Their labels differ: "${excerpt(row.label, 40)}" here, and "${excerpt(twin.label, 40)}" there.`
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

/** With the positions of the first text's words that the other has too. Undefined if those are too few. */
function aligned(a: Copies, b: Copies): { common: number[]; changes: Change[] } | undefined {
  const longest = Math.max(a.length, b.length);
  const maxEditLength = Math.min(400, Math.floor(a.length + b.length - 2 * LEAST_SHARED * longest));
  const parts = maxEditLength > 0 ? diffArrays([...a.words], [...b.words], { maxEditLength }) : undefined;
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
