/** A cue is a phrase of the prompts that goes with a refrain. This guesses at them from a few rows, so that few need a search. */
import { mean, sort, sum } from 'd3-array';
import { overlaps } from '../../../core/span';
import type { PartRole } from '../../../core/tasks/task';
import { type Exchange, type Occurrence, occurrenceOf, type Phrase, sharedAround } from './exchanges';
import { eachPhrase, type Prompts } from './prompts';
import type { Refrain } from './refrains';

export interface Guess {
  readonly phrase: Phrase;
  /** Set if it counts only in parts with this role. */
  readonly role?: PartRole;
}

export function occurrenceOfGuess({ phrase, role }: Guess, exchange: Exchange): Occurrence | undefined {
  return occurrenceOf(phrase, exchange, role ? exchange.asked.filter((part) => part.role === role) : exchange.asked);
}

export interface Guesses {
  /** Each may call for the refrain by itself. The likeliest first. */
  readonly single: readonly Guess[];
  /** Nearly all its rows have each of these, and so do many others. The rarest first. */
  readonly partial: readonly Guess[];
}

/** In nats. A hearing asks for more, but counts in favour of an odd word. */
const WORTH_A_SEARCH = 3;
const MOST_GUESSES = 6;
/** A sentence has several for each of its words. */
const MOST_CANDIDATES = 100;

interface Candidate {
  readonly hash: number;
  /** Of the refrain's rows that have it. */
  readonly share: number;
  readonly hits: number;
  /** The share of its own rows that have the refrain. */
  readonly precision: number;
}

export function guessCues({ rows, sample }: Refrain, prompts: Prompts): Guesses {
  const exchanges = sample.map(({ exchange }) => exchange);
  const shared = sharedBy(exchanges, rows, prompts).map(([hash, times]): Candidate => {
    const share = times / sample.length;
    // Two or three of a sample may be all that have it.
    const hits = Math.min(times > 3 ? share * rows : times, prompts.rowsWith(hash));
    return { hash, share, hits, precision: hits / prompts.rowsWith(hash) };
  });
  const offered = offeredBy(exchanges);
  const surpriseAt = ({ hits }: Candidate): number => surpriseOf(hits, rows, prompts.size, offered);
  const precise = shared.filter((candidate) => candidate.precision >= 0.6 && surpriseAt(candidate) > 1);
  const single = sum(precise, surpriseAt) >= WORTH_A_SEARCH ? sort(precise, ({ share }) => -share) : [];
  const isPartial = ({ hash, share, precision }: Candidate): boolean => {
    const surprise = (share * sample.length - 1) * Math.log(prompts.size / prompts.rowsWith(hash)) - Math.log(offered);
    return share >= 0.8 && precision < 0.8 && surprise >= 2 * WORTH_A_SEARCH;
  };
  const partial = sort(shared.filter(isPartial), ({ precision }) => -precision);
  return {
    single: wholePhrasesOf(single.slice(0, MOST_CANDIDATES), sample).map(({ phrase }) => ({ phrase })),
    partial: partial.length > 1 ? wholePhrasesOf(partial.slice(0, MOST_CANDIDATES), sample) : [],
  };
}

/** A table of hashes, each with how many of the rows at hand have it, and the last of them. It is empty between calls, and far quicker than a map. */
const SLOTS = 2 ** 18;
const tally = { hashes: new Int32Array(SLOTS), times: new Uint8Array(SLOTS), lastRow: new Uint8Array(SLOTS) };

/** The phrases that several of the exchanges have, and not too many other rows, each with how many of these. */
function sharedBy(exchanges: readonly Exchange[], rows: number, prompts: Prompts): [hash: number, times: number][] {
  const { hashes, times, lastRow } = tally;
  // Two phrases that are commoner than this would often meet by chance.
  const commonestOfPair = 2 * Math.sqrt(rows * prompts.size);
  const taken: number[] = [];
  for (const [index, exchange] of exchanges.entries()) {
    const phrases = prompts.phrasesOf(exchange);
    // What the first two rows lack is not in nearly all.
    const commonestOfNew = Math.max(1.7 * rows, index < 2 ? commonestOfPair : 0);
    for (let position = 0; position < phrases.length; position += 2) {
      const hash = phrases[position] ?? 0;
      const all = phrases[position + 1] ?? 0;
      if (10 * all < rows || all > Math.max(commonestOfPair, commonestOfNew)) continue;
      let slot = hash % SLOTS;
      while (times[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) % SLOTS;
      if (times[slot] === 0) {
        if (all > commonestOfNew || 2 * taken.length > SLOTS) continue;
        hashes[slot] = hash;
        taken.push(slot);
      } else if (lastRow[slot] === index) continue;
      times[slot] = (times[slot] ?? 0) + 1;
      lastRow[slot] = index;
    }
  }
  const shared: [number, number][] = [];
  for (const slot of taken) {
    if (times[slot] !== 1) shared.push([hashes[slot] ?? 0, times[slot] ?? 0]);
    times[slot] = 0;
  }
  return shared;
}

/** About how many phrases a prompt like these offers for a coincidence. */
export function offeredBy(exchanges: readonly Exchange[]): number {
  return Math.max(1, (mean(exchanges, ({ asked }) => sum(asked, ({ tokens }) => tokens.length)) ?? 0) / 4);
}

/** By how many nats it beats chance that the few rows with a phrase are all among those of a refrain. */
export function surpriseOf(hits: number, ofRefrain: number, rows: number, offered: number): number {
  let surprise = -Math.log((offered * ofRefrain) / hits);
  for (let drawn = 1; drawn < Math.round(hits); drawn++) {
    surprise += Math.log((rows - drawn) / Math.max(1, ofRefrain - drawn));
  }
  return surprise;
}

interface Stretch extends Occurrence {
  readonly end: number;
}

/** The pieces of one longer phrase count once. */
function wholePhrasesOf(candidates: readonly Candidate[], sample: readonly Occurrence[]): Guess[] {
  const found = new Map(candidates.map(({ hash }) => [hash, [] as Stretch[]]));
  for (const { exchange } of candidates.length > 0 ? sample : []) {
    for (const part of exchange.asked) {
      eachPhrase(part.tokens, (hash, start, length) => {
        const known = found.get(hash);
        if (known && known.at(-1)?.exchange !== exchange) known.push({ exchange, part, start, end: start + length });
      });
    }
  }
  const guesses: Guess[] = [];
  const covered: Stretch[] = [];
  const isCovered = (own: Stretch): boolean => covered.some((known) => known.part === own.part && overlaps(known, own));
  for (const stretches of found.values()) {
    if (2 * stretches.filter(isCovered).length > stretches.length) continue;
    const { phrase, offset } = sharedAround(stretches);
    if (phrase.length === 0) continue;
    for (const own of stretches) {
      covered.push({ ...own, start: own.start + offset, end: own.start + offset + phrase.length });
    }
    const [role, ...others] = new Set(stretches.map(({ part }) => part.role));
    if (guesses.push({ phrase, role: others.length === 0 ? role : undefined }) === MOST_GUESSES) break;
  }
  return guesses;
}
