import assert from 'node:assert/strict';
import { median, sort } from 'd3-array';
import { Random } from '../../src/core/statistics/random';
import { openMultiplier } from '../../src/models/multiply';
import { fitTrees, probabilityBy } from '../../src/numerics/boosted-trees';
import { fitGaussian, squaredDistance } from '../../src/numerics/gaussian';
import { fitKernelPca, KERNELS, projector } from '../../src/numerics/kernel-pca';
import { fitRobustGaussian } from '../../src/numerics/mcd';
import expected from '../fixtures/reference/detectors.json';
import { assertClose } from '../support/assertions';

const points = expected.points.map((point) => Float64Array.from(point));
const distancesBy = (gaussian) => points.map((point) => squaredDistance(gaussian, point));

describe('as scikit-learn does,', () => {
  for (const kernel of KERNELS) {
    it(`kernel PCA projects new points, up to each component's sign: ${kernel}`, async () => {
      const { projection, projected } = await fitKernelPca(
        points.slice(5),
        { kernel, components: 4 },
        await openMultiplier(1),
        new Random(0),
      );
      const [actual, wanted] = [points.slice(0, 5).map(projector(projection)), expected.components[kernel]];
      const signs = wanted[0].map((value, index) => Math.sign(value * actual[0][index]));
      assertClose(
        actual.flatMap((row) => signs.map((sign, index) => sign * row[index])),
        wanted.flat(),
        1e-5,
      );
      assertClose([...projector(projection)(points[5])], [...projected[0]], 1e-9);
    });
  }

  it('a plain Gaussian gives Mahalanobis distances', () => {
    assertClose(distancesBy(fitGaussian(points)), expected.plain, 1e-4);
  });

  it('MCD sees through outliers that a plain Gaussian takes in', () => {
    const distances = distancesBy(fitRobustGaussian(points, new Random(0)));
    const gapFrom = (others) => median(distances, (distance, index) => Math.abs(distance / others[index] - 1))!;
    assert.ok(
      gapFrom(expected.robust) < 0.05 && gapFrom(expected.plain) > 0.1,
      `${gapFrom(expected.robust)} ${gapFrom(expected.plain)}`,
    );
    assert.ok(
      sort(distances.keys(), (index) => -distances[index])
        .slice(0, 20)
        .every((index) => index >= 180),
    );
  });
});

describe('PCA', () => {
  it('leaves out the directions in which nothing varies', async () => {
    const flat = points.map(([a, b, c]) => Float64Array.of(a, b, c, a + b, 1));
    const { projection } = await fitKernelPca(
      flat,
      { kernel: 'linear', components: Infinity },
      await openMultiplier(1),
      new Random(0),
    );
    assert.equal(projection.axes.length, 3);
  });
});

describe('boosted trees', () => {
  it('learn a rule of two features, one of them beyond the end of some rows', () => {
    const random = new Random(0);
    const examples = Array.from({ length: 600 }, () => {
      const features = Array.from({ length: 1 + random.below(3) }, () => random.fraction());
      return { features, isPositive: features[0] > 0.4 !== (features[2] ?? 0) > 0.5 };
    });
    const trees = fitTrees(examples.slice(200), { count: 29, depth: 3 });
    const right = examples
      .slice(0, 200)
      .filter(({ features, isPositive }) => probabilityBy(trees, features) > 0.5 === isPositive);
    assert.ok(right.length > 190, `${right.length}`);
  });
});
