import { extent, nice } from 'd3-array';

/** Equal bins from `low` to `high`. */
export interface Histogram {
  readonly low: number;
  readonly high: number;
  readonly counts: readonly number[];
}

/** @param threshold it is within the range too. */
export function histogramOf(scores: readonly number[], threshold: number, bins: number): Histogram {
  const [least = threshold, most = threshold] = extent(scores);
  const [low, high] = nice(Math.min(least, threshold), Math.max(most, threshold, least + 1e-3), 10);
  const counts = new Array<number>(bins).fill(0);
  for (const score of scores) {
    const bin = Math.min(bins - 1, Math.floor((bins * (score - low)) / (high - low)));
    counts[bin] = (counts[bin] ?? 0) + 1;
  }
  return { low, high, counts };
}
