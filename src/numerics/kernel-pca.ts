/** Schölkopf, Smola and Müller, "Nonlinear Component Analysis as a Kernel Eigenvalue Problem". */
import { sum } from 'd3-array';
import { Problem } from '../core/failure';
import type { Random } from '../core/statistics/random';
import { leadingEigenpairs, type Operator } from './eigen';
import { dot, less, type Matrix, matrixOf, meanOf, type Multiply, rowsOf, transposed, type Vector } from './matrix';

export const KERNELS = ['rbf', 'linear'] as const;

export type Kernel = (typeof KERNELS)[number];

/** From a point to its leading components. Its numbers are all float32, so it is the same when it has been stored. */
export interface Projection {
  /** The points that the RBF kernel compares with. Absent with the linear kernel. */
  readonly landmarks: readonly Vector[] | undefined;
  readonly axes: readonly Vector[];
  readonly origin: Vector;
}

export function projector({ landmarks, axes, origin }: Projection): (point: Vector) => Vector {
  const squares = landmarks?.map((landmark) => dot(landmark, landmark)) ?? [];
  return (point) => {
    const square = dot(point, point);
    const likeness = (landmark: Vector, index: number): number =>
      rbf(square + (squares[index] ?? 0) - 2 * dot(point, landmark), point.length);
    const input = landmarks ? Float64Array.from(landmarks, likeness) : point;
    return less(
      Float64Array.from(axes, (axis) => dot(axis, input)),
      origin,
    );
  };
}

/** Also gives the components of the points themselves. */
export async function fitKernelPca(
  points: readonly Vector[],
  { kernel, components }: { kernel: Kernel; components: number },
  multiply: Multiply,
  random: Random,
): Promise<{ projection: Projection; projected: Vector[] }> {
  const inputs = kernel === 'rbf' ? await likenesses(points, multiply) : matrixOf(points);
  const operator = kernel === 'rbf' ? centred(inputs, multiply) : await scatterOf(points, multiply);
  const pairs = await leadingEigenpairs(operator, components, multiply, random);
  if (pairs.length < 2) throw new Problem('The rows are too much alike to have two components.');
  const axes = pairs.map(({ value, vector }) =>
    vector.map((weight) => Math.fround(kernel === 'rbf' ? weight / Math.sqrt(value) : weight)),
  );
  const unshifted = rowsOf(await multiply(inputs, matrixOf(axes)));
  const origin = meanOf(unshifted).map(Math.fround);
  return {
    projection: { landmarks: kernel === 'rbf' ? points : undefined, axes, origin },
    projected: unshifted.map((point) => less(point, origin)),
  };
}

/** Its gamma is scikit-learn's default. */
function rbf(squaredDistance: number, dimensions: number): number {
  return Math.exp(-squaredDistance / dimensions);
}

async function likenesses(points: readonly Vector[], multiply: Multiply): Promise<Matrix> {
  const matrix = matrixOf(points);
  const products = await multiply(matrix, matrix);
  const squares = Float64Array.from(points, (point) => dot(point, point));
  for (const [index, row] of rowsOf(products).entries()) {
    for (let other = 0; other < row.length; other++) {
      row[other] = rbf((squares[index] ?? 0) + (squares[other] ?? 0) - 2 * (row[other] ?? 0), matrix.columns);
    }
  }
  return products;
}

/** To centre the rows before and after is the same as to centre the matrix. */
function centred(matrix: Matrix, multiply: Multiply): Operator {
  const centre = (rows: Matrix): Matrix =>
    matrixOf(
      rowsOf(rows).map((row) => {
        const mean = sum(row) / row.length;
        return row.map((value) => value - mean);
      }),
    );
  return { size: matrix.rows, apply: async (rows) => centre(transposed(await multiply(matrix, centre(rows)))) };
}

async function scatterOf(points: readonly Vector[], multiply: Multiply): Promise<Operator> {
  const mean = meanOf(points);
  const columns = transposed(matrixOf(points.map((point) => less(point, mean))));
  const scatter = await multiply(columns, columns);
  return { size: scatter.rows, apply: (rows) => multiply(rows, scatter) };
}
