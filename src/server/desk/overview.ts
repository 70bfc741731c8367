import { some } from 'd3-array';
import { noVerdicts, type VerdictCounts } from '../../core/review';
import { falseAlarmsAt } from '../../core/scoring/calibration';
import { byGravity, isError, type Rule } from '../../core/signal';
import { histogramOf } from '../../core/statistics/histogram';
import type { Overview, Scores } from '../../protocol';
import { causeAt, findingsIn, type IndexedFinding, rulesOf, totalsOf } from '../results/indexed-finding';
import type { ScanLog } from '../results/scan-log';

const BINS = 60;
const MOST_LABELS = 200;

export function overviewOf(
  logs: readonly ScanLog[],
  threshold: number | undefined,
): Omit<Overview, 'files' | 'lapsed' | 'spotVerdicts'> {
  const signals = new Map<Rule, number>();
  const [labels, causes, scores] = [new Set<string>(), new Map<string, number>(), [] as number[]];
  for (const finding of findingsIn(logs)) {
    const [{ label, passages }, cause] = [finding, causeAt(finding, threshold)];
    if (label !== undefined && labels.size < MOST_LABELS) labels.add(label);
    if (cause !== undefined) causes.set(cause, (causes.get(cause) ?? 0) + passages);
    if (finding.cause === undefined && !isError(finding.rules.within[0])) scores.push(finding.score);
    for (const rule of rulesOf(finding, threshold)) signals.set(rule, (signals.get(rule) ?? 0) + 1);
  }
  return {
    ...totalsOf(findingsIn(logs), threshold),
    auditRemarks: logs.some(({ scanned }) => scanned.audit)
      ? logs.flatMap(({ scanned }) => scanned.audit?.remarks ?? [])
      : undefined,
    labels: [...labels].sort(),
    columns: [...new Set(logs.flatMap(({ columns }) => [...columns]))],
    signals: [...signals].sort(([a], [b]) => byGravity(a, b)),
    causes: [...causes].sort(([, a], [, b]) => b - a),
    scores: scoresOf(logs, scores, threshold),
  };
}

export function verdictsAmong(findings: readonly IndexedFinding[]): VerdictCounts {
  const verdicts = noVerdicts();
  for (const { review } of findings) if (review?.verdict) verdicts[review.verdict]++;
  return verdicts;
}

function scoresOf(
  logs: readonly ScanLog[],
  scores: readonly number[],
  threshold: number | undefined,
): Scores | undefined {
  const scored = logs
    .filter((log) => some(findingsIn([log]), ({ cause }) => cause === undefined))
    .map(({ scanned }) => scanned);
  const [criterion, calibration] = [scored[0]?.method?.criterion, scored[0]?.calibration];
  const kinds = new Set(scored.map((scanned) => JSON.stringify([scanned.method?.criterion, scanned.identity])));
  if (!criterion || kinds.size > 1 || scores.length === 0) return undefined;
  const rate = calibration && falseAlarmsAt(threshold ?? criterion.threshold, calibration);
  return {
    ...histogramOf(scores, criterion.threshold, BINS),
    criterion,
    falseAlarms: rate === undefined ? undefined : rate * scores.length,
  };
}
