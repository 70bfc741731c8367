/** RDE+ (Yoo et al.): a few steps that make a copy of the victim less sure of known attacks. */
import { declared, itemAt, Problem } from '../core/failure';
import type { Query } from '../core/query';
import type { TunedLayer, Victim, Weight } from '../core/scoring/models';
import type { Pace } from '../scan/pace';
import { train } from './training';

/** The steps and the batch are the paper's. The rate is a usual one for tuning BERT, and was not fitted. */
const PLAN = { steps: 5, batch: 16, rate: 5e-5 };

/** @param save gives the inference process something to load. */
export async function tuneLastLayer(
  attacks: readonly Query[],
  victim: Victim,
  save: (weights: readonly Weight[]) => TunedLayer,
  { signal, onProgress }: Pace,
): Promise<TunedLayer> {
  const { steps, batch, rate } = PLAN;
  if (attacks.length < batch) {
    throw new Problem(`RDE+ needs ${batch} attacks that fool this classifier, and there are ${attacks.length}.`);
  }
  let tuned: TunedLayer | undefined;
  const batchAt = (step: number): Query[] =>
    Array.from({ length: batch }, (_, index) => itemAt(attacks, (step * batch + index) % attacks.length));
  await train({
    steps,
    rateAt: () => rate,
    differentiate: (step) => declared(victim.internals).certaintyGradients(batchAt(step), signal, tuned),
    afterStep(done, weights) {
      tuned = save(weights);
      onProgress(done, steps);
    },
  });
  return declared(tuned);
}
