import { duration } from '../core/phrases';
import type { Checker } from './checker';

/** Rounded to the cautious side of docs/speed.md. The speed-up is that of int8 alone, since shortcuts depend on the text. */
const FAST = { speedUp: 2, recallPoints: 3 };

/** A shorter scan is not worth a question. */
const LONG_SECONDS = 15 * 60;

/**
 * What the "fast" option would save and cost, if that is known and worth saying. It starts afresh, since it cannot use
 * the results of a full scan.
 */
export function fastOffer(checkers: Iterable<Checker>, seconds: { whole: number; left: number }): string | undefined {
  const fast = seconds.whole / FAST.speedUp;
  const wouldGain = ({ detector, models: { placement, victim } }: Checker): boolean =>
    detector.name === 'rtd-plus' &&
    placement?.device === 'cpu' &&
    placement.precision !== 'int8' &&
    victim?.fingerprint === undefined;
  if (seconds.left < LONG_SECONDS || fast > 0.8 * seconds.left || ![...checkers].every(wouldGain)) return undefined;
  return `A fast scan would take about ${duration(fast)} or less, and not ${duration(seconds.left)}. On film reviews it costs up to ${FAST.recallPoints} points of recall at 1% false alarms.`;
}
