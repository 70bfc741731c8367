import { mean } from 'd3-array';
import { type Attempt, itemAt, mapSuccess } from '../core/failure';
import type { Query } from '../core/query';
import { inWindows } from './detectors/windows';

/** A text that is too long for the encoder is the mean of its windows. */
export async function embedWhole(
  queries: readonly Query[],
  embedder: { embed(queries: readonly Query[], signal: AbortSignal): Promise<Attempt<Float32Array>[]> },
  signal: AbortSignal,
): Promise<Attempt<Float32Array>[]> {
  return (await inWindows(queries, (windows) => embedder.embed(windows, signal))).map((outcome) =>
    mapSuccess(outcome, (windows) =>
      windows.length === 1
        ? itemAt(windows, 0).result
        : itemAt(windows, 0).result.map((_, index) => mean(windows, ({ result }) => result[index]) ?? 0),
    ),
  );
}
