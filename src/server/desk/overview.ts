import { basename } from 'node:path';
import { max, some } from 'd3-array';
import { noVerdicts, type VerdictCounts } from '../../core/review';
import { falseAlarmsAt } from '../../core/scoring/calibration';
import { byGravity, isError, type Rule } from '../../core/signal';
import { histogramOf } from '../../core/statistics/histogram';
import { countIn, noTotals } from '../../core/totals';
import { listed } from '../../core/wording/phrases';
import type { Overview, Scores } from '../../protocol';
import { findingsIn } from '../results/indexed-finding';
import { type IndexedRow, rowsIn } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';

const BINS = 60;
const MOST_LABELS = 200;

export function overviewOf(
  logs: readonly ScanLog[],
  threshold: number | undefined,
): Omit<Overview, 'files' | 'lapsed' | 'spotCheck' | 'glances'> {
  const signals = new Map<Rule, number>();
  const [labels, reasons, scores] = [new Set<string>(), new Map<string, number>(), [] as number[]];
  const totals = noTotals();
  for (const { parts, lead, decision } of rowsIn(logs, threshold)) {
    const { label, rows, cause: reason } = lead.kind;
    countIn(totals, decision, rows);
    if (label !== undefined && labels.size < MOST_LABELS) labels.add(label);
    if (reason !== undefined) reasons.set(reason, (reasons.get(reason) ?? 0) + rows);
    const isByScore = parts.every(({ kind }) => kind.cause === undefined && !isError(kind.rules.within[0]));
    if (isByScore) scores.push(max(parts, ({ score }) => score) ?? lead.score);
    for (const rule of decision.rules) signals.set(rule, (signals.get(rule) ?? 0) + 1);
  }
  const hasScores = logs.some(({ scanned }) => scanned.method?.hasScores);
  return {
    ...totals,
    auditRemarks: logs.some(({ scanned }) => scanned.audit)
      ? [...new Set(logs.flatMap(({ scanned }) => scanned.audit?.remarks ?? []))]
      : undefined,
    labels: [...labels].sort(),
    columns: [...new Set(logs.flatMap(({ columns }) => [...columns]))],
    signals: [...signals].sort(([a], [b]) => byGravity(a, b)),
    reasons: [...reasons].sort(([, a], [, b]) => b - a),
    scores: hasScores ? scoresOf(logs, scores, threshold) : undefined,
    hasScores,
  };
}

/** @param all every log, since only the first of a dataset has its glance. */
export function glancesAt(logs: readonly ScanLog[], all: readonly ScanLog[], withTables: boolean): Overview['glances'] {
  const datasets = new Set(logs.map(({ scanned }) => JSON.stringify(scanned.audit?.dataset)));
  return all.flatMap(({ scanned: { audit } }) => {
    if (!audit?.glance || !datasets.has(JSON.stringify(audit.dataset))) return [];
    const name = listed(audit.dataset.paths.map((path) => basename(path)));
    return withTables
      ? { name, ...audit.glance }
      : { name, classes: [], votes: undefined, remarks: audit.glance.remarks };
  });
}

export function verdictsAmong(rows: readonly IndexedRow[]): VerdictCounts {
  const verdicts = noVerdicts();
  for (const { decision } of rows) if (decision.review?.verdict) verdicts[decision.review.verdict]++;
  return verdicts;
}

function scoresOf(
  logs: readonly ScanLog[],
  scores: readonly number[],
  threshold: number | undefined,
): Scores | undefined {
  const scored = logs
    .filter((log) => some(findingsIn([log]), ({ kind }) => kind.cause === undefined))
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
