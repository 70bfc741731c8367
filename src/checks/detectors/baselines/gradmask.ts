/**
 * Moon, Joty and Chi, "GradMask: Gradient-Guided Token Masking for Textual Adversarial Example Detection": mask the pieces on
 * which the victim's loss depends most, and square the shift in its confidence.
 *
 * Departures: the tokens that frame a text are never masked, and the threshold is that of `rtd-guard`.
 */
import { andThen, type Attempt, declared, itemAt, mapSuccess, Problem } from '../../../core/failure';
import type { Detector } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import { fallIn } from '../../../core/scoring/prediction';
import { describeShift, named } from '../../../core/wording/reasons';
import { withoutAllowed } from '../allowed-words';
import { examiningBy } from '../observations';
import { askAltered, type Planned } from './questioning';

export function gradMask(victim: Victim, topK = 1): Detector {
  const { maskToken: replacement, internals } = victim;
  if (replacement === undefined) {
    throw new Problem(`GradMask needs a mask token, and the classifier ${victim.name} has none.`);
  }
  return {
    name: 'gradmask',
    defaultThreshold: 0.09,
    scale: { low: 0, high: 1, meaning: 'The score is the square of the shift.' },
    settings: `top ${topK}`,
    examine: examiningBy(async (windows, signal) => {
      const planned = (await declared(internals).saliencies(windows, signal)).map((attempt, index) =>
        mapSuccess(attempt, (pieces): Attempt<Planned> => {
          if (pieces.length === 0) return { reason: 'the text holds nothing that the classifier can read' };
          const window = itemAt(windows, index);
          const chosen = withoutAllowed(pieces, window)
            .sort((a, b) => b.saliency - a.saliency)
            .slice(0, topK);
          return {
            ...window,
            edits: chosen.sort((a, b) => a.start - b.start).map(({ start, end }) => ({ start, end, replacement })),
          };
        }),
      );
      return (await andThen(planned, (batch) => askAltered(victim, batch, signal))).map((attempt, index) =>
        mapSuccess(attempt, ({ before, alteration, queries }) => ({
          before,
          alteration,
          queries,
          score: fallIn(before, alteration.after) ** 2,
          remark: `with ${named(itemAt(windows, index).text, alteration.words) || 'nothing'} masked, ${describeShift(before, alteration.after)}`,
        })),
      );
    }),
  };
}
