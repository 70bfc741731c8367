/** The rows of logs, each with the decision that an export would come to. Every view counts and lists these. */
import { range } from 'd3-array';
import type { Decision } from '../../core/decision';
import { itemAt } from '../../core/failure';
import type { Review } from '../../core/review';
import type { Rule, Suggestion } from '../../core/signal';
import { countIn, noTotals, type Totals } from '../../core/totals';
import { decide, type PartState } from '../../scan/decide';
import type { Recorded } from '../../store/verdict-file';
import { IndexedFinding, isOrdinary, rulesOf, sideOf } from './indexed-finding';
import { ScanLog } from './scan-log';

export interface IndexedRow {
  readonly parts: readonly IndexedFinding[];
  /** The part that stands for it. */
  readonly lead: IndexedFinding;
  readonly decision: Decision;
}

/**
 * In the order of the files.
 * @param threshold in place of the one in force.
 */
export function* rowsIn(logs: readonly ScanLog[], threshold?: number): Generator<IndexedRow, void> {
  for (const log of logs) {
    for (let position = 0; position < log.index.length;) {
      const row = rowOf({ log, position }, threshold);
      position += row.parts.length;
      yield row;
    }
  }
}

/** The row that has a part. */
export function rowOf({ log, position }: Pick<IndexedFinding, 'log' | 'position'>, threshold?: number): IndexedRow {
  const { index } = log;
  const [start, end] = [index.starts.at(position), index.endOf(position)];
  const parts =
    end - start === 1 ? [new IndexedFinding(log, start)] : range(start, end).map((own) => new IndexedFinding(log, own));
  const decision = decisionOn(parts, threshold);
  return { parts, lead: itemAt(parts, decision.lead), decision };
}

export function hasPart({ parts }: IndexedRow, { log, position }: IndexedFinding): boolean {
  const first = itemAt(parts, 0);
  return first.log === log && first.position === log.index.starts.at(position);
}

/** The verdict that it had before its text or label changed. */
export function lapsedOn({ lead: { log, position } }: IndexedRow): Recorded | undefined {
  return log.index.lapsed.get(log.index.starts.at(position));
}

/** Of the gravest signal that has one, or of one rule's. */
export function suggestionFor({ parts }: IndexedRow, rule?: string, threshold?: number): Suggestion | undefined {
  const telling = parts.filter((part) => rulesOf(part, threshold).some(({ isAboutLabel }) => isAboutLabel));
  const all = ScanLog.storedOf(telling).flatMap(({ signals }, index) =>
    Object.entries(signals?.[sideOf(itemAt(telling, index), threshold)].suggestions ?? {}),
  );
  return all.find(([id]) => id === (rule ?? id))?.[1];
}

export function totalsOf(rows: Iterable<IndexedRow>): Totals {
  const totals = noTotals();
  for (const { decision, lead, parts } of rows) {
    countIn(totals, decision, lead.kind.rows);
    if (parts.every(isOrdinary)) totals.byScore.ordinary++;
  }
  return totals;
}

/** Most rows have one part, and millions of those share a few lists of rules. One with a review keeps its decision with that. */
const decisions = new WeakMap<readonly Rule[] | Review, Decision & { readonly of: readonly Rule[] }>();

function decisionOn(parts: readonly IndexedFinding[], threshold: number | undefined): Decision {
  const first = itemAt(parts, 0);
  if (parts.length > 1) return decide(parts.map((part) => stateOf(part, threshold)));
  const rules = rulesOf(first, threshold);
  const key = first.review ?? rules;
  let known = decisions.get(key);
  if (known?.of !== rules) decisions.set(key, (known = { ...decide([stateOf(first, threshold)]), of: rules }));
  return known;
}

function stateOf(part: IndexedFinding, threshold: number | undefined): PartState {
  const { kind, score, review } = part;
  const isUnchecked = kind.cause !== undefined;
  return {
    rules: rulesOf(part, threshold),
    redundantBy: kind.redundantBy,
    isUnchecked,
    isShared: kind.isShared ?? false,
    isWithdrawn: kind.standing === 'withdrawn',
    label: kind.label,
    score: isUnchecked ? -Infinity : score,
    review,
  };
}
