import type { Options } from '../../core/options';

/** How a model is to be run. */
export interface Runtime {
  readonly device: Device;
  readonly precision: Precision;
  readonly threads: number | undefined;
}

export type Device = Exclude<Options['device'], 'auto'>;
export type Precision = NonNullable<Options['precision']>;
