/** The runs of one to three tokens that many rows share, and which label each goes with. */
import { sum } from 'd3-array';
import { mixed } from '../../../numerics/minhash';
import type { Corpus } from './corpus';
import type { Opinion } from './label-model';
import { START } from './tokens';

/** A pattern of fewer rows could be chance. */
export const FEWEST_ROWS = 6;
const LONGEST = 3;
const SAMPLE = 12;

export interface Phrase {
  readonly tokens: readonly number[];
  /** That of most of its rows. */
  readonly trueClass: number;
  readonly rows: number;
  /** How many of them have that class. */
  readonly hits: number;
  /** A few of those. */
  readonly sample: readonly Opinion[];
}

interface Tally {
  readonly tokens: readonly number[];
  trueClass: number;
  lead: number;
  rows: number;
  hits: number;
  readonly sample: Opinion[];
  lastRow: number;
}

export async function phrasesIn(corpus: Corpus, opinions: readonly Opinion[]): Promise<Phrase[]> {
  // Most phrases occur once. A first count, in a table that may confuse some, spares them an entry each.
  const rough = new Uint8Array(
    2 ** Math.min(28, Math.ceil(Math.log2(12 * sum(opinions, ({ row }) => row.length + 1)))),
  );
  await corpus.each(opinions, ({ row }) =>
    eachPhrase(
      row.tokens,
      (key) => (rough[key % rough.length] = Math.min(FEWEST_ROWS, (rough[key % rough.length] ?? 0) + 1)),
    ),
  );
  const tallies = new Map<number, Tally>();
  // Boyer and Moore's vote finds a majority without a count for each class.
  await corpus.each(opinions, ({ row: { tokens }, trueClass }, index) =>
    eachPhrase(tokens, (key, start, end) => {
      if (rough[key % rough.length] !== FEWEST_ROWS) return;
      let tally = tallies.get(key);
      if (!tally) {
        const own = [...(start < 0 ? [START] : []), ...tokens.subarray(Math.max(0, start), end)];
        tallies.set(key, (tally = { tokens: own, trueClass, lead: 0, rows: 0, hits: 0, sample: [], lastRow: -1 }));
      }
      if (tally.lastRow === index) return;
      if (tally.lead === 0) tally.trueClass = trueClass;
      tally.lead += tally.trueClass === trueClass ? 1 : -1;
      tally.lastRow = index;
    }),
  );
  await corpus.each(opinions, (opinion, index) =>
    eachPhrase(opinion.row.tokens, (key) => {
      const tally = tallies.get(key);
      if (!tally || tally.lastRow === opinions.length + index) return;
      tally.lastRow = opinions.length + index;
      tally.rows++;
      if (opinion.trueClass !== tally.trueClass) return;
      // An even draw from all its hits (Vitter's reservoir), with a hash for the dice.
      const slot = tally.hits++ < SAMPLE ? tally.sample.length : mixed(index) % tally.hits;
      if (slot < SAMPLE) tally.sample[slot] = opinion;
    }),
  );
  return [...tallies.values()].filter(({ hits, rows }) => hits >= FEWEST_ROWS && 2 * hits > rows);
}

/** A key is a hash of 53 bits. */
function eachPhrase(tokens: Int32Array, visit: (key: number, start: number, end: number) => unknown): void {
  for (let start = -1; start < tokens.length; start++) {
    let [low, high] = [0, 0];
    for (let end = start + 1; end <= Math.min(tokens.length, start + LONGEST); end++) {
      const token = (tokens[end - 1] ?? START) + 2;
      low = mixed(low + token);
      high = mixed(high ^ Math.imul(token, 0x9e3779b1));
      if (end > 0) visit((high >>> 11) * 2 ** 32 + low, start, end);
    }
  }
}
