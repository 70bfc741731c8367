import { duration } from '../core/wording/phrases';
import type { Checker } from './engine/checker';

/** From docs/speed.md. The least speed-up is that of int8 without VNNI or shortcuts, and the most is with both. */
const FAST = { leastSpeedUp: 1.3, mostSpeedUp: 3.5, recallPoints: 2 };

/** A shorter scan is not worth a question. */
const LONG_SECONDS = 15 * 60;

/**
 * What the "fast" option would save and cost, if that is known and worth saying. It starts afresh, since it cannot use
 * the results of a full scan.
 */
export function fastOffer(checkers: Iterable<Checker>, seconds: { whole: number; left: number }): string | undefined {
  const [shortest, longest] = [seconds.whole / FAST.mostSpeedUp, seconds.whole / FAST.leastSpeedUp];
  const wouldGain = ({ detector, models: { placement, victim } }: Checker): boolean =>
    ['rtd-cascade', 'rtd-plus'].includes(detector.name) &&
    placement?.device === 'cpu' &&
    placement.precision !== 'int8' &&
    victim?.fingerprint === undefined;
  if (seconds.left < LONG_SECONDS || longest >= seconds.left || ![...checkers].every(wouldGain)) return undefined;
  return `A fast scan would take ${duration(shortest)} to ${duration(longest)}, and not ${duration(seconds.left)}. On film reviews it costs about ${FAST.recallPoints} points of recall at 1% false alarms.`;
}
