/** Which rows are copies of which, exactly or nearly. */
import { sum } from 'd3-array';
import { diffArrays } from 'diff';
import { itemAt } from '../../../core/failure';
import { plainLabel } from '../../../core/scoring/labels';
import type { Span } from '../../../core/span';
import { excerpt } from '../../../core/wording/phrases';
import { MinHashIndex, mixed } from '../../../numerics/minhash';
import type { Member } from '../rule';
import type { Dataset, Row } from './dataset';
import { pairOf, Usage } from './usage';

/** Texts that share less of their words, in order, are not twins. */
const LEAST_SHARED = 0.4;
/** The same, as the index estimates it from words and pairs of words, with room for its error. */
const LEAST_OVERLAP = 0.18;
/** The most near twins that are kept of one text. One with more is of a template. */
const MOST_TWINS = 12;

/** The rows whose texts differ only in letter case, spacing and punctuation. */
export interface Copies {
  /** In the order of the files. */
  readonly rows: Row[];
  readonly against: Row[];
  readonly words: Int32Array;
  readonly twins: Twin[];
}

export interface Twin {
  readonly other: Copies;
  /** The share of the longer text's words that both have. */
  readonly shared: number;
  /** How much those words say. The more, the less likely it is that two people wrote them by chance. */
  readonly bits: number;
  readonly changes: readonly Change[];
}

/** Where two texts differ: the positions of some words of the own one, and of those that the other has in their place. */
export interface Change {
  readonly own: readonly number[];
  readonly other: readonly number[];
}

export async function copiesIn(dataset: Dataset): Promise<Copies[]> {
  const { vocabulary } = dataset;
  const byText = new Map<string, Copies>();
  for (const side of ['rows', 'against'] as const) {
    await dataset.each(dataset[side], (row) => {
      const words = row.tokens.filter(vocabulary.isWord);
      const key = Array.from(words.length > 0 ? words : row.tokens, vocabulary.spell).join('');
      if (!byText.has(key)) byText.set(key, { rows: [], against: [], words, twins: [] });
      byText.get(key)?.[side].push(row);
    });
  }
  const all = [...byText.values()];
  const index = new MinHashIndex(all.length);
  const usage = new Usage(
    vocabulary,
    sum(all, ({ words }) => words.length),
  );
  await dataset.each(all, ({ words }, position) => {
    index.set(position, shinglesOf(words));
    usage.add(words);
  });
  const compared = new Set<number>();
  for (const pairs of index.pairs(LEAST_OVERLAP)) {
    await dataset.each(pairs, ([first, second]) => {
      const [a, b] = [itemAt(all, first), itemAt(all, second)];
      const key = first * all.length + second;
      if (Math.min(a.twins.length, b.twins.length) >= MOST_TWINS || compared.has(key)) return;
      const twin = compare(a, b, usage);
      if (!twin) return;
      compared.add(key);
      a.twins.push(twin);
      b.twins.push({ ...twin, other: a, changes: twin.changes.map(({ own, other }) => ({ own: other, other: own })) });
    });
  }
  for (const { twins } of all) twins.sort((a, b) => b.shared - a.shared);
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

function compare(a: Copies, b: Copies, usage: Usage): Twin | undefined {
  const longest = Math.max(a.words.length, b.words.length);
  const maxEditLength = Math.min(400, Math.floor(a.words.length + b.words.length - 2 * LEAST_SHARED * longest));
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
  return {
    other: b,
    shared: common.length / longest,
    bits: sum(common, (position) => usage.bitsAt(a.words, position)),
    changes,
  };
}
