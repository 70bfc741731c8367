/** The exact greedy algorithm of Chen and Guestrin, "XGBoost", for two classes and with that library's defaults. */
import { range, sort, sum } from 'd3-array';
import { z } from 'zod';
import { sigmoid } from '../core/scoring/prediction';

/** A leaf is its log-odds. */
export type Tree = number | readonly [feature: number, limit: number, below: Tree, others: Tree];

export const treeSchema: z.ZodType<Tree> = z.lazy(() =>
  z.union([z.number(), z.tuple([z.int(), z.number(), treeSchema, treeSchema])]),
);

export interface Example {
  /** Beyond its end, it is 0. */
  readonly features: readonly number[];
  readonly isPositive: boolean;
}

interface Residual extends Example {
  readonly slope: number;
  readonly curvature: number;
}

const RATE = 0.3;
const PENALTY = 1;
const LEAST_CURVATURE = 1;

export function probabilityBy(trees: readonly Tree[], features: readonly number[]): number {
  const leafOf = (tree: Tree): number =>
    typeof tree === 'number' ? tree : leafOf((features[tree[0]] ?? 0) < tree[1] ? tree[2] : tree[3]);
  return sigmoid(sum(trees, leafOf));
}

export function fitTrees(examples: readonly Example[], { count, depth }: { count: number; depth: number }): Tree[] {
  const trees: Tree[] = [];
  while (trees.length < count) {
    const residuals = examples.map((example) => {
      const probability = probabilityBy(trees, example.features);
      return {
        ...example,
        slope: probability - Number(example.isPositive),
        curvature: probability * (1 - probability),
      };
    });
    trees.push(grow(residuals, depth));
  }
  return trees;
}

function grow(residuals: readonly Residual[], depth: number): Tree {
  const [slope, curvature] = [sum(residuals, (one) => one.slope), sum(residuals, (one) => one.curvature)];
  const worthOf = (slopes: number, curvatures: number): number =>
    curvatures < LEAST_CURVATURE ? -Infinity : slopes ** 2 / (curvatures + PENALTY);
  let best = { worth: slope ** 2 / (curvature + PENALTY) + 1e-6, feature: -1, limit: 0 };
  const width = residuals.reduce((most, { features }) => Math.max(most, features.length), 0);
  for (const feature of range(depth > 0 ? width : 0)) {
    const valueOf = ({ features }: Residual): number => features[feature] ?? 0;
    const below = { slope: 0, curvature: 0, last: Infinity };
    for (const one of sort(residuals, valueOf)) {
      const worth = worthOf(below.slope, below.curvature) + worthOf(slope - below.slope, curvature - below.curvature);
      if (valueOf(one) > below.last && worth > best.worth) {
        best = { worth, feature, limit: (below.last + valueOf(one)) / 2 };
      }
      below.slope += one.slope;
      below.curvature += one.curvature;
      below.last = valueOf(one);
    }
  }
  const { feature, limit } = best;
  if (feature < 0) return (-RATE * slope) / (curvature + PENALTY);
  const branch = (isBelow: boolean): Tree =>
    grow(
      residuals.filter(({ features }) => (features[feature] ?? 0) < limit === isBelow),
      depth - 1,
    );
  return [feature, limit, branch(true), branch(false)];
}
