import { bisector } from 'd3-array';
import { itemAt } from '../../core/failure';
import type { PatternSignals } from '../services';
import { type IndexedFinding, ScanLog } from './scan-log';

const byRow = bisector(({ row }: IndexedFinding) => row ?? Infinity);

/** Undefined unless the log is of an audit. */
export function patternSignalsIn(log: ScanLog | undefined): PatternSignals | undefined {
  if (!log?.scanned.audit) return undefined;
  const reason = log.scanned.needsScan ?? 'the audit has not reached it';
  return ({ key, row, field }) => {
    const [start, end] = [byRow.left(log.findings, row ?? 0), byRow.right(log.findings, row ?? 0)];
    const finding = log.findings.slice(start, end).find((other) => other.key === key && other.field === field);
    if (!finding) return { reason };
    if (finding.cause === undefined && finding.rules.within.length === 0) return [];
    const stored = itemAt(ScanLog.storedOf([finding]), 0);
    return stored.reason === undefined ? (stored.fromPatterns ?? []) : { reason: stored.reason };
  };
}
