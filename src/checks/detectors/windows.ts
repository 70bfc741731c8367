import { sum } from 'd3-array';
import { type Attempt, type Failure, isFailure, itemAt } from '../../core/failure';
import { type Query, withText } from '../../core/query';
import { batchesOf, maxBy, SCAN_BATCH_CHARACTERS } from '../../core/scoring/batches';
import type { Evidence, WindowCache } from '../../core/scoring/detector';
import { type Prediction, predictionOf, probabilityOf } from '../../core/scoring/prediction';
import { shifted, type Span, textOf } from '../../core/span';

export interface Windowed<T> {
  readonly window: Span;
  readonly result: T;
}

/** Windows aim below the limit, since tokens are not spread evenly and a mask can lengthen a text. */
const FULLNESS = 0.8;

/** No model reads this much, and counting its tokens would take a great deal of memory. */
const MOST_CHARACTERS = 100_000;
/** A pair's other text goes with every window. If it takes more of the victim's limit than this, the windows are scraps. */
const MOST_PAIR_SHARE = 0.75;

/**
 * Tries each text whole, and cuts it into windows for as long as a model finds it too long. The windows of a text
 * cover all of it. If one of them fails, so does the text.
 */
export async function inWindows<T extends object>(
  queries: readonly Query[],
  attempt: (windows: readonly Query[]) => Promise<Attempt<T>[]>,
  windowCache: WindowCache = (windows, compute) => compute(windows),
): Promise<Attempt<Windowed<T>[]>[]> {
  const outcomes: Attempt<Windowed<T>[]>[] = queries.map(() => []);
  let pending = queries.flatMap((query, index) => {
    const whole = { index, query, window: { start: 0, end: query.text.length } };
    const parts = partsOf(whole, Math.ceil(query.text.length / MOST_CHARACTERS));
    return parts.length > 0 ? parts : [whole];
  });
  // The caller has sized its batch for the device, but a long text is more than any batch.
  const isLong = queries.some(({ text }) => text.length > SCAN_BATCH_CHARACTERS);
  while (pending.length > 0) {
    const batches = [
      ...batchesOf(pending, ({ query }) => query.text.length, isLong ? SCAN_BATCH_CHARACTERS : Infinity),
    ];
    pending = [];
    for (const batch of batches) {
      const results = await windowCache(
        batch.map(({ query }) => query),
        attempt,
      );
      for (const [position, piece] of batch.entries()) {
        const [result, outcome] = [itemAt(results, position), itemAt(outcomes, piece.index)];
        if (isFailure(outcome)) continue;
        const parts = isFailure(result) ? shorterThan(piece, result) : [];
        if (isFailure(parts)) outcomes[piece.index] = parts;
        else pending.push(...parts);
        if (!isFailure(result)) outcome.push({ window: piece.window, result });
      }
    }
  }
  return outcomes;
}

/** A window of one of the queries. */
interface Piece {
  readonly index: number;
  readonly query: Query;
  readonly window: Span;
}

function shorterThan(piece: Piece, failure: Failure): Attempt<Piece[]> {
  const { reason, overflow } = failure;
  if (overflow === undefined) return failure;
  const { text, pair } = piece.query;
  const pairShare = pair ? (overflow * pair.text.length) / (pair.text.length + text.length) : 0;
  if (pairShare > MOST_PAIR_SHARE) return { reason: `${reason}, and the other text of its pair leaves it no room` };
  const parts = partsOf(piece, Math.ceil((overflow - pairShare) / (1 - pairShare) / FULLNESS));
  return parts.length > 0 ? parts : { reason };
}

function partsOf({ index, query, window }: Piece, count: number): Piece[] {
  return (count > 1 ? cutInto(query.text, count) : []).map((part) => ({
    index,
    query: withText(query, textOf(query.text, part)),
    window: shifted(part, window.start),
  }));
}

/** A passage scores as its most suspect window does. */
export function mostSuspect<T extends { readonly before?: Prediction }>(
  windows: readonly Windowed<T>[],
  scoreOf: (result: T) => number,
): { found: Omit<Evidence, 'queries'>; result: T } {
  const scored = windows.map((windowed) => ({ score: scoreOf(windowed.result), ...windowed }));
  const { window, result, score } = maxBy(scored, (windowed) => windowed.score);
  const answers = windows.flatMap(({ window: span, result: { before } }) =>
    before ? { window: span, result: before } : [],
  );
  const overall = answers.length > 1 && answers.length === windows.length ? overallAnswer(answers) : undefined;
  return { found: { score, window, windowCount: windows.length, before: result.before, overall }, result };
}

/** The windows' probabilities, averaged by their lengths. */
export function overallAnswer(windows: readonly Windowed<Prediction>[]): Prediction {
  const { result: first } = itemAt(windows, 0);
  if (windows.length === 1) return first;
  const lengthOf = ({ window }: Windowed<Prediction>): number => window.end - window.start;
  const averageOf = (name: string): number =>
    sum(windows, (windowed) => lengthOf(windowed) * probabilityOf(windowed.result, name)) / sum(windows, lengthOf);
  return predictionOf(Object.keys(first.probabilities).map((name) => [name, averageOf(name)]));
}

/**
 * Parts of about equal length, because five masks would erase a short remainder. None is blank, and there are none if
 * the text cannot be cut.
 */
export function cutInto(text: string, count: number): Span[] {
  const length = text.length / count;
  const ideals = Array.from({ length: count - 1 }, (_, index) => Math.round((index + 1) * length));
  const cuts = [...new Set([0, ...ideals.map((ideal) => bestCut(text, ideal, length)), text.length])].sort(
    (a, b) => a - b,
  );
  if (cuts.length < 3) return [];
  const parts = cuts.slice(1).map((end, index) => ({ start: itemAt(cuts, index), end }));
  return parts.filter((part) => textOf(text, part).trim() !== '');
}

const segmentsBy = (granularity: 'word' | 'grapheme') => {
  const segmenter = new Intl.Segmenter('en', { granularity });
  return (text: string): Iterable<{ index: number }> => segmenter.segment(text);
};

/** Where to cut, best first, and how far from the ideal place to look, as a share of a window. */
const BOUNDARIES: readonly { reach: number; find: (text: string) => Iterable<{ index: number }> }[] = [
  { reach: 0.1, find: (text) => text.matchAll(/(?<=[.!?]\s|[。！？\n])\S/g) },
  { reach: 0.45, find: (text) => text.matchAll(/(?<=\s)\S/g) },
  { reach: 0.45, find: segmentsBy('word') },
  { reach: 0.45, find: segmentsBy('grapheme') },
];

function bestCut(text: string, ideal: number, windowLength: number): number {
  for (const { reach, find } of BOUNDARIES) {
    const distance = Math.ceil(reach * windowLength);
    const start = Math.max(0, ideal - distance);
    const [nearest] = Array.from(find(text.slice(start, ideal + distance)), ({ index }) => start + index)
      .filter((cut) => cut > start + 1 && cut < ideal + distance - 1) // The slice's own edges may halve a character.
      .sort((a, b) => Math.abs(a - ideal) - Math.abs(b - ideal));
    if (nearest !== undefined) return nearest;
  }
  return 0;
}
