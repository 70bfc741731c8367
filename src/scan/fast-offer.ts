import { duration, plural } from '../core/wording/phrases';
import type { Checker } from './engine/checker';

/** From docs/speed.md. The least speed-up is without VNNI, where that of rtd-cascade is an estimate. */
const GAINS: Readonly<Record<string, { leastSpeedUp: number; mostSpeedUp: number; recallPoints: number }>> = {
  'rtd-cascade': { leastSpeedUp: 1.15, mostSpeedUp: 2, recallPoints: 1 },
  'rtd-plus': { leastSpeedUp: 1.3, mostSpeedUp: 3.5, recallPoints: 2 },
};

/** A shorter scan is not worth a question. */
const LONG_SECONDS = 15 * 60;

/**
 * What the "fast" option would save and cost, if that is known and worth saying. It starts afresh, since it cannot use
 * the results of a full scan.
 */
export function fastOffer(checkers: Iterable<Checker>, seconds: { whole: number; left: number }): string | undefined {
  const all = [...checkers];
  const gain = GAINS[all[0]?.detector.name ?? ''];
  if (!gain) return undefined;
  const [shortest, longest] = [seconds.whole / gain.mostSpeedUp, seconds.whole / gain.leastSpeedUp];
  const wouldGain = ({ detector, models: { placement, victim } }: Checker): boolean =>
    GAINS[detector.name] === gain &&
    placement?.device === 'cpu' &&
    (placement.othersPrecision ?? placement.precision) !== 'int8' &&
    victim?.fingerprint === undefined;
  if (seconds.left < LONG_SECONDS || longest >= seconds.left || !all.every(wouldGain)) return undefined;
  return `A fast scan would take ${duration(shortest)} to ${duration(longest)}, and not ${duration(seconds.left)}. On film reviews it costs about ${plural(gain.recallPoints, 'point')} of recall at 1% false alarms.`;
}
