import type { Options } from '../../core/options';

/** How a model is to be run. */
export interface Runtime {
  readonly device: Device;
  readonly precision: Precision;
  readonly threads: number | undefined;
}

export type Device = Exclude<Options['device'], 'auto'>;
export type Precision = Exclude<Options['precision'], 'auto'>;

/** The precision that `auto` keeps to, because a threshold was fitted in it. */
export function calibratedPrecisionOf({ precision, calibration }: Options): Precision | undefined {
  return precision === 'auto' && calibration ? (calibration.precision ?? 'float32') : undefined;
}
