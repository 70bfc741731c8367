import type { Detector } from './detector';

export type Yardstick = Pick<Detector, 'scale' | 'defaultThreshold'>;

/** Whether a score lies well under the threshold, as most do where the models suit the text. */
export function isOrdinaryScore(score: number, threshold: number, { scale, defaultThreshold }: Yardstick): boolean {
  return score < Math.min(threshold, defaultThreshold) - (scale.high - scale.low) / 4;
}
