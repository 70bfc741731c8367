import { basename } from 'node:path';
import { group, some } from 'd3-array';
import { noVerdicts, type VerdictCounts } from '../../core/review';
import { falseAlarmsAt } from '../../core/scoring/calibration';
import { byGravity } from '../../core/signal';
import { histogramOf } from '../../core/statistics/histogram';
import { listed } from '../../core/wording/phrases';
import type { Overview, Scores } from '../../protocol';
import { findingsIn } from '../results/indexed-finding';
import type { IndexedRow } from '../results/indexed-row';
import { datasetKeyOf } from '../results/results';
import type { ScanLog } from '../results/scan-log';
import { standoutsIn } from '../results/standouts';
import { columnsOf } from './groups';
import type { Survey } from './survey';

const BINS = 60;

/** @param all every log, since those of one dataset are compared together. */
export function overviewOf(
  survey: Survey,
  all: readonly ScanLog[],
): Omit<Overview, 'files' | 'folders' | 'lapsed' | 'spotCheck' | 'glances'> {
  const { logs, threshold, totals, labels, signals, reasons, scores } = survey;
  const audited = logs.filter(({ scanned }) => scanned.audit);
  const datasets = group(all, datasetKeyOf);
  const standouts = [...new Set(audited.map(datasetKeyOf))].flatMap((key) =>
    standoutsIn(datasets.get(key) ?? [], threshold),
  );
  const hasScores = logs.some(({ scanned }) => scanned.method?.hasScores);
  return {
    ...totals,
    auditRemarks:
      audited.length > 0
        ? [...new Set([...standouts, ...audited.flatMap(({ scanned }) => scanned.audit?.remarks ?? [])])]
        : undefined,
    labels: [...labels].sort(),
    columns: columnsOf(logs),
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
    ...histogramOf(scores, criterion.threshold, BINS, threshold),
    criterion,
    falseAlarms: rate === undefined ? undefined : rate * scores.length,
  };
}
