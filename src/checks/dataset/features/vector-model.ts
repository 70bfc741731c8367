/** A linear discriminant on the encoder's vectors, in folds, so that each text is judged by a version that never saw it. */
import { range } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { type ClassWeights, Discriminant, type Example as Point } from '../../../numerics/discriminant';
import { dot, type Vector } from '../../../numerics/matrix';
import { sampleOf } from '../../../numerics/sample';
import type { Corpus } from './corpus';

export const FOLDS = 10;

/** More rows would change the covariance little. */
const SAMPLE = 6000;

export interface Embedded {
  readonly embedding: Int8Array;
  readonly fold: number;
  readonly trueClass: number;
}

export class VectorModel {
  /** By fold, and then by class. */
  readonly weights: ClassWeights[][] = [];

  static async of(rows: readonly Embedded[], classes: number, corpus: Corpus): Promise<VectorModel> {
    const discriminant = new Discriminant(FOLDS, classes, itemAt(rows, 0).embedding.length);
    const model = new VectorModel();
    await corpus.each(rows, (row) => discriminant.add(pointOf(row)));
    await corpus.each(sampleOf(rows, SAMPLE), (row) => discriminant.addToCovariance(pointOf(row)));
    await corpus.each(range(FOLDS), (fold) =>
      model.weights.push(range(classes).map((name) => discriminant.weightsOf(name, fold))),
    );
    return model;
  }

  logitsOf({ embedding, fold }: Embedded): number[] {
    return logitsBy(itemAt(this.weights, fold), embedding);
  }
}

/** One without folds, for rows that are not among these. Taking rows out of a fitted one would leave them in its covariance. */
export async function fitVectors(
  rows: readonly Embedded[],
  classes: number,
  corpus: Corpus,
): Promise<(embedding: Int8Array) => number[]> {
  const discriminant = new Discriminant(2, classes, itemAt(rows, 0).embedding.length);
  const inOneFold = (row: Embedded): Point => ({ ...pointOf(row), fold: 1 });
  await corpus.each(rows, (row) => discriminant.add(inOneFold(row)));
  await corpus.each(sampleOf(rows, SAMPLE / 4), (row) => discriminant.addToCovariance(inOneFold(row)));
  const weights = range(classes).map((name) => discriminant.weightsOf(name, 0));
  return (embedding) => logitsBy(weights, embedding);
}

function logitsBy(classes: readonly ClassWeights[], embedding: Int8Array): number[] {
  const point = directionOf(embedding);
  return classes.map(({ weights, bias }) => dot(weights, point) + bias);
}

function pointOf({ embedding, trueClass, fold }: Embedded): Point {
  return { point: directionOf(embedding), trueClass, fold };
}

/** At unit length. */
export function directionOf(embedding: Int8Array): Vector {
  const point = new Float64Array(embedding);
  const length = Math.sqrt(dot(point, point)) || 1;
  for (let index = 0; index < point.length; index++) point[index] = (point[index] ?? 0) / length;
  return point;
}
