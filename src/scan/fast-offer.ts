import { duration } from '../core/wording/phrases';
import type { Checker } from './engine/checker';

/** What was measured, and with which models. docs/speed.md has the method. */
const MEASURED = { detector: 'rtd-cascade', discriminator: 'builtin-2', speedUp: 1.6 };

/** A shorter scan is not worth a question. */
const LONG_SECONDS = 15 * 60;

/**
 * What the "fast" option would save and cost, if that is known and worth saying. It starts afresh, since it cannot use
 * the results of a full scan.
 */
export function fastOffer(checkers: Iterable<Checker>, seconds: { whole: number; left: number }): string | undefined {
  const [all, fast] = [[...checkers], seconds.whole / MEASURED.speedUp];
  if (seconds.left < LONG_SECONDS || fast >= seconds.left || !all[0] || !all.every(isAsMeasured)) return undefined;
  return `On film reviews, a fast scan was ${MEASURED.speedUp} times as quick, and cost under a point of recall. At that rate it would take ${duration(fast)}, and not ${duration(seconds.left)}.`;
}

/** Most of the gain comes from running a local classifier in int8. */
function isAsMeasured({ detector, models: { placement, victim, discriminator } }: Checker): boolean {
  return (
    detector.name === MEASURED.detector &&
    discriminator?.name.startsWith(`${MEASURED.discriminator}@`) === true &&
    placement?.othersPrecision === 'float32' &&
    victim !== undefined &&
    !victim.isStandIn &&
    victim.fingerprint === undefined
  );
}
