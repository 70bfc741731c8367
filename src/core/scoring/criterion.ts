export type Outcome = 'flagged' | 'clear';

/** The detector and the threshold by which a score is judged. */
export interface Criterion {
  readonly detector: string;
  readonly threshold: number;
  readonly calibration: CalibrationState;
}

/** Where the threshold came from. `manual` is the `threshold` option. After a stale calibration it is the default. */
export type CalibrationState = 'uncalibrated' | 'calibrated' | 'stale' | 'manual';

export function outcomeOf(score: number, threshold: number): Outcome {
  return score > threshold ? 'flagged' : 'clear';
}
