/**
 * Finds the vectors nearest in direction to another, in a time that hardly grows with their number. Each of several
 * trees halves them again and again by a random plane, and only a vector's own leaves are searched (Dasgupta and Freund 2008).
 */
import { range } from 'd3-array';
import { itemAt } from '../core/failure';
import { Random } from '../core/statistics/random';

const TREES = 16;
const LEAF = 64;

export interface Neighbour {
  readonly index: number;
  readonly cosine: number;
}

type Tree = { readonly leaf: readonly number[] } | Fork;

/** Parts the vectors by how much nearer they are to one of them than to another. */
interface Fork {
  readonly poles: readonly [number, number];
  readonly limit: number;
  readonly sides: readonly [Tree, Tree];
}

export class NeighbourIndex {
  private readonly lengths: Float64Array;
  private readonly trees: Tree[] = [];
  private readonly random = new Random('neighbours');

  constructor(private readonly vectors: readonly Int8Array[]) {
    this.lengths = Float64Array.from(vectors, lengthOf);
  }

  /** Builds it, a step at a time. */
  *growth(): Generator<void> {
    const all = range(this.vectors.length);
    if (all.length <= TREES * LEAF) this.trees.push({ leaf: all });
    else while (this.trees.length < TREES) this.trees.push(yield* this.grown(all));
  }

  /** The nearest first. */
  nearestTo(vector: Int8Array, most: number): Neighbour[] {
    const [candidates, length] = [new Set<number>(), lengthOf(vector)];
    for (let tree of this.trees) {
      while ('sides' in tree) tree = tree.sides[this.leanOf(vector, tree.poles) / length < tree.limit ? 0 : 1];
      for (const index of tree.leaf) candidates.add(index);
    }
    return Array.from(candidates, (index) => ({ index, cosine: this.along(vector, index) / length }))
      .sort((a, b) => b.cosine - a.cosine)
      .slice(0, most);
  }

  private *grown(indices: readonly number[]): Generator<void, Tree> {
    if (indices.length <= LEAF) return { leaf: indices };
    yield;
    const poles = [this.random.pick(indices), this.random.pick(indices)] as const;
    const sorted = indices
      .map((index) => ({ index, lean: this.leanOf(itemAt(this.vectors, index), poles) / itemAt(this.lengths, index) }))
      .sort((a, b) => a.lean - b.lean);
    const [middle, order] = [sorted.length >> 1, sorted.map(({ index }) => index)];
    const sides = [yield* this.grown(order.slice(0, middle)), yield* this.grown(order.slice(middle))] as const;
    return { poles, limit: itemAt(sorted, middle).lean, sides };
  }

  private leanOf(vector: Int8Array, [first, second]: Fork['poles']): number {
    return this.along(vector, first) - this.along(vector, second);
  }

  private along(vector: Int8Array, index: number): number {
    return product(vector, itemAt(this.vectors, index)) / itemAt(this.lengths, index);
  }
}

function lengthOf(vector: Int8Array): number {
  return Math.sqrt(product(vector, vector)) || 1;
}

function product(a: Int8Array, b: Int8Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total = (total + Math.imul(a[index] ?? 0, b[index] ?? 0)) | 0;
  return total;
}
