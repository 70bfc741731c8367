/** A detector made of detectors. A window goes through cheap ones first, and stops at the first that finds it plain. */
import { andThen, type Attempt, itemAt, mapSuccess } from '../../core/failure';
import { merged } from '../../core/merged';
import type { Shortcut } from '../../core/scoring/detector';
import {
  examiningBy,
  type Learning,
  type Observation,
  type Observe,
  type Window,
  type WindowDetector,
} from './observations';

export interface Stage {
  readonly observe: Observe;
  /** Whether a window goes on to the next stage. */
  readonly handsOver: (seen: Observation, window: Window) => boolean;
  /** What the evidence of any other window says. */
  readonly shortcut: Shortcut;
  /** What the last detector would have scored such a window, if that is not this stage's own score. */
  readonly estimate?: (observation: Observation) => number;
}

/** It has the name, scale and threshold of its last detector. No stage scores a window above an earlier one's ceiling. */
export function cascade(stages: readonly Stage[], last: WindowDetector): WindowDetector {
  const observe = stages.reduceRight((next, stage) => followedBy(stage, next), last.observe);
  return { ...last, clearsEarly: true, observe, examine: examiningBy(observe) };
}

/** The next detector is told what this stage has learnt, so that no model is asked the same thing twice. */
function followedBy({ observe, handsOver, shortcut, estimate }: Stage, next: Observe): Observe {
  return async (windows, signal) => {
    const observed = (await observe(windows, signal)).map((attempt, index) =>
      mapSuccess(attempt, (seen) => {
        const window = merged(itemAt(windows, index), learntIn(seen));
        return { seen, window, goesOn: handsOver(seen, window) };
      }),
    );
    return andThen(observed, async (batch) => {
      const doubtful = batch.filter(({ goesOn }) => goesOn).map(({ window }) => window);
      const later = doubtful.length > 0 ? await next(doubtful, signal) : [];
      let taken = 0;
      return batch.map(({ seen, goesOn }): Attempt<Observation> =>
        goesOn
          ? mapSuccess(itemAt(later, taken++), (rest) => continued(seen, rest))
          : { ...seen, tokens: undefined, score: estimate?.(seen) ?? seen.score, shortcut },
      );
    });
  };
}

function learntIn({ before, tokens, masking }: Observation): Learning {
  return { ...(before && { before }), ...(tokens && { tokens }), ...(masking && { masking }) };
}

function continued({ queries, ceiling = Infinity }: Observation, rest: Observation): Observation {
  return {
    ...rest,
    score: Math.min(rest.score, ceiling),
    ceiling: rest.ceiling === undefined ? undefined : Math.min(rest.ceiling, ceiling),
    queries: queries + rest.queries,
  };
}
