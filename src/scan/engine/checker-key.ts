import { type Options, READING_OPTIONS } from '../../core/options';
import { calibratedPrecisionOf } from '../../models/devices/runtime';

/** The options that only choose texts, or judge the evidence. */
const NOT_THE_CHECKERS = new Set<string>([
  'threshold',
  'calibration',
  'groupField',
  'hasOwnVictim',
  'hasOwnDetector',
  ...READING_OPTIONS,
] satisfies (keyof Options)[]);

/** Equal for options that can share a checker. */
export function checkerKey(options: Options): string {
  return JSON.stringify(
    Object.entries({ ...options, audit: options.audit?.standIn, calibratedIn: calibratedPrecisionOf(options) })
      .filter(([key]) => !NOT_THE_CHECKERS.has(key))
      .sort(([a], [b]) => a.localeCompare(b)),
  );
}
