import { setImmediate as nextTick } from 'node:timers/promises';
import { softmax } from '../core/scoring/prediction';
import type { Random } from '../core/statistics/random';
import { logitsOf } from '../models/fitted/stand-in';
import { train } from './training';

export interface LabelledEmbedding {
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
  examples: readonly LabelledEmbedding[],
  { classes, dimensions }: { classes: number; dimensions: number },
  random: Random,
  signal: AbortSignal,
): Promise<Float32Array> {
  const width = dimensions + 1;
  const weights = new Float32Array(classes * width);
  const penalty = PLAN.batch / (LENIENCE * examples.length);
  await train({
    steps: PLAN.steps,
    rateAt: (step) => PLAN.rate * (1 - step / PLAN.steps),
    differentiate() {
      const gradient = weights.map((weight, index) => (index % width === dimensions ? 0 : penalty * weight));
      for (let drawn = 0; drawn < PLAN.batch; drawn++) addGradient(gradient, weights, random.pick(examples));
      return [{ values: weights, gradient }];
    },
    // The language server has hovers to answer.
    afterStep: (done) => done % 10 === 0 && nextTick(undefined, { signal }),
  });
  return weights;
}

function addGradient(gradient: Float32Array, weights: Float32Array, { embedding, trueClass }: LabelledEmbedding): void {
  for (const [index, probability] of softmax(logitsOf(weights, embedding)).entries()) {
    const error = probability - Number(index === trueClass);
    const row = index * (embedding.length + 1);
    for (let column = 0; column <= embedding.length; column++) {
      const input = column < embedding.length ? (embedding[column] ?? 0) : 1;
      gradient[row + column] = (gradient[row + column] ?? 0) + error * input;
    }
  }
}
