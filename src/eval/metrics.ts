import { deviation, mean, quantile } from 'd3-array';
import { type Interval, rateInterval } from '../core/statistics/binomial';
import { Random } from '../core/statistics/random';
import { aucOf, f1At, recallAt, type Roc, rocOf, type Scores } from './roc';

const METRICS = ['auc', 'f1', 'tpr10', 'tpr1', 'tpr01'] as const;
export type Metric = (typeof METRICS)[number];
export type ByMetric<T> = Readonly<Record<Metric, T | null>>;

/** Null where there are too few texts to say. */
export interface Metrics extends ByMetric<number> {
  /** At 95%. Over several draws, the mean of their bounds. */
  readonly intervals: ByMetric<readonly [low: number, high: number]>;
  /** Of the mean over several draws. */
  readonly standardErrors: ByMetric<number>;
}

const FALSE_ALARMS: Readonly<Partial<Record<Metric, number>>> = { tpr10: 0.1, tpr1: 0.01, tpr01: 0.001 };

/** With fewer false alarms than this to spend, the threshold is decided by a row or two. */
const FEWEST_ALARMS = 5;

/** @param draws one for each seed. */
export function metricsOf(draws: readonly Scores[]): Metrics {
  const estimates = draws.map(estimate);
  const over = <T>(combine: (all: Estimate[]) => T | undefined): ByMetric<T> =>
    byMetric((metric) => {
      const all = estimates.flatMap((one) => one[metric] ?? []);
      return all.length === draws.length ? combine(all) : undefined;
    });
  return {
    ...over((all) => mean(all, ({ value }) => value)),
    intervals: over((all) => [mean(all, ({ low }) => low) ?? 0, mean(all, ({ high }) => high) ?? 1] as const),
    standardErrors: over((all) =>
      all.length > 1 ? (deviation(all, ({ value }) => value) ?? 0) / Math.sqrt(all.length) : undefined,
    ),
  };
}

interface Estimate extends Interval {
  readonly value: number;
}

/** Both sets are resampled, so a recall's interval includes the doubt about where its threshold lies. */
function estimate(scores: Scores): ByMetric<Estimate> {
  const { attacks, clean } = scores;
  if (attacks.length === 0 || clean.length === 0) return byMetric<Estimate>(() => undefined);
  const random = new Random('bootstrap');
  const resampled = (values: readonly number[]): number[] => values.map(() => random.pick(values));
  const rounds = attacks.length + clean.length > 20_000 ? 200 : 1000;
  const samples = Array.from({ length: rounds }, () =>
    valuesOf(rocOf({ attacks: resampled(attacks), clean: resampled(clean) })),
  );
  const values = valuesOf(rocOf(scores));
  return byMetric((metric) => {
    const [value, rate] = [values[metric] ?? 0, FALSE_ALARMS[metric]];
    if (rate !== undefined && rate * clean.length < FEWEST_ALARMS) return undefined;
    const [low = 0, high = 1] = [0.025, 0.975].map((share) => quantile(samples, share, (sample) => sample[metric]));
    // Resampling sees no doubt in a recall of 0 or 1.
    const exact = rate === undefined ? { low, high } : rateInterval(Math.round(value * attacks.length), attacks.length);
    return { value, low: Math.min(low, exact.low), high: Math.max(high, exact.high) };
  });
}

function valuesOf(roc: Roc): ByMetric<number> {
  return byMetric((metric) => {
    const rate = FALSE_ALARMS[metric];
    if (rate !== undefined) return recallAt(roc, rate);
    return metric === 'auc' ? aucOf(roc) : f1At(roc, 0.1);
  });
}

function byMetric<T>(valueOf: (metric: Metric) => T | undefined): ByMetric<T> {
  return Object.fromEntries(METRICS.map((metric) => [metric, valueOf(metric) ?? null])) as ByMetric<T>;
}
