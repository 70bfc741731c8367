import { itemAt } from '../core/failure';
import type { Labelled, Query } from '../core/query';
import { batchesOf, SCAN_BATCH_CHARACTERS } from '../core/scoring/batches';
import type { Evidence } from '../core/scoring/detector';
import type { Checker } from '../scan/engine/checker';
import { Judge } from '../scan/engine/judge';
import type { Recalled } from '../store/result-cache';

export interface Pace {
  readonly signal: AbortSignal;
  readonly onProgress: (done: number, total: number) => void;
  /** Lets the caller put other work ahead of a batch. */
  readonly schedule?: <T>(work: () => Promise<T>) => Promise<T>;
}

/** Gives each row what `work` says of its text, a batch at a time. */
export async function* inBatches<Row extends Query, T>(
  rows: readonly Row[],
  work: (batch: readonly Row[]) => Promise<T[]>,
  { signal, onProgress, schedule = (step) => step() }: Pace,
): AsyncGenerator<readonly [Row, T]> {
  let done = 0;
  for (const batch of batchesOf(rows, ({ text }) => text.length, SCAN_BATCH_CHARACTERS)) {
    signal.throwIfAborted();
    const results = await schedule(() => work(batch));
    yield* batch.map((row, index) => [row, itemAt(results, index)] as const);
    onProgress((done += batch.length), rows.length);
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
