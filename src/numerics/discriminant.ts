/**
 * Linear discriminant analysis in folds. Unlike a logistic regression it needs only sums, so one pass fits every
 * fold.
 */
import { range, sum } from 'd3-array';
import { CholeskyDecomposition } from 'ml-matrix';
import { declared, itemAt } from '../core/failure';
import { addTo, dot, less, type Vector } from './matrix';

export interface Example {
  readonly point: Vector;
  readonly trueClass: number;
  readonly fold: number;
}

/** One class's logit is the product of a point with the weights, plus the bias. */
export interface ClassWeights {
  readonly weights: Vector;
  readonly bias: number;
}

/** Of the covariance, this share is replaced by its mean variance. The fewer the examples, the more. */
const shrinkageFor = (examples: number, dimensions: number): number => Math.min(0.95, 0.15 + dimensions / examples);

/** Of the examples of one class. */
interface Sum {
  readonly total: Vector;
  count: number;
}

export class Discriminant {
  /** By fold, and then by class. */
  private readonly sums: Sum[][];
  /** By fold, the lower triangle of its examples' scatter about their classes' means. */
  private readonly scatters: Sum[];
  private readonly factors = new Map<number, Vector[]>();
  private readonly means = new Map<number, Vector>();

  constructor(
    folds: number,
    classes: number,
    private readonly dimensions: number,
  ) {
    const empty = (length: number): Sum => ({ total: new Float64Array(length), count: 0 });
    this.sums = Array.from({ length: folds }, () => Array.from({ length: classes }, () => empty(dimensions)));
    this.scatters = Array.from({ length: folds }, () => empty(dimensions ** 2));
  }

  add({ point, trueClass, fold }: Example): void {
    const own = itemAt(itemAt(this.sums, fold), trueClass);
    addTo(own.total, point, 1);
    own.count++;
  }

  /** For a sample of the examples, once all have been added. */
  addToCovariance({ point, trueClass, fold }: Example): void {
    if (!this.means.has(trueClass)) this.means.set(trueClass, this.meanOf(trueClass, -1).total);
    const [residual, scatter] = [less(point, declared(this.means.get(trueClass))), itemAt(this.scatters, fold)];
    const { total } = scatter;
    for (let row = 0; row < this.dimensions; row++) {
      const [start, factor] = [row * this.dimensions, residual[row] ?? 0];
      for (let column = 0; column <= row; column++) {
        total[start + column] = (total[start + column] ?? 0) + factor * (residual[column] ?? 0);
      }
    }
    scatter.count++;
  }

  /**
   * For the examples of a fold, from all the others.
   * @param share of the class, where the examples do not show it.
   */
  weightsOf(trueClass: number, fold: number, share?: number): ClassWeights {
    const { total: mean, count } = this.meanOf(trueClass, fold);
    const weights = solved(this.factorOf(fold), mean);
    return { weights, bias: count > 0 ? Math.log(share ?? count) - dot(weights, mean) / 2 : -1e6 };
  }

  private meanOf(trueClass: number, fold: number): Sum {
    const parts = this.sums.filter((_, other) => other !== fold).map((sums) => itemAt(sums, trueClass));
    const [total, count] = [new Float64Array(this.dimensions), sum(parts, (part) => part.count)];
    for (const part of parts) addTo(total, part.total, 1 / Math.max(1, count));
    return { total, count };
  }

  private factorOf(fold: number): Vector[] {
    const known = this.factors.get(fold);
    if (known) return known;
    const size = this.dimensions;
    const parts = this.scatters.filter((_, other) => other !== fold);
    const count = Math.max(
      1,
      sum(parts, (part) => part.count),
    );
    const lower = parts.reduce<Vector>((all, { total }) => addTo(all, total, 1 / count), new Float64Array(size ** 2));
    const variance = sum(range(size), (index) => lower[index * (size + 1)]) / size + 1e-12;
    const shrinkage = shrinkageFor(count, size);
    const covariance = range(size).map((row) =>
      range(size).map((column) => {
        const value = lower[Math.max(row, column) * size + Math.min(row, column)] ?? 0;
        return (1 - shrinkage) * value + (row === column ? shrinkage * variance : 0);
      }),
    );
    const factor = new CholeskyDecomposition(covariance).lowerTriangularMatrix
      .to2DArray()
      .map((row) => Float64Array.from(row));
    this.factors.set(fold, factor);
    return factor;
  }
}

/** The vector that the covariance with this lower Cholesky factor turns into the given one. */
function solved(factor: readonly Vector[], target: Vector): Vector {
  const result = target.slice();
  for (const [index, row] of factor.entries()) {
    result[index] = ((result[index] ?? 0) - dot(row, result, index)) / (row[index] ?? 1);
  }
  for (let index = factor.length - 1; index >= 0; index--) {
    const row = itemAt(factor, index);
    const value = (result[index] = (result[index] ?? 0) / (row[index] ?? 1));
    addTo(result.subarray(0, index), row, -value);
  }
  return result;
}
