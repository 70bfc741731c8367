import { sum } from 'd3-array';
import { CholeskyDecomposition } from 'ml-matrix';
import { itemAt, Problem } from '../core/failure';
import { dot, less, matrixOf, meanOf, rowsOf, transposed, type Vector } from './matrix';

export interface Gaussian {
  readonly mean: Vector;
  /** The rows of the covariance's lower Cholesky factor. */
  readonly factor: readonly Vector[];
}

/** Of the mean variance. It is added to each, so that repeated rows cannot make the covariance singular. */
const RIDGE = 1e-12;

/** By maximum likelihood, with the covariance then multiplied by `inflation`. */
export function fitGaussian(points: readonly Vector[], inflation = 1): Gaussian {
  const mean = meanOf(points);
  const columns = rowsOf(transposed(matrixOf(points.map((point) => less(point, mean)))));
  const ridge = (RIDGE * sum(columns, (column) => dot(column, column))) / columns.length;
  const lower = columns.map((column, row) =>
    columns
      .slice(0, row + 1)
      .map((other, at) => (inflation * (dot(column, other) + (at === row ? ridge : 0))) / points.length),
  );
  const covariance = lower.map((_, row) => lower.map((_, at) => lower[Math.max(row, at)]?.[Math.min(row, at)] ?? 0));
  const cholesky = new CholeskyDecomposition(covariance);
  if (!cholesky.isPositiveDefinite()) throw new Problem('The rows of a class are too much alike to have a covariance.');
  return { mean, factor: cholesky.lowerTriangularMatrix.to2DArray().map((row) => Float64Array.from(row)) };
}

/** Mahalanobis's. */
export function squaredDistance({ mean, factor }: Gaussian, point: Vector): number {
  const whitened = less(point, mean);
  for (let index = 0; index < factor.length; index++) {
    const row = itemAt(factor, index);
    whitened[index] = ((whitened[index] ?? 0) - dot(row, whitened, index)) / (row[index] ?? 1);
  }
  return dot(whitened, whitened);
}

export function logDeterminant({ factor }: Gaussian): number {
  return 2 * sum(factor, (row, index) => Math.log(itemAt(row, index)));
}
