import { EigenvalueDecomposition } from 'ml-matrix';
import { itemAt } from '../core/failure';
import type { Random } from '../core/statistics/random';
import { addTo, dot, type Matrix, matrixOf, type Multiply, rowsOf, transposed, type Vector } from './matrix';

/** A symmetric matrix without negative eigenvalues, known only by what it makes of some rows. */
export interface Operator {
  readonly size: number;
  apply(rows: Matrix): Promise<Matrix>;
}

export interface Eigenpair {
  readonly value: number;
  readonly vector: Vector;
}

const SPARE_VECTORS = 30;
const ROUNDS = 6;
/** Of the largest. What is smaller is rounding noise. */
const NEGLIGIBLE = 1e-10;

/**
 * The largest first, and none that is negligible. This is the subspace iteration of Halko, Martinsson and Tropp, "Finding
 * Structure with Randomness", since a whole decomposition of 8,000 rows would take hours.
 */
export async function leadingEigenpairs(
  operator: Operator,
  count: number,
  multiply: Multiply,
  random: Random,
): Promise<Eigenpair[]> {
  const { size } = operator;
  const width = Math.min(size, count + SPARE_VECTORS);
  const noise = (): Vector => Float64Array.from({ length: size }, () => random.fraction() - 0.5);
  let basis = orthonormal(Array.from({ length: width }, noise), noise);
  for (let round = 0; round < (width < size ? ROUNDS : 0); round++) {
    basis = orthonormal(rowsOf(await operator.apply(basis)), noise);
  }
  const small = rowsOf(await multiply(await operator.apply(basis), basis)).map((row) => [...row]);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(small, { assumeSymmetric: true });
  const vectors = rowsOf(await multiply(matrixOf(eigenvectorMatrix.transpose().to2DArray()), transposed(basis)));
  return realEigenvalues
    .map((value, index) => ({ value, vector: itemAt(vectors, index) }))
    .filter(({ value }) => value > NEGLIGIBLE * Math.max(...realEigenvalues))
    .sort((a, b) => b.value - a.value)
    .slice(0, count);
}

/** Gram and Schmidt's. A row of which the others leave nothing is replaced by noise. */
function orthonormal(rows: readonly Vector[], noise: () => Vector): Matrix {
  const done: Vector[] = [];
  const restOf = (row: Vector): Vector => {
    const before = dot(row, row);
    for (const other of done) addTo(row, other, -dot(row, other));
    const after = dot(row, row);
    if (!(after > 1e-26 * before)) return restOf(noise());
    // Where most of a row cancels, so do most of its digits, and a second pass restores the right angles.
    return after < 1e-8 * before ? restOf(row) : row.map((value) => value / Math.sqrt(after));
  };
  for (const row of rows) done.push(restOf(row));
  return matrixOf(done);
}
