/** Where a phrase stands in its rows: how far it reaches, and whether it belongs to their sentences. */
import { cross, greatest, least, max, mean, range, sum } from 'd3-array';
import { declared } from '../../../core/failure';
import { GAP, START, type Vocabulary } from './tokens';
import type { Usage } from './usage';

interface Occurrence {
  readonly tokens: Int32Array;
  /** -1 if the phrase begins with `START`. */
  readonly start: number;
}

/** Undefined stands for the edge of a text. */
type Neighbour = number | undefined;

export interface Placing {
  /** The phrase, without what its rows only happen to have beside it. */
  readonly tokens: readonly number[];
  readonly place: 'start' | 'end' | 'anywhere' | 'either end';
  /**
   * By how many nats a row is likelier if the phrase was written with its sentence, and not put in afterwards. A word of a
   * sentence keeps company, and its neighbours do not follow one another. One that was put in gets about 0 or less.
   */
  readonly belonging: number;
}

/** The share of its rows in which a phrase must go on in the same way, for that to be part of it. */
const SAME = 0.9;
const LONGEST = 60;
/** So many tokens at each end may be there by chance, as a full stop is before what is appended. */
const MOST_TRIMMED = 3;

/** The whole of what the rows share around a phrase. */
export function extended(phrase: readonly number[], texts: readonly Int32Array[]): number[] {
  const whole = [...phrase];
  for (const side of ['after', 'before'] as const) {
    while (whole.length < LONGEST && !(side === 'before' && whole[0] === START)) {
      const neighbours = neighboursAt(occurrencesOf(whole, texts), side === 'before' ? -1 : whole.length);
      const [token, rows = 0] = greatest(tally(neighbours), ([, times]) => times) ?? [];
      if (token === undefined || rows < SAME * texts.length) break;
      whole.splice(side === 'before' ? 0 : whole.length, 0, token);
    }
  }
  return whole;
}

/** That of the part of the phrase which belongs least. */
export function placingOf(
  phrase: readonly number[],
  texts: readonly Int32Array[],
  usage: Usage,
  { isWord }: Vocabulary,
): Placing {
  const occurrences = occurrencesOf(phrase, texts);
  const first = Math.max(phrase.findIndex(isWord), Number(phrase[0] === START));
  const [starts, ends] = [
    range(first, first + MOST_TRIMMED + 1),
    range(phrase.length, phrase.length - MOST_TRIMMED - 1, -1),
  ];
  const placings = cross(starts, ends)
    .filter(([start, end]) => start < end && (start === first || isWord(declared(phrase[start]))))
    .map(([start, end]) =>
      placingBetween(
        phrase.slice(start, end),
        neighboursAt(occurrences, start - 1),
        neighboursAt(occurrences, end),
        usage,
      ),
    );
  return declared(least(placings, ({ belonging }) => belonging));
}

function placingBetween(tokens: readonly number[], before: Neighbour[], after: Neighbour[], usage: Usage): Placing {
  const [atStart = 0, atEnd = 0] = [before, after].map((side) => mean(side, (token) => Number(token === undefined)));
  const joined = mean(before, (left, row) => {
    const chance = usage.chanceOf(left, after[row], [0, usage.countOf(left, tokens[0])]);
    return Math.log(chance / usage.shareOf(after[row]));
  });
  const company = (atStart < 1 ? companyAmong(before, usage) : 0) + (atEnd < 1 ? companyAmong(after, usage) : 0);
  const place = atStart === 1 ? 'start' : atEnd === 1 ? 'end' : atStart + atEnd > 0.6 ? 'either end' : 'anywhere';
  return { tokens, place, belonging: company - (joined ?? 0) };
}

/** By how many nats each neighbour is better foretold by the others than by how common it is. */
function companyAmong(neighbours: readonly Neighbour[], usage: Usage): number {
  const lifts = Array.from(tally(neighbours), ([token, times]) => ({
    times,
    lift: (times - 1) / Math.max(1, neighbours.length - 1) / usage.shareOf(token),
  }));
  const gainAt = (trust: number): number => sum(lifts, ({ times, lift }) => times * Math.log(trust * lift + 1 - trust));
  return (max([0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99], gainAt) ?? 0) / neighbours.length;
}

function occurrencesOf(phrase: readonly number[], texts: readonly Int32Array[]): Occurrence[] {
  return texts.flatMap((tokens) => {
    const start = positionOf(phrase, tokens);
    return start === undefined ? [] : { tokens, start };
  });
}

function neighboursAt(occurrences: readonly Occurrence[], offset: number): Neighbour[] {
  return occurrences.map(({ tokens, start }) => tokens[start + offset]);
}

function tally(neighbours: readonly Neighbour[]): Map<Neighbour, number> {
  const times = new Map<Neighbour, number>();
  for (const token of neighbours) times.set(token, (times.get(token) ?? 0) + 1);
  return times;
}

export function without(phrase: readonly number[], tokens: Int32Array): Int32Array {
  const start = positionOf(phrase, tokens);
  return start === undefined ? tokens : tokens.slice().fill(GAP, Math.max(0, start), start + phrase.length);
}

/** Where a phrase first stands among some tokens. Undefined if nowhere. */
export function positionOf(phrase: readonly number[], tokens: Int32Array): number | undefined {
  const [first = START] = phrase;
  const isAt = (start: number): boolean => phrase.every((token, index) => token === (tokens[start + index] ?? START));
  if (first === START) return isAt(-1) ? -1 : undefined;
  for (let start = tokens.indexOf(first); start >= 0; start = tokens.indexOf(first, start + 1)) {
    if (isAt(start)) return start;
  }
  return undefined;
}
