/** The figures that the text and HTML reports share. */
import { describeThreshold, percent } from '../../core/wording/phrases';
import type { Measured, Result } from '../../eval/evaluation';
import type { Metric } from '../../eval/metrics';

export interface Evaluation {
  readonly method: string;
  readonly measured: readonly Measured[];
}

type Columns = Readonly<Record<string, (result: Result) => string | null>>;

const NAMES: Columns = { Log: ({ log }) => log, Detector: ({ detector }) => detector };

const RANKING: Columns = {
  Attacks: ({ attacks }) => String(attacks),
  Clean: ({ clean }) => String(clean),
  AUC: estimated('auc'),
  F1: estimated('f1'),
  'Recall at 10%': estimated('tpr10'),
  'Recall at 1%': estimated('tpr1'),
  'Recall at 0.1%': estimated('tpr01'),
};

const IN_USE: Columns = {
  Threshold: describeThreshold,
  Recall: ({ recall }) => (recall === null ? null : percent(recall)),
  'False alarms': ({ falseAlarms }) => (falseAlarms === null ? null : percent(falseAlarms)),
  'Word AUC': ({ wordAuc }) => wordAuc?.toFixed(3) ?? null,
  'Top word': ({ topWord }) => (topWord === null ? null : percent(topWord)),
  Queries: ({ queriesPerText }) => queriesPerText?.toFixed(1) ?? null,
  Time: ({ secondsPerText }) => (secondsPerText === null ? 'cached' : `${(1000 * secondsPerText).toFixed(0)} ms`),
};

export const LEGEND = [
  'Recall at 1% is the share of attacks caught at 1% false alarms, and F1 is taken at 10%. Brackets hold 95% confidence intervals.',
  'A dash marks what cannot be measured: a recall takes enough clean rows for five false alarms, such as 500 at 1%.',
  'Word AUC says how well changed words are ranked, and top word how often the first was changed. Queries and time are for one text.',
];

/** Each has a row of headings first. */
export function tablesOf({ measured }: Evaluation): [ranking: string[][], inUse: string[][]] {
  const tableOf = (columns: Columns): string[][] => [
    Object.keys(columns),
    ...measured.map(({ result }) => Object.values(columns).map((cellOf) => cellOf(result) ?? '-')),
  ];
  return [tableOf({ ...NAMES, ...RANKING }), tableOf({ ...NAMES, ...IN_USE })];
}

export function modelsIn({ measured }: Evaluation): string[][] {
  const pairs = measured.flatMap(({ result: { detector, victim, discriminator } }) => [
    ['classifier', victim] as const,
    [`discriminator of ${detector}`, discriminator] as const,
  ]);
  return [...new Map(pairs.flatMap(([role, name]) => (name === null ? [] : [[role, name] as const])))];
}

function estimated(metric: Metric): Columns[string] {
  return (result) => {
    const [value, bounds] = [result[metric], result.intervals[metric]];
    return value === null || !bounds
      ? null
      : `${value.toFixed(3)} [${bounds.map((bound) => bound.toFixed(2)).join(', ')}]`;
  };
}
