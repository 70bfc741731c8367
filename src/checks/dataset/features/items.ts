/** What the test rows ask. */
import { basename } from 'node:path';
import { group } from 'd3-array';
import { type Attempt, declared } from '../../../core/failure';
import { plural } from '../../../core/wording/phrases';
import type { Found, Member } from '../rule';
import type { Copies, Texts } from './copies';
import type { Corpus } from './corpus';
import type { Example, Part } from './example';
import { textsIn } from './twins';

/** A shorter text, such as a greeting, names no test item by itself. */
export const TELLING_WORDS = 6;

/** The rows of one split that ask the same are one item. */
export interface Item {
  readonly row: Example;
  readonly parts: readonly Part[];
  /** Those by which it is known alone: not short, not shared by design, and in no other item. */
  readonly telling: readonly Part[];
}

export async function itemsIn(corpus: Corpus): Promise<Attempt<Item[]>> {
  const lowest = corpus.rows.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  const testRows = [...corpus.rows.filter(({ rank }) => rank > lowest), ...corpus.against];
  if (testRows.length === 0) return { reason: 'no test set was named that has a row, and there is no test split' };
  const texts = await corpus.shared(textsIn);
  const items = new Map<string, Omit<Item, 'telling'>>();
  for (const row of testRows) {
    const parts = askedIn(row);
    const key = texts.keyInSplit(row, parts);
    if (!items.has(key)) items.set(key, { row, parts });
  }
  const isTelling = tellingAmong(items.values(), texts);
  return Array.from(items.values(), (item) => ({ ...item, telling: item.parts.filter(isTelling) }));
}

export function askedIn({ parts, task }: Example): readonly Part[] {
  const asked = parts.filter(({ role }) => task.asked.includes(role));
  return asked.length > 0 ? asked : parts;
}

export function isShared({ example, role }: Part): boolean {
  return example.task.shared.includes(role);
}

/** One pattern for each test set in which the members have their twins. */
export function byTestSet(members: readonly Member[], describe: (rows: string, testSet: string) => string): Found[] {
  const nameOf = ({ origin, split }: Example): string => (split ? `the ${split} split` : basename(origin.file));
  return Array.from(
    group(
      members.toSorted((a, b) => a.row.index - b.row.index),
      ({ twin }) => nameOf(declared(twin).part.example),
    ),
    ([testSet, same]) => ({
      message: describe(`${plural(same.length, 'row')} ${same.length > 1 ? 'are' : 'is'}`, testSet),
      members: same,
    }),
  );
}

function tellingAmong(items: Iterable<Pick<Item, 'parts'>>, texts: Texts): (part: Part) => boolean {
  const askers = new Map<Copies, string | null>();
  for (const { parts } of items) {
    const key = texts.keyOf(parts);
    for (const copies of parts.map(texts.copiesOf)) {
      askers.set(copies, !askers.has(copies) || askers.get(copies) === key ? key : null);
    }
  }
  return (part) => {
    const copies = texts.copiesOf(part);
    return !isShared(part) && copies.wholeLength >= TELLING_WORDS && askers.get(copies) !== null;
  };
}
