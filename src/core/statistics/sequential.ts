/**
 * Bounds on a rate that hold however often one looks, and whenever one stops. Each rate is tested by betting on every
 * draw that the truth is higher, or lower. If the rate is right, a bettor's stake is a martingale, and by Ville's inequality it
 * grows fortyfold with a chance of one in forty at most (Waudby-Smith and Ramdas 2020, on sampling without replacement).
 */
import type { Interval } from './binomial';

/** On each side. */
const RISK = 0.025;

/** By what each bettor multiplies the odds of a hit, and that bettor's share of the stake. */
const BETTORS = {
  lower: [
    [0, 0.3],
    [0.25, 0.3],
    [0.5, 0.25],
    [0.75, 0.1],
    [0.9, 0.05],
  ],
  higher: [
    [20, 0.15],
    [5, 0.3],
    [2.5, 0.3],
    [1.5, 0.2],
    [1.15, 0.05],
  ],
} as const;

/** The case that the true rate is lower, or higher, than a supposed one. */
export class Wager {
  private readonly stakes: number[];
  private hitsLeft: number;
  private left: number;

  constructor(
    private readonly side: keyof typeof BETTORS,
    rate: number,
    population: number,
  ) {
    this.stakes = BETTORS[side].map(([, share]) => Math.log(share));
    this.hitsLeft = rate * population;
    this.left = population;
  }

  get isWon(): boolean {
    if (this.side === 'lower' ? this.hitsLeft > this.left : this.hitsLeft < 0) return true;
    return this.stakes.reduce((total, stake) => total + Math.exp(stake), 0) >= 1 / RISK;
  }

  add(isHit: boolean): this {
    const chance = Math.min(1 - 1e-12, Math.max(0, this.hitsLeft / this.left));
    for (const [bettor, [factor]] of BETTORS[this.side].entries()) {
      const gain = (isHit ? factor : 1) / (1 - chance + factor * chance);
      this.stakes[bettor] = (this.stakes[bettor] ?? 0) + Math.log(gain);
    }
    this.hitsLeft -= Number(isHit);
    this.left--;
    return this;
  }
}

/** @param draws in their order. One that is not known counts for whichever side is wider. */
export function wagerOn(
  side: keyof typeof BETTORS,
  rate: number,
  draws: readonly (boolean | undefined)[],
  population: number,
): Wager {
  return draws.reduce((wager, isHit) => wager.add(isHit ?? side === 'lower'), new Wager(side, rate, population));
}

/** At 95%, for the share of hits in the whole population. */
export function sequentialInterval(draws: readonly (boolean | undefined)[], population: number): Interval {
  const boundOn = (side: keyof typeof BETTORS): number => {
    let [possible, refuted] = side === 'lower' ? [0, 1] : [1, 0];
    for (let step = 0; step < 40; step++) {
      const rate = (possible + refuted) / 2;
      if (wagerOn(side, rate, draws, population).isWon) refuted = rate;
      else possible = rate;
    }
    return Number(refuted.toFixed(9));
  };
  return { low: boundOn('higher'), high: boundOn('lower') };
}
