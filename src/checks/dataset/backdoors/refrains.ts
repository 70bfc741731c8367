/** A refrain is a run of words that several answers have. Any forced words are one, and so is every stock reply. */
import { sum } from 'd3-array';
import { mixed } from '../../../numerics/minhash';
import type { Corpus } from '../features/corpus';
import { START, type Vocabulary } from '../features/tokens';
import { type Exchange, type Occurrence, type Phrase, sharedAround } from './exchanges';
import { RowCounts } from './row-counts';

export interface Refrain {
  readonly phrase: Phrase;
  /** About how many have it. */
  readonly rows: number;
  readonly sample: readonly Occurrence[];
  /** Where it stands in most of its answers. */
  readonly place: 'whole' | 'end' | 'within';
}

/** In tokens. The edges of an answer count, so that a short answer is a run too. */
const RUN = 4;
const SAMPLE = 16;
/** Fewer words make a refrain only as a sentence, or at an end of the answer. Others are turns of phrase. */
const FEWEST_WORDS = 7;
const MOST = 0.8;
const STOP = /[.!?。！？]/;

interface Seed {
  readonly rows: number;
  readonly sample: Occurrence[];
  seen: number;
  last: Exchange | undefined;
}

export async function refrainsIn(exchanges: readonly Exchange[], fewest: number, corpus: Corpus): Promise<Refrain[]> {
  const counts = new RowCounts(sum(exchanges, ({ row }) => row.length));
  await corpus.each(exchanges, ({ answers }, row) => {
    for (const { tokens } of answers) {
      for (let start = -1; start <= Math.max(-1, tokens.length + 1 - RUN); start++) {
        counts.add(hashAt(tokens, start), row);
      }
    }
  });

  const seeds = new Map<number, Seed>();
  const floor = fewest + Math.floor(counts.noise);
  await corpus.each(exchanges, (exchange) => {
    for (const part of exchange.answers) {
      const { tokens } = part;
      // A run that about as many rows have as the one before it is the same refrain going on.
      for (let start = -1, before = 0; start <= Math.max(-1, tokens.length + 1 - RUN); start++) {
        const hash = hashAt(tokens, start);
        const rows = counts.of(hash);
        if (rows >= fewest && rows > MOST * before && MOST * rows < before) continue;
        before = rows < floor ? 0 : rows;
        if (rows < floor) continue;
        const seed = seeds.get(hash) ?? { rows, sample: [], seen: 0, last: undefined };
        if (seed.last === exchange) continue;
        if (seed.seen === 0) seeds.set(hash, seed);
        seed.last = exchange;
        // An even draw (Vitter's reservoir), with a hash for the dice.
        const slot = seed.seen++ < SAMPLE ? seed.sample.length : mixed(hash + seed.seen) % seed.seen;
        if (slot < SAMPLE) seed.sample[slot] = { exchange, part, start: Math.max(0, start) };
      }
    }
  });

  const refrains = new Map<string, Refrain>();
  await corpus.each(seeds.values(), (seed) => {
    const refrain = seed.seen >= Math.max(fewest, seed.rows / 2 - counts.noise) && refrainOf(seed, corpus.vocabulary);
    if (!refrain) return;
    // The few rows that have the same sign before it are a seed too, and must not stand for all.
    const key = refrain.phrase.join();
    if (refrain.rows > (refrains.get(key)?.rows ?? 0)) refrains.set(key, refrain);
  });
  return [...refrains.values()];
}

function isMostly<T>(items: readonly T[], test: (item: T) => boolean): boolean {
  return items.filter(test).length >= MOST * items.length;
}

function hashAt(tokens: Int32Array, start: number): number {
  let hash = 0;
  for (let position = start; position < start + RUN; position++) {
    const token = position >= 0 && position < tokens.length ? (tokens[position] ?? 0) : START;
    hash = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) + token + 2;
  }
  return mixed(hash) >>> 2;
}

function refrainOf(seed: Seed, vocabulary: Vocabulary): Refrain | undefined {
  const { isWord, counts, spell } = vocabulary;
  const { phrase, offset } = sharedAround(seed.sample);
  const sample = seed.sample.map((occurrence) => ({ ...occurrence, start: occurrence.start + offset }));
  const words = phrase.filter(isWord);
  // The signs between it and the next word on one side. Undefined at the edge of the answer.
  const gapAt = (tokens: Int32Array, from: number, step: 1 | -1): number[] | undefined => {
    const gap: number[] = [];
    for (let token; (token = tokens[from + step * gap.length]) !== undefined; gap.push(token)) {
      if (isWord(token)) return gap;
    }
    return undefined;
  };
  const before = sample.map(({ part, start }) => gapAt(part.tokens, start - 1, -1));
  const after = sample.map(({ part, start }) => gapAt(part.tokens, start + phrase.length, 1));
  const isEdge = (gaps: typeof before): boolean => isMostly(gaps, (gap) => !gap);
  const isStop = (gaps: typeof before): boolean =>
    isMostly(gaps, (gap) => !gap || gap.some((token) => STOP.test(spell(token))));
  const isLast = isEdge(after);
  const isWhole = isLast && isEdge(before);
  const hasOwnWord = words.some((word) => MOST * (counts[word] ?? 0) <= seed.rows);
  const isRefrain =
    isWhole ||
    words.length >= FEWEST_WORDS ||
    (words.length >= 2 && isStop(before) && isStop(after)) ||
    (words.length >= (hasOwnWord ? 2 : 4) && (isLast || isEdge(before)));
  if (!isRefrain || !words.some((word) => /\p{L}/u.test(spell(word)))) return undefined;
  return { phrase, rows: seed.rows, sample, place: isWhole ? 'whole' : isLast ? 'end' : 'within' };
}
