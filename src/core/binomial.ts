export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** The 95% interval of a rate of which `hits` were seen in `trials` (Clopper and Pearson). */
export function rateInterval(hits: number, trials: number): Interval {
  return {
    low: hits === 0 ? 0 : rateAt(0.975, hits - 1, trials),
    high: hits === trials ? 1 : rateAt(0.025, hits, trials),
  };
}

/** The rate at which there is that chance of `hits` or fewer. It is a quantile of the beta distribution. */
export function rateAt(chance: number, hits: number, trials: number): number {
  let [low, high] = [0, 1];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (chanceOfAtMost(hits, trials, middle) > chance) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

/** In logs, since the first term underflows for many trials. */
export function chanceOfAtMost(hits: number, trials: number, rate: number): number {
  let logTerm = trials * Math.log1p(-rate);
  let total = 0;
  for (let count = 0; count <= hits; count++) {
    total += Math.exp(logTerm);
    logTerm += Math.log(((trials - count) * rate) / ((count + 1) * (1 - rate)));
  }
  return total;
}
