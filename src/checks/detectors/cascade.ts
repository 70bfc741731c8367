/** A detector made of detectors. A window goes through cheap ones first, and stops at the first that finds it plain. */
import { andThen, type Attempt, itemAt, mapSuccess } from '../../core/failure';
import type { Shortcut } from '../../core/scoring/detector';
import { examiningBy, type Observation, type Observe, type WindowDetector } from './observations';

export interface Stage {
  readonly observe: Observe;
  /** A window that scores this much goes on to the next stage. */
  readonly handsOverAt: number;
  /** What the evidence of any other window says. */
  readonly shortcut: Shortcut;
  /** What the last detector would have scored such a window, if that is not this stage's own score. */
  readonly estimate?: (observation: Observation) => number;
}

/** It has the name, scale and threshold of its last detector. */
export function cascade(stages: readonly Stage[], last: WindowDetector): WindowDetector {
  const observe = stages.reduceRight((next, stage) => followedBy(stage, next), last.observe);
  return { ...last, clearsEarly: true, observe, examine: examiningBy(observe) };
}

/** The next detector is told what this stage has learnt, so that no model is asked the same thing twice. */
function followedBy({ observe, handsOverAt, shortcut, estimate }: Stage, next: Observe): Observe {
  return async (windows, signal) => {
    const observed = (await observe(windows, signal)).map((attempt, index) =>
      mapSuccess(attempt, (seen) => ({ seen, window: { ...itemAt(windows, index), ...learntIn(seen) } })),
    );
    return andThen(observed, async (batch) => {
      const doubtful = batch.filter(({ seen }) => seen.score >= handsOverAt).map(({ window }) => window);
      const later = doubtful.length > 0 ? await next(doubtful, signal) : [];
      let taken = 0;
      return batch.map(({ seen }): Attempt<Observation> => {
        const { score, before, queries } = seen;
        return score >= handsOverAt
          ? mapSuccess(itemAt(later, taken++), (rest) => ({ ...rest, queries: queries + rest.queries }))
          : { score: estimate?.(seen) ?? score, before, queries, shortcut };
      });
    });
  };
}

function learntIn({ before, tokens }: Observation): Pick<Observation, 'before' | 'tokens'> {
  return { ...(before && { before }), ...(tokens && { tokens }) };
}
