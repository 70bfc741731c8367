/** A linear discriminant on the encoder's vectors, in folds, so that each text is judged by a version that never saw it. */
import { range } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { type ClassWeights, Discriminant, type Example as Point } from '../../../numerics/discriminant';
import { dot, type Vector } from '../../../numerics/matrix';
import { sampleOf } from '../../../numerics/sample';
import type { Corpus } from './corpus';

const FOLDS = 10;

/** More rows would change the covariance little. */
const SAMPLE = 6000;

export interface Embedded {
  readonly embedding: Int8Array;
  /** The hash of its text, which decides its fold. */
  readonly lot: number;
  readonly trueClass: number;
}

export class VectorModel {
  /** By fold, and then by class. */
  readonly weights: ClassWeights[][] = [];

  /** @param shares by class, of all the rows from which these are drawn. */
  static async of(rows: readonly Embedded[], shares: readonly number[], corpus: Corpus): Promise<VectorModel> {
    const discriminant = new Discriminant(FOLDS, shares.length, itemAt(rows, 0).embedding.length);
    const model = new VectorModel();
    await corpus.each(rows, (row) => discriminant.add(pointOf(row)));
    await corpus.each(sampleOf(rows, SAMPLE), (row) => discriminant.addToCovariance(pointOf(row)));
    await corpus.each(range(FOLDS), (fold) => model.weights.push(weightsOf(discriminant, fold, shares)));
    return model;
  }

  logitsOf({ embedding, lot }: Embedded): number[] {
    return logitsBy(itemAt(this.weights, lot % FOLDS), embedding);
  }
}

/** One without folds, for rows that are not among these. Taking rows out of a fitted one would leave them in its covariance. */
export async function fitVectors(
  rows: readonly Embedded[],
  shares: readonly number[],
  corpus: Corpus,
): Promise<(embedding: Int8Array) => number[]> {
  const discriminant = new Discriminant(2, shares.length, itemAt(rows, 0).embedding.length);
  const inOneFold = (row: Embedded): Point => ({ ...pointOf(row), fold: 1 });
  await corpus.each(rows, (row) => discriminant.add(inOneFold(row)));
  await corpus.each(sampleOf(rows, SAMPLE / 4), (row) => discriminant.addToCovariance(inOneFold(row)));
  const weights = weightsOf(discriminant, 0, shares);
  return (embedding) => logitsBy(weights, embedding);
}

function weightsOf(discriminant: Discriminant, fold: number, shares: readonly number[]): ClassWeights[] {
  return shares.map((share, trueClass) => discriminant.weightsOf(trueClass, fold, share));
}

function logitsBy(classes: readonly ClassWeights[], embedding: Int8Array): number[] {
  const point = directionOf(embedding);
  return classes.map(({ weights, bias }) => dot(weights, point) + bias);
}

function pointOf({ embedding, trueClass, lot }: Embedded): Point {
  return { point: directionOf(embedding), trueClass, fold: lot % FOLDS };
}

/** At unit length. */
export function directionOf(embedding: Int8Array): Vector {
  const point = new Float64Array(embedding);
  const length = Math.sqrt(dot(point, point)) || 1;
  for (let index = 0; index < point.length; index++) point[index] = (point[index] ?? 0) / length;
  return point;
}
