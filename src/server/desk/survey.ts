import { max } from 'd3-array';
import { UNREACHED } from '../../core/finding';
import { isError, type Rule } from '../../core/signal';
import { countIn, countUnchecked, noTotals } from '../../core/totals';
import { type IndexedRow, lapsedOn, rowsIn } from '../results/indexed-row';
import type { ScanLog } from '../results/scan-log';

const MOST_LABELS = 200;

/** One pass over the rows of some logs. It serves every filter, search and grouping until the results or the threshold change. */
export class Survey {
  /** The flagged, and after them whatever else wants a person's eye or has had it. */
  readonly findings: readonly IndexedRow[];
  readonly unchecked: IndexedRow[] = [];
  readonly totals = noTotals();
  readonly labels = new Set<string>();
  /** These two count rows. */
  readonly signals = new Map<Rule, number>();
  readonly reasons = new Map<string, number>();
  /** Of the rows that their score decides. */
  readonly scores: number[] = [];

  /** @param threshold in place of the one in force. */
  constructor(
    readonly logs: readonly ScanLog[],
    readonly threshold: number | undefined,
  ) {
    const [flagged, others]: [IndexedRow[], IndexedRow[]] = [[], []];
    for (const row of rowsIn(logs, threshold)) {
      const { status, rules, review, outgrown } = row.decision;
      this.count(row);
      if (status === 'unchecked') this.unchecked.push(row);
      if (status === 'flagged') flagged.push(row);
      else if (rules.length > 0 || (review ?? outgrown ?? lapsedOn(row))) others.push(row);
    }
    for (const { unreached } of logs.filter((log) => log.unreached > 0)) {
      countUnchecked(this.totals, unreached);
      this.reasons.set(UNREACHED, (this.reasons.get(UNREACHED) ?? 0) + unreached);
    }
    flagged.sort((a, b) => b.lead.score - a.lead.score);
    others.sort((a, b) => b.lead.urgency - a.lead.urgency || b.lead.score - a.lead.score);
    this.findings = flagged.concat(others);
  }

  private count({ parts, lead, decision }: IndexedRow): void {
    const { labels, reasons, signals } = this;
    const { label, rows, cause } = lead.kind;
    countIn(this.totals, decision, rows);
    if (label !== undefined && labels.size < MOST_LABELS) labels.add(label);
    if (cause !== undefined) reasons.set(cause, (reasons.get(cause) ?? 0) + rows);
    const isByScore = parts.every(({ kind }) => kind.cause === undefined && !isError(kind.rules.within[0]));
    if (isByScore) this.scores.push(max(parts, ({ score }) => score) ?? lead.score);
    for (const rule of decision.rules) signals.set(rule, (signals.get(rule) ?? 0) + 1);
  }
}
