/** Finds some texts inside longer ones, in one pass over each, through an index of short runs of words. */
import { median, range, sum } from 'd3-array';
import { itemAt } from '../../../core/failure';
import type { Span } from '../../../core/span';
import { IntegerList } from '../../../numerics/integer-list';
import { hashOfRun } from '../../../numerics/minhash';
import { align } from './alignment';
import type { Copies, Texts } from './copies';
import type { Corpus } from './corpus';
import { isDecisive, LONGEST_FORM } from './differences';
import type { Part } from './example';
import { TELLING_WORDS } from './items';
import { isIdeograph } from './spelling';

const RUN = 5;
/** A run is part of an instruction if this share of the sought texts has it, within these numbers. */
const INSTRUCTION = { share: 0.02, fewest: 3, most: 20 };
/** What so many texts hold is a stock phrase, if it is short or they are a large share of all. */
const STOCK = { holders: 5, words: 20, share: 0.05 };
/** What a quotation must say, in bits: one that punctuation sets off, one within a sentence, and one with words changed. */
const BITS = { setOff: 32, runOn: 70, changed: 100 };
/** The share of its words that a quotation must keep. */
const KEPT = 0.85;

export interface Quotation {
  readonly holder: Copies;
  /** The positions of its first word and its last, among all of the holder's. */
  readonly ends: readonly [number, number];
  readonly isExact: boolean;
}

/** A text that is looked for. */
interface Sought {
  readonly copies: Copies;
  /** The positions of the words that are no part of an instruction or a template. */
  readonly own: Int32Array;
  /** How many of its runs are in the index. */
  runs: number;
}

export async function quotationsOf(
  wanted: ReadonlySet<Copies>,
  texts: Texts,
  corpus: Corpus,
): Promise<Map<Copies, Quotation[]>> {
  const sought = await soughtAmong(wanted, corpus);
  const index = new RunIndex(sum(sought, ({ own }) => own.length) / RUN);
  await corpus.each(sought, (one, number) => {
    const { own, copies } = one;
    for (let at = 0; at + RUN <= own.length; at++) {
      const start = itemAt(own, at);
      if (own[at + RUN - 1] !== start + RUN - 1) continue;
      index.add(hashOfRun(copies.allWords, start, RUN), number, start);
      one.runs++;
      at += RUN - 1;
    }
  });

  const placed = new Map<Sought, Placed[]>();
  await corpus.each(sought.length > 0 ? texts.all : [], (holder) => {
    for (const [number, shifts] of index.shiftsIn(holder.allWords)) {
      const one = itemAt(sought, number);
      const found = holder !== one.copies && 3 * shifts.length >= one.runs && place(one, holder, shifts);
      if (!found) continue;
      const all = placed.get(one) ?? [];
      all.push(found);
      placed.set(one, all);
    }
  });
  const quotations = new Map<Copies, Quotation[]>();
  await corpus.each(placed, ([one, all]) => quotations.set(one.copies, tellingAmong(all, one, texts, corpus)));
  return quotations;
}

/** In one of the parts that have the holder's text. */
export function spanOf({ ends }: Quotation, { text, example }: Part): Span {
  const words = example.vocabulary.placedWordsIn(text);
  // Its copies may part their words otherwise.
  const wordAt = (position: number): Span => itemAt(words, Math.min(position, words.length - 1));
  return { start: wordAt(ends[0]).start, end: wordAt(ends[1]).end };
}

async function soughtAmong(wanted: ReadonlySet<Copies>, corpus: Corpus): Promise<Sought[]> {
  const runsOf = ({ allWords }: Copies): number[] =>
    range(allWords.length - RUN + 1).map((start) => hashOfRun(allWords, start, RUN) % counts.length);
  // The table may confuse two runs, but hardly so many as make an instruction.
  const counts = new Uint8Array(32 * sum(wanted, ({ wholeLength }) => wholeLength) + 1);
  const many = Math.min(INSTRUCTION.most, Math.max(INSTRUCTION.fewest, Math.ceil(INSTRUCTION.share * wanted.size)));
  await corpus.each(wanted, (copies) => {
    for (const slot of new Set(runsOf(copies))) counts[slot] = Math.min(many, itemAt(counts, slot) + 1);
  });

  const sought: Sought[] = [];
  await corpus.each(wanted, (copies) => {
    const { allWords, skipped, length } = copies;
    // One that many texts begin with has been taken for their template.
    const isOwn = new Uint8Array(allWords.length).fill(1, ...(length > 0 ? [skipped, skipped + length] : []));
    for (const [start, slot] of runsOf(copies).entries()) if (counts[slot] === many) isOwn.fill(0, start, start + RUN);
    const own = Int32Array.from(isOwn.keys()).filter((position) => isOwn[position]);
    const size = sum(own, (position) => (isIdeograph(corpus.vocabulary.spell(itemAt(allWords, position))) ? 0.5 : 1));
    if (size >= TELLING_WORDS) sought.push({ copies, own, runs: 0 });
  });
  return sought;
}

interface Placed extends Quotation {
  /** The positions of the sought text's own words that it lacks. */
  readonly lost: Int32Array;
}

/** @param shifts for each run that both have, how much later it stands in the holder. */
function place({ copies, own }: Sought, holder: Copies, shifts: readonly number[]): Placed | undefined {
  const slack = 2 + Math.ceil((1 - KEPT) * own.length);
  const [first, last] = [itemAt(own, 0), itemAt(own, own.length - 1)];
  const shift = median(shifts.length % 2 === 0 ? shifts.slice(1) : shifts) ?? 0;
  const [words, held] = [copies.allWords.subarray(first, last + 1), holder.allWords];
  if (words.every((word, at) => word === held[first + shift + at])) {
    const isLonger = words.length < Math.max(holder.wholeLength, copies.wholeLength);
    return isLonger ? { holder, ends: [first + shift, last + shift], isExact: true, lost: own.slice(0, 0) } : undefined;
  }

  const start = Math.max(0, first + shift - slack);
  const alignment = align(held.subarray(start, last + shift + slack + 1), words, KEPT * own.length);
  if (!alignment) return undefined;
  const { common, changes } = alignment;
  const changed = new Set(changes.flatMap(({ other }) => other));
  const lost = own.filter((position) => changed.has(position - first));
  const ends = [start + itemAt(common, 0), start + itemAt(common, common.length - 1)] as const;
  // Where neither has more than the other, they are twins, and are judged as such.
  const isLonger = Math.max(holder.wholeLength, copies.wholeLength) > words.length + slack;
  return isLonger && lost.length <= (1 - KEPT) * own.length ? { holder, ends, isExact: false, lost } : undefined;
}

/** Those that nobody would have written by chance, or as a matter of course. */
function tellingAmong(all: readonly Placed[], { copies, own }: Sought, texts: Texts, corpus: Corpus): Quotation[] {
  const isCommon = all.length >= STOCK.holders;
  if (isCommon && (own.length < STOCK.words || all.length >= STOCK.share * texts.all.length)) return [];
  const { allWords } = copies;
  const bitsOf = (positions: Int32Array): number =>
    sum(positions, (position) => texts.usage.bitsAt(allWords, position, 1 + all.length));
  const bits = bitsOf(own);
  return all.filter((found) => {
    const { isExact, lost } = found;
    if (isExact) return bits >= BITS.runOn || (bits >= BITS.setOff && isSetOff(found));
    const saysOtherwise =
      own.length <= LONGEST_FORM && lost.some((at) => isDecisive(corpus.vocabulary.spell(itemAt(allWords, at))));
    return !isCommon && !saysOtherwise && bits - bitsOf(lost) >= BITS.changed;
  });
}

function isSetOff(quotation: Quotation): boolean {
  const part = itemAt(quotation.holder.parts, 0);
  const { start, end } = spanOf(quotation, part);
  return (
    !/[\p{L}\p{N},] *$/u.test(part.text.slice(Math.max(0, start - 4), start)) &&
    !/^[ ,]*[\p{L}\p{N}]/u.test(part.text.slice(end))
  );
}

/** A hash table outside the heap. An entry is a run's hash, the number of its text, where it begins, and the entry before. */
class RunIndex {
  private readonly entries = new IntegerList();
  private readonly lastEntries: Int32Array;

  constructor(runs: number) {
    this.lastEntries = new Int32Array(Math.ceil(4 * runs) + 1).fill(-1);
  }

  add(hash: number, text: number, start: number): void {
    const slot = hash % this.lastEntries.length;
    this.lastEntries[slot] = this.entries.append([hash, text, start, itemAt(this.lastEntries, slot)]);
  }

  /** By the number of a text, how much later each of its runs stands among these words. */
  shiftsIn(words: Int32Array): Map<number, number[]> {
    const { entries, lastEntries } = this;
    const shifts = new Map<number, number[]>();
    for (let start = 0; start + RUN <= words.length; start++) {
      const hash = hashOfRun(words, start, RUN);
      for (let entry = itemAt(lastEntries, hash % lastEntries.length); entry >= 0; entry = entries.at(entry + 3)) {
        if (entries.at(entry) !== (hash | 0)) continue;
        const text = entries.at(entry + 1);
        const known = shifts.get(text) ?? [];
        known.push(start - entries.at(entry + 2));
        shifts.set(text, known);
      }
    }
    return shifts;
  }
}
