import type { Labelled } from '../core/query';
import type { Evidence } from '../core/scoring/detector';
import type { Checker } from '../scan/engine/checker';
import { inBatches, type Pace } from '../scan/pace';
import type { Recalled } from '../store/result-cache';

/** Unlike a scan, this throws if the victim gives up, since a figure from some of the rows would mislead. */
export function examineAll<Row extends Labelled>(
  rows: readonly Row[],
  checker: Checker,
  pace: Pace,
): AsyncGenerator<readonly [Row, Recalled<Evidence>]> {
  return inBatches(rows, (batch) => checker.examine(batch, pace.signal), pace);
}
