import { sum } from 'd3-array';
import { itemAt } from '../core/failure';
import type { Labelled, Query } from '../core/query';
import { SCAN_BATCH_CHARACTERS } from '../core/scoring/batches';
import type { Evidence } from '../core/scoring/detector';
import { Batching, costOf } from '../scan/batching';
import type { Checker } from '../scan/engine/checker';
import { Judge } from '../scan/engine/judge';
import type { Recalled } from '../store/result-cache';

export interface Pace {
  readonly signal: AbortSignal;
  readonly onProgress: (done: number, total: number) => void;
  /** Lets the caller put other work ahead of a batch. */
  readonly schedule?: <T>(work: () => Promise<T>) => Promise<T>;
}

/**
 * Gives each row what `work` says of its text, a batch at a time.
 * @param mayOverlap as for a `Batching`.
 */
export async function* inBatches<Row extends Query, T>(
  rows: readonly Row[],
  work: (batch: readonly Row[]) => Promise<T[]>,
  { signal, onProgress, schedule = (step) => step() }: Pace,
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

/** Unlike a scan, this throws if the victim gives up, since a figure from some of the rows would mislead. */
export function examineAll<Row extends Labelled>(
  rows: readonly Row[],
  checker: Checker,
  judge: Judge,
  pace: Pace,
): AsyncGenerator<readonly [Row, Recalled<Evidence>]> {
  return inBatches(rows, (batch) => checker.examine(batch, pace.signal, judge), pace);
}
