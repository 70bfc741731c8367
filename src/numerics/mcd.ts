/**
 * Rousseeuw and Van Driessen, "A Fast Algorithm for the Minimum Covariance Determinant Estimator". The size of the support,
 * the corrections and the reweighting are scikit-learn's. It tries 500 starts on subsets, and we a few on all the points.
 */
import chiSquareShare from '@stdlib/stats-base-dists-chisquare-cdf';
import chiSquareQuantile from '@stdlib/stats-base-dists-chisquare-quantile';
import { sort } from 'd3-array';
import { itemAt } from '../core/failure';
import type { Random } from '../core/statistics/random';
import { fitGaussian, type Gaussian, logDeterminant, squaredDistance } from './gaussian';
import type { Vector } from './matrix';

const SEARCH = { starts: 20, firstSteps: 2, finalists: 3, mostSteps: 30 };
const INLIERS = 0.975;

/** A Gaussian of the densest half of the points and of those that agree with it, so outliers do not pull at it. */
export function fitRobustGaussian(points: readonly Vector[], random: Random): Gaussian {
  const dimensions = itemAt(points, 0).length;
  const support = Math.min(points.length, Math.ceil((points.length + dimensions + 1) / 2));
  const concentrated = (gaussian: Gaussian, steps: number): Gaussian => {
    const next = fitGaussian(sort(points, (point) => squaredDistance(gaussian, point)).slice(0, support));
    const hasSettled = logDeterminant(next) > logDeterminant(gaussian) - 1e-9;
    return steps > 1 && !hasSettled ? concentrated(next, steps - 1) : next;
  };
  const starts = Array.from({ length: SEARCH.starts }, () =>
    concentrated(fitGaussian(random.shuffled(points).slice(0, support)), SEARCH.firstSteps),
  );
  const finalists = sort(starts, logDeterminant).slice(0, SEARCH.finalists);
  const best = itemAt(
    sort(
      finalists.map((start) => concentrated(start, SEARCH.mostSteps)),
      logDeterminant,
    ),
    0,
  );
  const reach = chiSquareQuantile(INLIERS, dimensions) * consistency(support / points.length, dimensions);
  return fitGaussian(
    points.filter((point) => squaredDistance(best, point) < reach),
    consistency(INLIERS, dimensions),
  );
}

/** By how much the covariance of the innermost share of a Gaussian falls short of the whole's. */
function consistency(share: number, dimensions: number): number {
  return share / chiSquareShare(chiSquareQuantile(share, dimensions), dimensions + 2);
}
