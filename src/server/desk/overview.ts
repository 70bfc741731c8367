import { falseAlarmsAt } from '../../core/calibration';
import { noCounts } from '../../core/finding';
import { histogramOf } from '../../core/histogram';
import { noVerdicts, type VerdictCounts } from '../../core/review';
import type { Overview, Scores } from '../../protocol';
import { type Entry, type Ledger, statusOf } from '../results/ledger';

const BINS = 60;
const MOST_LABELS = 200;

export function overviewOf(
  ledgers: readonly Ledger[],
  threshold: number | undefined,
): Omit<Overview, 'files' | 'lapsed' | 'spotVerdicts'> {
  const [counts, verdicts] = [noCounts(), noVerdicts()];
  const [labels, causes, scores] = [new Set<string>(), new Map<string, number>(), [] as number[]];
  for (const { entries } of ledgers) {
    for (const entry of entries) {
      const { label, cause, passages, review } = entry;
      const status = statusOf(entry, threshold);
      counts[status] += passages;
      if (status === 'flagged' && review?.verdict) verdicts[review.verdict]++;
      if (label !== undefined && labels.size < MOST_LABELS) labels.add(label);
      if (cause !== undefined) causes.set(cause, (causes.get(cause) ?? 0) + passages);
      else if (!entry.isOdd) scores.push(entry.score);
    }
  }
  return {
    labels: [...labels].sort(),
    columns: [...new Set(ledgers.flatMap(({ columns }) => [...columns]))],
    counts,
    causes: [...causes].sort(([, a], [, b]) => b - a),
    verdicts,
    scores: scoresOf(ledgers, scores, threshold),
  };
}

export function verdictsAmong(entries: readonly Entry[]): VerdictCounts {
  const verdicts = noVerdicts();
  for (const { review } of entries) if (review?.verdict) verdicts[review.verdict]++;
  return verdicts;
}

function scoresOf(
  ledgers: readonly Ledger[],
  scores: readonly number[],
  threshold: number | undefined,
): Scores | undefined {
  const scored = ledgers.map(({ facts }) => facts).filter(({ rule }) => rule);
  const { rule, calibration } = scored[0] ?? {};
  const kinds = new Set(scored.map((facts) => JSON.stringify([facts.rule, facts.identity])));
  if (!rule || kinds.size > 1 || scores.length === 0) return undefined;
  const rate = calibration && falseAlarmsAt(threshold ?? rule.threshold, calibration);
  return {
    ...histogramOf(scores, rule.threshold, BINS),
    rule,
    falseAlarms: rate === undefined ? undefined : rate * scores.length,
  };
}
