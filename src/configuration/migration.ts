import { DEFAULTS, NO_VICTIM } from '../core/options';
import { CONFIGURATION_VERSION } from './schema';

export interface Migrated extends Readonly<Record<string, unknown>> {
  readonly version?: unknown;
  readonly victim?: unknown;
  readonly detector?: unknown;
  readonly threshold?: unknown;
  readonly discriminator?: unknown;
  readonly calibration?: { readonly detector?: unknown } | null;
}

/** What the meaning of a configuration depends on, besides its text. */
export interface Reader {
  /** If not, it means nothing: nearly any option can make a file look clear. */
  readonly isTrusted: boolean;
  /** Whether the editor's settings name a detector. */
  readonly hasDetector?: boolean;
}

/**
 * The keys that a configuration of version 1 needs in order to mean the same in version 2. Empty for any other.
 * @param hasOuter whether there is one above it, which it used to hide.
 */
export function upgradesOf(written: Migrated, hasOuter: boolean, { hasDetector }: Reader): Record<string, unknown> {
  const { version = 1, victim, detector, threshold, discriminator = 'auto', calibration } = written;
  if (version !== 1) return {};
  // A threshold or a discriminator that stands without a detector was chosen for `rtd-plus`.
  const isForPlus =
    detector === undefined &&
    !hasDetector &&
    victim !== NO_VICTIM &&
    calibration?.detector !== DEFAULTS.detector &&
    (threshold !== undefined || (!calibration && discriminator !== 'auto' && discriminator !== 'builtin-2'));
  return {
    version: CONFIGURATION_VERSION,
    ...(hasOuter && { inherit: false }),
    ...(isForPlus && { detector: 'rtd-plus' }),
  };
}
