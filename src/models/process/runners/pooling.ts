/** From the states of a text's tokens to its vector, as sentence-transformers gets there. */
import { join } from 'node:path';
import { itemAt, Problem } from '../../../core/failure';
import { sigmoid } from '../../../core/scoring/prediction';
import { Checkpoint } from '../../checkpoint/checkpoint';
import { readFloats } from '../../checkpoint/tensor';
import type { Dense, Pooling, Recipe } from '../../files/sentence-recipe';
import type { ModelOutput } from './exported-model';

type Step = (vector: Float32Array) => Float32Array;

/** @param first the position of the first of these states, which is not 0 where a prompt is left out. */
type Pool = (states: readonly Float32Array[], first: number) => Float32Array;

const POOLS: Readonly<Record<Pooling, Pool>> = {
  cls: (states) => itemAt(states, 0),
  lasttoken: (states) => itemAt(states, states.length - 1),
  max: (states) => states.reduce((most, state) => most.map((value, index) => Math.max(value, state[index] ?? 0))),
  mean: (states) => weighted(states, () => 1 / states.length),
  mean_sqrt_len_tokens: (states) => weighted(states, () => 1 / Math.sqrt(states.length)),
  weightedmean: (states, first) =>
    weighted(states, (token) => (first + token + 1) / (states.length * (first + (states.length + 1) / 2))),
};

const ACTIVATIONS: Readonly<Record<Dense['activation'], (value: number) => number>> = {
  Identity: (value) => value,
  Tanh: Math.tanh,
  ReLU: (value) => Math.max(0, value),
  Sigmoid: sigmoid,
};

/** Its vectors have unit length. @param skipped how many tokens at the start are not pooled. */
export async function poolerFor(
  { poolings, steps, dimensions }: Recipe,
  folder: string,
  skipped: number,
): Promise<(output: ModelOutput) => Float32Array> {
  const later = await Promise.all(steps.map(async (step) => (step === 'normalise' ? unit : denseIn(folder, step))));
  return ({ values, width }) => {
    const first = Math.min(skipped, values.length / width - 1);
    const states = Array.from({ length: values.length / width - first }, (_, token) =>
      values.subarray((first + token) * width, (first + token + 1) * width),
    );
    const pooled = new Float32Array(poolings.length * width);
    for (const [index, name] of poolings.entries()) pooled.set(POOLS[name](states, first), index * width);
    return unit(later.reduce<Float32Array>((vector, step) => step(vector), pooled).subarray(0, dimensions));
  };
}

function weighted(states: readonly Float32Array[], weightOf: (token: number) => number): Float32Array {
  const sums = new Float32Array(itemAt(states, 0).length);
  for (const [token, state] of states.entries()) {
    const weight = weightOf(token);
    for (let index = 0; index < sums.length; index++) sums[index] = (sums[index] ?? 0) + weight * (state[index] ?? 0);
  }
  return sums;
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

async function denseIn(folder: string, { weights, activation }: Dense): Promise<Step> {
  const checkpoint = await Checkpoint.open([join(folder, weights)]);
  const [rows = 0, columns = 0] = checkpoint.shapeOf('linear.weight');
  const matrix = readFloats(checkpoint.tensor('linear.weight', [rows, columns]));
  const biases = checkpoint.has('linear.bias')
    ? readFloats(checkpoint.tensor('linear.bias', [rows]))
    : new Float32Array(rows);
  return (vector) => {
    if (vector.length !== columns) throw new Problem(`${weights} does not fit the vectors that it is given.`);
    return biases.map((bias, row) => {
      let sum = bias;
      for (let index = 0; index < columns; index++) sum += (matrix[row * columns + index] ?? 0) * (vector[index] ?? 0);
      return ACTIVATIONS[activation](sum);
    });
  };
}
