/** Working through a list of rows so that the caller can follow, stop or interrupt it. */
import { sum } from 'd3-array';
import { itemAt } from '../core/failure';
import type { Query } from '../core/query';
import { SCAN_BATCH_CHARACTERS } from '../core/scoring/batches';
import { type Progress, progressOf } from '../core/wording/progress';
import { Batching, costOf } from './batching';

/** Lets the caller put other work ahead of a batch. */
export type Schedule = <T>(work: () => Promise<T>) => Promise<T>;

export const AT_ONCE: Schedule = (work) => work();

export interface Pace {
  readonly signal: AbortSignal;
  readonly onProgress: (done: number, total: number) => void;
  readonly schedule?: Schedule;
}

/** The pace follows the last seconds, since what the cache has goes by at once. */
const RECENT_MS = 10_000;

/** Turns a stage's counts into its pace and the time left. */
export function stopwatch(clock = (): number => performance.now()): (done: number, total: number) => Progress {
  let marks: { at: number; done: number; total: number }[] = [];
  return (done, total) => {
    const at = clock();
    marks = [...marks.filter((mark) => mark.total === total && mark.done <= done), { at, done, total }];
    while (at - (marks[1]?.at ?? at) > RECENT_MS) marks.shift();
    const first = itemAt(marks, 0);
    const rate = (1000 * (done - first.done)) / (at - first.at);
    return rate > 0 && rate < Infinity
      ? { done, total, rate, secondsLeft: (total - done) / rate }
      : progressOf(done, total);
  };
}

/**
 * Gives each row what `work` says of its text, a batch at a time.
 * @param mayOverlap as for a `Batching`.
 */
export async function* inBatches<Row extends Query, T>(
  rows: readonly Row[],
  work: (batch: readonly Row[]) => Promise<T[]>,
  { signal, onProgress, schedule = AT_ONCE }: Pace,
  mayOverlap = false,
): AsyncGenerator<readonly [Row, T]> {
  const batching = new Batching(mayOverlap, SCAN_BATCH_CHARACTERS);
  const timed = async (batch: readonly Row[]): Promise<(readonly [Row, T])[]> => {
    signal.throwIfAborted();
    const began = performance.now();
    const results = await schedule(() => work(batch));
    batching.took(sum(batch, costOf), (performance.now() - began) / 1000);
    return batch.map((row, index) => [row, itemAt(results, index)]);
  };
  let done = 0;
  for await (const answered of batching.run(batching.cut(rows, costOf), timed)) {
    yield* answered;
    onProgress((done += answered.length), rows.length);
  }
}
