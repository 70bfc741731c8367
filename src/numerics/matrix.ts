import { itemAt } from '../core/failure';

export type Vector = Float64Array;

/** Row-major. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly values: Float64Array;
}

/** Each row of `a` times each row of `b`. Large products are left to something faster than JavaScript. */
export type Multiply = (a: Matrix, b: Matrix) => Promise<Matrix>;

export function matrixOf(rows: readonly ArrayLike<number>[]): Matrix {
  const columns = itemAt(rows, 0).length;
  const values = new Float64Array(rows.length * columns);
  for (const [index, row] of rows.entries()) values.set(row, index * columns);
  return { rows: rows.length, columns, values };
}

/** They are views, so a change to one changes the matrix. */
export function rowsOf({ rows, columns, values }: Matrix): Vector[] {
  return Array.from({ length: rows }, (_, row) => values.subarray(row * columns, (row + 1) * columns));
}

export function transposed({ rows, columns, values }: Matrix): Matrix {
  const turned = new Float64Array(values.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) turned[column * rows + row] = values[row * columns + column] ?? 0;
  }
  return { rows: columns, columns: rows, values: turned };
}

export function dot(a: Vector, b: Vector, length = a.length): number {
  let sum = 0;
  for (let index = 0; index < length; index++) sum += (a[index] ?? 0) * (b[index] ?? 0);
  return sum;
}

/** In place. */
export function addTo(target: Vector, other: Vector, times: number): Vector {
  for (let index = 0; index < target.length; index++) {
    target[index] = (target[index] ?? 0) + times * (other[index] ?? 0);
  }
  return target;
}

export function meanOf(points: readonly Vector[]): Vector {
  return points.reduce(
    (mean, point) => addTo(mean, point, 1 / points.length),
    new Float64Array(itemAt(points, 0).length),
  );
}

export function less(a: Vector, b: Vector): Vector {
  return addTo(a.slice(), b, -1);
}
