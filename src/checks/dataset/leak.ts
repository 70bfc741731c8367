import { basename } from 'node:path';
import { group, intersection, sum } from 'd3-array';
import { declared } from '../../core/failure';
import { plural } from '../../core/wording/phrases';
import type { Copies, Texts, Twin } from './features/copies';
import type { Example, Part } from './features/example';
import { besideTwin, changesTo, describeLabels, textsIn } from './features/twins';
import type { DatasetRule, Member } from './rule';

/** What two texts must share, in bits, to be the same with one word changed: more for each look-alike that the row has besides. */
const ONE_WORD = { bits: 20, forEachLookAlike: 5, lookAlikeShares: 0.6 };
/** Texts that differ in more must share this much. */
const SEVERAL_WORDS = { shared: 0.75, bits: 100 };
/** A shorter text, such as a greeting, names no test item by itself. */
const TELLING_WORDS = 6;

/** What a test row asks. */
interface Item {
  readonly row: Example;
  readonly parts: readonly Part[];
}

/** A part of a training row, and the part of an item that it is. */
interface Match {
  readonly own: Part;
  readonly other: Part;
  /** 1 for a copy. */
  readonly shared: number;
}

export const leak: DatasetRule = {
  id: 'leak',
  severity: 'error',
  title: 'Leaked test row',
  summary: 'The row asks what a test row asks, exactly or nearly.',
  help: 'A model that is trained on it will seem better on that test set than it is. Remove it from the training data.',
  symbol: '=',
  isAcrossSplits: true,
  async find(corpus) {
    const lowest = corpus.rows.reduce((least, { rank }) => Math.min(least, rank), Infinity);
    const testRows = [...corpus.rows.filter(({ rank }) => rank > lowest), ...corpus.against];
    if (testRows.length === 0) return { reason: 'no test set was named, and there is no test split. See --against' };
    const texts = await corpus.shared(textsIn);
    const items = itemsAmong(testRows, texts);
    const isTelling = tellingAmong(items, texts);

    const best = new Map<Example, Match & { readonly isExact: boolean }>();
    await corpus.each(items, (item) => {
      const telling = item.parts.filter(isTelling);
      for (const row of holdersOf([texts.rarestOf(item.parts), ...telling], texts)) {
        if (row.rank >= item.row.rank || best.get(row)?.isExact) continue;
        const matches = matchesBetween(row, item, texts);
        if (!isLeak(row, item, matches, isTelling)) continue;
        const isExact = matches.every(({ shared }) => shared === 1);
        const match = shownAmong(matches, texts);
        if (isExact || match.shared > (best.get(row)?.shared ?? 0)) best.set(row, { ...match, isExact });
      }
    });

    const members = Array.from(best, ([row, { own, other, isExact }]): Member => {
      const { example: original } = other;
      const subject = row.parts.length > 1 ? `Its ${own.role} is` : 'It is';
      const place = original.placeFor(row);
      const message = `${subject} ${isExact ? '' : 'nearly '}the same as ${original.parts.length > 1 ? 'in ' : ''}${place}.${describeLabels(row, original)}`;
      return { ...besideTwin(own, other, texts), message };
    }).sort((a, b) => a.row.index - b.row.index);
    return Array.from(
      group(members, ({ twin }) => nameOfTestSet(declared(twin).part.example)),
      ([testSet, same]) => ({
        message: `${plural(same.length, 'row')} ${same.length > 1 ? 'are' : 'is'} also in ${testSet}, exactly or nearly.`,
        members: same,
      }),
    );
  },
};

function nameOfTestSet({ origin, split }: Example): string {
  return split ? `the ${split} split` : basename(origin.file);
}

function askedIn({ parts, task }: Example): readonly Part[] {
  const asked = parts.filter(({ role }) => task.asked.includes(role));
  return asked.length > 0 ? asked : parts;
}

/** Rows of one split that ask the same are one item. */
function itemsAmong(rows: readonly Example[], texts: Texts): Item[] {
  const items = new Map<string, Item>();
  for (const row of rows) {
    const parts = askedIn(row);
    const key = texts.keyInSplit(row, parts);
    if (!items.has(key)) items.set(key, { row, parts });
  }
  return [...items.values()];
}

/** Whether an item is known by that part alone: it is not short, not shared by design, and no other item has it. */
function tellingAmong(items: readonly Item[], texts: Texts): (part: Part) => boolean {
  const askers = new Map<Copies, string | null>();
  for (const { parts } of items) {
    const key = texts.keyOf(parts);
    for (const copies of parts.map(texts.copiesOf)) {
      askers.set(copies, !askers.has(copies) || askers.get(copies) === key ? key : null);
    }
  }
  return (part) => {
    const copies = texts.copiesOf(part);
    const isShared = part.example.task.shared.includes(part.role);
    return !isShared && copies.skipped + copies.length >= TELLING_WORDS && askers.get(copies) !== null;
  };
}

/** The rows that have one of these texts, or a twin of it. */
function holdersOf(parts: readonly Part[], texts: Texts): Set<Example> {
  const holders = new Set<Example>();
  for (const copies of new Set(parts.map(texts.copiesOf))) {
    for (const { parts: same } of [copies, ...copies.twins.map(({ other }) => other)]) {
      for (const { example } of same) holders.add(example);
    }
  }
  return holders;
}

/** One for each part of the item that the row has. Within one task, a question is no match for an answer. */
function matchesBetween(row: Example, item: Item, texts: Texts): Match[] {
  const byText = group(row.parts, texts.copiesOf);
  return item.parts.flatMap((other) => {
    const wanted = texts.copiesOf(other);
    const fits = ({ role }: Part): boolean => row.task !== item.row.task || role === other.role;
    const same = byText.get(wanted)?.find(fits);
    if (same) return { own: same, other, shared: 1 };
    for (const { other: copies, shared, bits } of wanted.twins) {
      const own = byText.get(copies)?.find(fits);
      // Two texts under different templates may have all their other words in common.
      if (own && isCopied(copies, { other: wanted, shared, bits })) {
        return { own, other, shared: Math.min(shared, 0.999) };
      }
    }
    return [];
  });
}

/** Both ask the same, or the row has a text that only this item asks, and nothing in the place of the item's other parts. */
function isLeak(row: Example, item: Item, matches: readonly Match[], isTelling: (part: Part) => boolean): boolean {
  const matched = new Set(matches.flatMap(({ own, other }) => [own, other]));
  const missing = item.parts.filter((part) => !matched.has(part));
  const further = askedIn(row).filter((part) => !matched.has(part));
  if (missing.length === 0 && further.length === 0) return true;
  const contested = intersection(
    missing.map(({ role }) => role),
    further.map(({ role }) => role),
  );
  // A chat that has asked a test question may go on in any way.
  return matches.some(
    ({ other }) => isTelling(other) && [...contested].every((role) => role === 'prompt' && other.role === role),
  );
}

/** The match that the signal stands on: of the row's own parts, one that differs, or else the rarest. */
function shownAmong(matches: readonly Match[], texts: Texts): Match {
  const own = matches.filter(({ own: part }) => !part.example.task.shared.includes(part.role));
  const candidates = own.length > 0 ? own : matches;
  const rarest = texts.rarestOf(candidates.map((match) => match.own));
  return candidates.find(({ shared }) => shared < 1) ?? declared(candidates.find((match) => match.own === rarest));
}

function isCopied(own: Copies, twin: Twin): boolean {
  const { bits, shared } = twin;
  const changed = sum(changesTo(own, twin), (change) => Math.max(change.own.length, change.other.length));
  const others = own.twins.filter((other) => other.shared >= ONE_WORD.lookAlikeShares).length - 1;
  if (changed === 1) return bits >= ONE_WORD.bits + ONE_WORD.forEachLookAlike * Math.max(0, others);
  return shared >= SEVERAL_WORDS.shared && bits >= SEVERAL_WORDS.bits;
}
