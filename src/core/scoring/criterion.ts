import type { Detector } from './detector';

export type Outcome = 'flagged' | 'clear';

/** The detector and the threshold by which a score is judged. */
export interface Criterion {
  readonly detector: string;
  readonly threshold: number;
  readonly calibration: CalibrationState;
}

/** Where the threshold came from. `manual` is the `threshold` option. After a stale calibration it is the default. */
export type CalibrationState = 'uncalibrated' | 'calibrated' | 'stale' | 'manual';

export type Yardstick = Pick<Detector, 'scale' | 'defaultThreshold'>;

/** Whether a score lies well under the threshold, as most do where the models suit the text. */
export function isOrdinaryScore(score: number, threshold: number, { scale, defaultThreshold }: Yardstick): boolean {
  return score < Math.min(threshold, defaultThreshold) - (scale.high - scale.low) / 4;
}

export function outcomeOf(score: number, threshold: number): Outcome {
  return score > threshold ? 'flagged' : 'clear';
}
