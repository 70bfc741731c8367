import type { Scheme } from '../../checks/dataset/labels/scheme';
import type { Votes } from '../../checks/dataset/labels/votes';
import type { Consensus } from '../../core/passage';
import { rowKeyOf } from './audit';

/** By `rowKeyOf`. Where few rows are votes, only those have one. */
export function consensusByRow(votes: Votes, scheme: Scheme): Map<string, Consensus> {
  const byRow = new Map<string, Consensus>();
  for (const { number, rows, votes: cast, consensus } of votes.items) {
    if (!votes.areUsual && rows.length === 1 && cast.length < 2) continue;
    const shared = {
      item: number,
      label: consensus?.label ?? null,
      confidence: consensus?.confidence ?? 0,
      votes: cast.length,
    };
    const overruled = { ...shared, outvoted: true as const };
    for (const { origin, writtenLabel } of rows) {
      const own = scheme.kind === 'answers' ? writtenLabel?.trim() : scheme.spell(scheme.classesIn(writtenLabel));
      const stands = !consensus || own === consensus.label || rows.length === 1;
      byRow.set(rowKeyOf(origin), stands ? shared : overruled);
    }
  }
  return byRow;
}
