/** Which training rows hold which test items. */
import { group, intersection, sum } from 'd3-array';
import { type Attempt, declared, isFailure } from '../../../core/failure';
import type { Copies, Texts, Twin } from './copies';
import type { Corpus } from './corpus';
import { type Difference, differencesBetween, hasOtherFigures, LONGEST_FORM } from './differences';
import type { Example, Part } from './example';
import { askedIn, isShared, type Item, itemsIn } from './items';
import { type Quotation, quotationsOf } from './quotations';
import type { Vocabulary } from './tokens';
import { textsIn } from './twins';

/** What two texts must share, in bits, to be the same with one word changed: more for each look-alike that the row has besides. */
const ONE_WORD = { bits: 20, forEachLookAlike: 5, lookAlikeShares: 0.6 };
/** Texts that differ in more must share this much. */
const SEVERAL_WORDS = { shared: 0.75, bits: 100 };

/** A part of a training row, and the part of an item that it is or holds. */
export interface Match {
  readonly own: Part;
  readonly other: Part;
  /** 1 for a copy. */
  readonly shared: number;
  readonly quotation?: Quotation;
}

export interface Leak extends Match {
  /** Whether all its matches are copies. */
  readonly isExact: boolean;
}

/** By the training row, the match that shows it best. */
export async function leaksIn(corpus: Corpus): Promise<Attempt<Map<Example, Leak>>> {
  const items = await corpus.shared(itemsIn);
  if (isFailure(items)) return items;
  const texts = await corpus.shared(textsIn);
  const leaks = new Map<Example, Leak>();
  await corpus.each(items, (item) => {
    for (const row of holdersOf([texts.rarestOf(item.parts), ...item.telling], texts)) {
      if (row.rank >= item.row.rank || leaks.get(row)?.isExact) continue;
      const matches = matchesBetween(row, item, texts);
      if (!isLeak(row, item, matches)) continue;
      const isExact = matches.every(({ shared }) => shared === 1);
      const match = shownAmong(matches, texts);
      if (isExact || match.shared > (leaks.get(row)?.shared ?? 0)) leaks.set(row, { ...match, isExact });
    }
  });

  const wanted = new Set(items.flatMap(({ telling }) => telling.map(texts.copiesOf)));
  const quotations = await quotationsOf(wanted, texts, corpus);
  await corpus.each(items, (item) => {
    for (const other of item.telling) {
      for (const quotation of quotations.get(texts.copiesOf(other)) ?? []) {
        for (const own of quotation.holder.parts) {
          const { example: row } = own;
          const known = leaks.get(row);
          // A row that nearly is the item is better shown by where it holds it.
          const isBetter = !known || (!known.isExact && !known.quotation && quotation.isExact);
          const match = { own, other, shared: 0, quotation };
          if (row.rank < item.row.rank && isBetter && holdsItem(match, item, texts)) {
            leaks.set(row, { ...match, isExact: false });
          }
        }
      }
    }
  });
  return leaks;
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
    for (const { other: copies, shared } of wanted.twins) {
      const own = byText.get(copies)?.find(fits);
      // Two texts under different templates may have all their other words in common.
      if (own && isCopied(copies, { other: wanted, shared }, row.vocabulary)) {
        return { own, other, shared: Math.min(shared, 0.999) };
      }
    }
    return [];
  });
}

/** Both ask the same, or the row has a text that only this item asks, and nothing in the place of the item's other parts. */
function isLeak(row: Example, item: Item, matches: readonly Match[]): boolean {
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
    ({ other }) =>
      item.telling.includes(other) && [...contested].every((role) => role === 'prompt' && other.role === role),
  );
}

/** An instruction is another item with another input, and so is an input under another instruction. */
function holdsItem({ own, other }: Match, { row, parts }: Item, texts: Texts): boolean {
  const spelt = (part: Part): string => ` ${texts.copiesOf(part).allWords.join(' ')} `;
  const needed = parts.filter((part) => part.role !== other.role && (row.task === own.example.task || !isShared(part)));
  const held = needed.length > 0 ? own.example.parts.map(spelt) : [];
  return needed.every((part) => held.some((text) => text.includes(spelt(part))));
}

/** The match that the signal stands on: of the row's own parts, one that differs, or else the rarest. */
function shownAmong(matches: readonly Match[], texts: Texts): Match {
  const own = matches.filter((match) => !isShared(match.own));
  const candidates = own.length > 0 ? own : matches;
  const rarest = texts.rarestOf(candidates.map((match) => match.own));
  return candidates.find(({ shared }) => shared < 1) ?? declared(candidates.find((match) => match.own === rarest));
}

function isCopied(own: Copies, { other, shared }: Twin, vocabulary: Vocabulary): boolean {
  const bits = own.bitsWith(other);
  const differences = differencesBetween(own, other, vocabulary).filter(({ kind }) => kind !== 'spacing');
  // "2.75" that has lost its point is the same figure only where much else is the same.
  const isStripped = ({ words: [ours, theirs] }: Difference): boolean =>
    ours.join('') === theirs.join('').replace(/[^\p{L}\p{N}]/gu, '');
  const changed = differences.filter((difference) => !isStripped(difference));
  if (changed.length === 0 && differences.length > 0) return bits >= 2 * ONE_WORD.bits;
  const isFilledInAnew = changed.filter(hasOtherFigures).length >= Math.max(2, changed.length / 3);
  if (isFilledInAnew && own.length <= LONGEST_FORM) return false;
  if (changed.length > 0 && changed.every(({ kind }) => kind === 'contrast')) return bits >= SEVERAL_WORDS.bits;
  const others = own.twinsSharing(ONE_WORD.lookAlikeShares).length - 1;
  const size = sum(changed, (difference) => difference.size);
  if (size <= 1) return bits >= ONE_WORD.bits + ONE_WORD.forEachLookAlike * Math.max(0, others);
  return shared >= SEVERAL_WORDS.shared && bits >= SEVERAL_WORDS.bits;
}
