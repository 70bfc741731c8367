import { setImmediate as nextTick } from 'node:timers/promises';
import { softmax } from '../core/prediction';
import type { Random } from '../core/random';
import { logitsOf } from '../inference/stand-in';
import { Adam } from './adam';

export interface Example {
  /** Of unit length. */
  readonly embedding: Float32Array;
  readonly trueClass: number;
}

/** The number of steps does not grow with the examples, so neither does the time. */
const PLAN = { steps: 1500, batch: 64, rate: 0.1 };
/** scikit-learn's C: the penalty on the weights is one over this, against the sum of the examples' losses. */
const LENIENCE = 4;

/** Multinomial logistic regression. It gives a row for each class, which ends with its bias. */
export async function fitRegression(
  examples: readonly Example[],
  { classes, dimensions }: { classes: number; dimensions: number },
  random: Random,
  signal: AbortSignal,
): Promise<Float32Array> {
  const width = dimensions + 1;
  const weights = new Float32Array(classes * width);
  const adam = new Adam(weights, 0);
  const penalty = PLAN.batch / (LENIENCE * examples.length);
  for (let step = 0; step < PLAN.steps; step++) {
    const gradients = weights.map((weight, index) => (index % width === dimensions ? 0 : penalty * weight));
    for (let drawn = 0; drawn < PLAN.batch; drawn++) addGradient(gradients, weights, random.pick(examples));
    adam.step(gradients, PLAN.rate * (1 - step / PLAN.steps));
    if (step % 10 === 0) await nextTick(undefined, { signal }); // The language server has hovers to answer.
  }
  return weights;
}

function addGradient(gradients: Float32Array, weights: Float32Array, { embedding, trueClass }: Example): void {
  for (const [index, probability] of softmax(logitsOf(weights, embedding)).entries()) {
    const error = probability - Number(index === trueClass);
    const row = index * (embedding.length + 1);
    for (let column = 0; column <= embedding.length; column++) {
      const input = column < embedding.length ? (embedding[column] ?? 0) : 1;
      gradients[row + column] = (gradients[row + column] ?? 0) + error * input;
    }
  }
}
