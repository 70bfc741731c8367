import { itemAt } from '../../core/failure';
import type { PatternSignals } from '../services';
import { findingsInRow } from './indexed-finding';
import { ScanLog } from './scan-log';

/** Undefined unless the log is of an audit. */
export function patternSignalsIn(log: ScanLog | undefined): PatternSignals | undefined {
  if (!log?.scanned.audit) return undefined;
  const reason = log.scanned.needsScan ?? 'the audit has not reached it';
  return ({ key, row, field }) => {
    const finding = findingsInRow(log, row).find(({ anchor }) => anchor.key === key && anchor.field === field);
    if (!finding) return { reason };
    if (finding.kind.cause === undefined && finding.kind.rules.within.length === 0) return [];
    const stored = itemAt(ScanLog.storedOf([finding]), 0);
    return stored.reason === undefined || stored.signals ? (stored.fromPatterns ?? []) : { reason: stored.reason };
  };
}
