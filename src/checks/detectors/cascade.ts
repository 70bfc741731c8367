/** How the `fast` option works. A window goes through cheap stages first, and stops at the first that finds it plain. */
import { andThen, type Attempt, itemAt, mapSuccess } from '../../core/failure';
import { merged } from '../../core/merged';
import type { Shortcut } from '../../core/scoring/detector';
import { examiningBy, type Learning, type Observation, type Observe, type WindowDetector } from './observations';

export interface Stage {
  readonly observe: Observe;
  /** Whether a window goes on to the next stage. */
  readonly handsOver: (seen: Observation) => boolean;
  /** What the evidence of any other window says. */
  readonly shortcut: Shortcut;
  /** What the last detector would have scored such a window, if that is not this stage's own score. */
  readonly estimate?: (observation: Observation) => number;
}

/** It has the name, scale and threshold of its last detector. */
export function cascade(stages: readonly Stage[], last: WindowDetector): WindowDetector {
  const observe = stages.reduceRight((next, stage) => followedBy(stage, next), last.observe);
  return { ...last, isFast: true, observe, examine: examiningBy(observe) };
}

/** The next detector is told what this stage has learnt, so that no model is asked the same thing twice. */
function followedBy({ observe, handsOver, shortcut, estimate }: Stage, next: Observe): Observe {
  return async (windows, signal) => {
    const observed = (await observe(windows, signal)).map((attempt, index) =>
      mapSuccess(attempt, (seen) => ({
        seen,
        window: merged(itemAt(windows, index), learntIn(seen)),
        goesOn: handsOver(seen),
      })),
    );
    return andThen(observed, async (batch) => {
      const doubtful = batch.filter(({ goesOn }) => goesOn).map(({ window }) => window);
      const later = doubtful.length > 0 ? await next(doubtful, signal) : [];
      let taken = 0;
      return batch.map(({ seen, goesOn }): Attempt<Observation> =>
        goesOn
          ? mapSuccess(itemAt(later, taken++), (rest) => ({ ...rest, queries: seen.queries + rest.queries }))
          : { ...seen, tokens: undefined, score: estimate?.(seen) ?? seen.score, shortcut },
      );
    });
  };
}

function learntIn({ before, tokens }: Observation): Learning {
  return { ...(before && { before }), ...(tokens && { tokens }) };
}
