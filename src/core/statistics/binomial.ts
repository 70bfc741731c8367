import betaQuantile from '@stdlib/stats-base-dists-beta-quantile';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

export interface Share {
  readonly hits: number;
  readonly trials: number;
}

/** The 95% interval of a rate of which `hits` were seen in `trials` (Clopper and Pearson). */
export function rateInterval(hits: number, trials: number): Interval {
  return {
    low: hits === 0 ? 0 : rateAt(0.975, hits - 1, trials),
    high: rateAt(0.025, hits, trials),
  };
}

/**
 * Whether chance does not explain that one rate lies above the others'.
 * @param risk of saying so wrongly.
 */
export function standsOut(own: Share, others: Share, risk: number): boolean {
  const isAbove = own.hits >= 3 && own.hits * others.trials > others.hits * own.trials;
  return isAbove && rateAt(1 - risk, own.hits - 1, own.trials) > rateAt(0.25, others.hits, others.trials);
}

/** The rate at which there is that chance of `hits` or fewer. */
export function rateAt(chance: number, hits: number, trials: number): number {
  return hits >= trials ? 1 : betaQuantile(1 - chance, hits + 1, trials - hits);
}
