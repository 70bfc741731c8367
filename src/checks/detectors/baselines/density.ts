/**
 * Yoo, Kim, Jang and Kwak, "Detection of Word Adversarial Examples in Text Classification: Benchmark and Baseline via Robust
 * Density Estimation", and their baseline after Lee, Lee, Lee and Shin, "A Simple Unified Framework for Detecting
 * Out-of-Distribution Samples and Adversarial Attacks". The score is the squared Mahalanobis distance from a text's features to
 * the class that the victim gives it. The two differ only in what `fitting/density.ts` fitted.
 *
 * Departures: long text is cut into windows and not truncated, and the default threshold flags 1% of the fitted rows. RDE+ tunes
 * only the last layer, and in a copy, so the class still comes from the real victim, at a second query.
 */
import { setImmediate as nextTick } from 'node:timers/promises';
import { z } from 'zod';
import { type Attempt, declared, isFailure, itemAt } from '../../../core/failure';
import type { Cluster, Detector, DetectorFit, Learnt, Point } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import { describeAnswer } from '../../../core/wording/phrases';
import { type Gaussian, squaredDistance } from '../../../numerics/gaussian';
import { type Projection, projector } from '../../../numerics/kernel-pca';
import type { Vector } from '../../../numerics/matrix';
import { examiningBy, type Observation } from '../observations';

const dataSchema = z.object({
  threshold: z.number(),
  classes: z.array(z.object({ name: z.string(), examples: z.array(z.tuple([z.number(), z.number()])) })),
});

export interface Density {
  readonly threshold: number;
  readonly projection: Projection;
  readonly classes: readonly (Gaussian & Pick<Cluster, 'name' | 'examples'>)[];
}

export function density(name: 'rde' | 'mle', victim: Victim, fitted: DetectorFit): Detector {
  const { threshold, projection, classes } = fromStored(fitted);
  const project = projector(projection);
  const { tunedLayer, digest } = fitted;
  return {
    name,
    defaultThreshold: threshold,
    scale: {
      low: 0,
      high: 2 * threshold,
      meaning: "The score is the squared Mahalanobis distance to the answer's class.",
    },
    settings: digest,
    clusters: classes.map(({ mean, factor, ...cluster }) => ({
      ...cluster,
      centre: pointOf(mean),
      spread: [pointOf(itemAt(factor, 0)), pointOf(itemAt(factor, 1))],
    })),
    examine: examiningBy(async (windows, signal) => {
      const readings = await declared(victim.internals).features(windows, signal, tunedLayer);
      const answers = tunedLayer && (await victim.predict(windows, signal));
      const observe = (index: number): Attempt<Observation> => {
        const reading = itemAt(readings, index);
        if (isFailure(reading)) return reading;
        const before = answers?.[index] ?? reading.answer;
        if (isFailure(before)) return before;
        const gaussian = classes.find((other) => other.name === before.label);
        if (!gaussian) return { reason: `${name} was fitted on no row of the class ${before.label}` };
        const components = project(Float64Array.from(reading.features));
        return {
          before,
          score: squaredDistance(gaussian, components),
          point: pointOf(components),
          queries: answers ? 2 : 1,
          remark: `the classifier says ${describeAnswer(before)}, but its features lie far from those of that class`,
        };
      };
      // Each takes some milliseconds, and the language server has hovers to answer.
      const observations = [];
      for (const index of windows.keys()) observations.push(observe(await nextTick(index)));
      return observations;
    }),
  };
}

export function pointOf(components: Vector): Point {
  return [Number(itemAt(components, 0).toPrecision(5)), Number(itemAt(components, 1).toPrecision(5))];
}

export function toStored({ threshold, projection: { landmarks, axes, origin }, classes }: Density): Learnt {
  return {
    data: { threshold, classes: classes.map(({ name, examples }) => ({ name, examples })) },
    tables: {
      ...(landmarks && { landmarks }),
      axes,
      origin: [origin],
      means: classes.map(({ mean }) => mean),
      factors: classes.flatMap(({ factor }) => factor),
    },
  };
}

function fromStored({ data, tables = {} }: Learnt): Density {
  const { threshold, classes } = dataSchema.parse(data);
  const { landmarks, axes = [], origin = [], means = [], factors = [] } = tables;
  return {
    threshold,
    projection: { landmarks, axes, origin: itemAt(origin, 0) },
    classes: classes.map((cluster, index) => ({
      ...cluster,
      mean: itemAt(means, index),
      factor: factors.slice(index * axes.length, (index + 1) * axes.length),
    })),
  };
}
