/** Fits what `detectors/density.ts` scores by. */
import { group, quantile } from 'd3-array';
import { pointOf, toStored } from '../checks/detectors/baselines/density';
import { inWindows } from '../checks/detectors/windows';
import { declared, isFailure, itemAt, Problem } from '../core/failure';
import type { Labelled } from '../core/query';
import type { Learnt } from '../core/scoring/detector';
import { classOfRow, describeStrangeLabel } from '../core/scoring/labels';
import type { TunedLayer, Victim } from '../core/scoring/models';
import type { Prediction } from '../core/scoring/prediction';
import type { Random } from '../core/statistics/random';
import { count, excerpt, plural } from '../core/wording/phrases';
import { fitGaussian, squaredDistance } from '../numerics/gaussian';
import { fitKernelPca, type Kernel } from '../numerics/kernel-pca';
import type { Multiply, Vector } from '../numerics/matrix';
import { fitRobustGaussian } from '../numerics/mcd';
import { inBatches, type Pace } from '../scan/pace';
import { type Recalled, type ResultCache, throughCache } from '../store/result-cache';

export interface DensityPlan {
  readonly kernel: Kernel;
  /** With all of them and the linear kernel, the features are only turned, which changes no distance. That is MLE. */
  readonly components: number;
  readonly isRobust: boolean;
}

export interface Sample {
  readonly features: Vector;
  readonly name: string;
}

const EXAMPLES_PLOTTED = 80;
const FLAGGED_SHARE = 0.01;

/** A row's class is its label's, or the victim's answer if it has none. Of a long text, one window counts. */
export async function samplesOf(
  rows: readonly Labelled[],
  { victim, tunedLayer, cache }: { victim: Victim; tunedLayer: TunedLayer | undefined; cache: ResultCache },
  pace: Pace,
): Promise<Sample[]> {
  const read = (batch: readonly Labelled[]): Promise<Recalled<{ answer: Prediction; features: number[] }>[]> =>
    throughCache(cache, `features of ${victim.name} ${tunedLayer?.digest ?? ''}`, batch, async (unknown) =>
      (
        await inWindows(unknown, (windows) => declared(victim.internals).features(windows, pace.signal, tunedLayer))
      ).map((windows) => {
        if (isFailure(windows)) return windows;
        const { answer, features } = itemAt(windows, 0).result;
        return { answer, features: [...features] };
      }),
    );
  const samples: Sample[] = [];
  for await (const [{ text, label, labelNumber }, { result }] of inBatches(rows, read, pace)) {
    if (isFailure(result)) {
      throw new Problem(`The classifier gave no features for "${excerpt(text, 60)}": ${result.reason}.`);
    }
    const name =
      label === undefined ? result.answer.label : classOfRow({ label, labelNumber }, result.answer, victim.classOrder);
    if (name === undefined) {
      throw new Problem(
        `Cannot fit it: ${describeStrangeLabel(label ?? '', result.answer, victim.classOrder)}. See --label-map.`,
      );
    }
    samples.push({ name, features: Float64Array.from(result.features) });
  }
  return samples;
}

export async function fitDensity(
  samples: readonly Sample[],
  plan: DensityPlan,
  multiply: Multiply,
  random: Random,
): Promise<Learnt & { lines: [string, string][] }> {
  const byClass = group(samples.keys(), (index) => itemAt(samples, index).name);
  const width = itemAt(samples, 0).features.length;
  const wanted = plan.kernel === 'linear' ? Math.min(plan.components, width) : plan.components;
  for (const [name, { length }] of byClass) {
    if (length >= 2 * wanted) continue;
    throw new Problem(
      `The class ${name} has ${plural(length, 'distinct text')}, and ${wanted} components need ${count(2 * wanted)}. Give more rows, or fit rde with fewer --components.`,
    );
  }
  const { projection, projected } = await fitKernelPca(
    samples.map(({ features }) => features),
    plan,
    multiply,
    random,
  );
  const classes = [...byClass].map(([name, indices]) => {
    const points = indices.map((index) => itemAt(projected, index));
    const gaussian = plan.isRobust ? fitRobustGaussian(points, random) : fitGaussian(points);
    return {
      ...gaussian,
      name,
      examples: random.shuffled(points).slice(0, EXAMPLES_PLOTTED).map(pointOf),
      distances: points.map((point) => squaredDistance(gaussian, point)),
    };
  });
  const threshold = Number(
    declared(
      quantile(
        classes.flatMap(({ distances }) => distances),
        1 - FLAGGED_SHARE,
      ),
    ).toPrecision(3),
  );
  return {
    ...toStored({ threshold, projection, classes }),
    lines: [
      ['classes', classes.map(({ name, distances }) => `${name} (${count(distances.length)})`).join(', ')],
      [
        'components',
        `${projection.axes.length}, by the ${plan.kernel} kernel, ${plan.isRobust ? 'with' : 'without'} MCD`,
      ],
    ],
  };
}
