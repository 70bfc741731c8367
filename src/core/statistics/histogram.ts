import { extent, nice } from 'd3-array';

/** Equal bins from `low` to `high`. */
export interface Histogram {
  readonly low: number;
  readonly high: number;
  readonly counts: readonly number[];
  /** How many of each bin's scores are above the threshold. A bin may have some on either side. */
  readonly above: readonly number[];
}

/**
 * @param threshold it is within the range too.
 * @param moved takes its place for `above`, and leaves the range alone.
 */
export function histogramOf(scores: readonly number[], threshold: number, bins: number, moved = threshold): Histogram {
  const [least = threshold, most = threshold] = extent(scores);
  const [low, high] = nice(Math.min(least, threshold), Math.max(most, threshold, least + 1e-3), 10);
  const counts = new Array<number>(bins).fill(0);
  const above = [...counts];
  for (const score of scores) {
    const bin = Math.min(bins - 1, Math.floor((bins * (score - low)) / (high - low)));
    counts[bin] = (counts[bin] ?? 0) + 1;
    if (score > moved) above[bin] = (above[bin] ?? 0) + 1;
  }
  return { low, high, counts, above };
}
