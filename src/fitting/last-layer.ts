/** RDE+ (Yoo et al.): a few steps that make a copy of the victim less sure of known attacks. */
import { declared, itemAt, Problem } from '../core/failure';
import type { TunedLayer, Victim, Weight } from '../core/models';
import type { Query } from '../core/query';
import type { Pace } from '../eval/examining';
import { Adam } from './adam';

/** The steps and the batch are the paper's. The rate is a usual one for tuning BERT, and was not fitted. */
const PLAN = { steps: 5, batch: 16, rate: 5e-5 };

/** @param save gives the inference process something to load. */
export async function tuneLastLayer(
  attacks: readonly Query[],
  victim: Victim,
  save: (weights: readonly Weight[]) => Promise<TunedLayer>,
  { signal, onProgress }: Pace,
): Promise<TunedLayer> {
  const { steps, batch, rate } = PLAN;
  if (attacks.length < batch) {
    throw new Problem(`RDE+ needs ${batch} attacks that fool this victim, and there are ${attacks.length}.`);
  }
  let tuned: TunedLayer | undefined;
  let state: { weight: Weight; adam: Adam }[] | undefined;
  for (let step = 0; step < steps; step++) {
    const queries = Array.from({ length: batch }, (_, index) =>
      itemAt(attacks, (step * batch + index) % attacks.length),
    );
    const weights = await declared(victim.internals).certaintyGradients(queries, signal, tuned);
    state ??= weights.map((weight) => ({ weight, adam: new Adam(weight.values, 0) }));
    for (const [index, { adam }] of state.entries()) adam.step(itemAt(weights, index).gradient, rate);
    tuned = await save(state.map(({ weight }) => weight));
    onProgress(step + 1, steps);
  }
  return declared(tuned);
}
