/** One finding of a log, as far as memory knows it, and what it comes to under a threshold. */
import { filter } from 'd3-array';
import type { Finding } from '../../core/finding';
import type { Anchor, Review } from '../../core/review';
import { isError, type Rule } from '../../core/signal';
import { countIn, noTotals, type Totals } from '../../core/totals';
import { STOPPED_TOO_EARLY } from '../../core/wording/reasons';
import type { Kind } from './finding-index';
import type { ScanLog } from './scan-log';
import type { EitherSide } from './stored-finding';

/** A view of the log's index, which is made when it is needed. Compare two with `isSame`. */
export class IndexedFinding {
  readonly rules: Kind['rules'];
  readonly cause: Kind['cause'];
  readonly passages: number;
  readonly label: Kind['label'];
  readonly score: number;

  constructor(
    readonly log: ScanLog,
    readonly position: number,
  ) {
    ({ rules: this.rules, cause: this.cause, passages: this.passages, label: this.label } = log.index.kindAt(position));
    this.score = log.index.scores.at(position);
  }

  /** The lowest threshold that it is checked for. */
  get ceiling(): number {
    return this.log.index.ceilings.at(this.position);
  }

  /** Empty if it has no text. */
  get key(): string {
    return this.log.index.keys.at(this.position);
  }

  get anchor(): Anchor {
    const [{ key, position }, { index }] = [this, this.log];
    const { label, labelNumber, field } = index.kindAt(position);
    return { key, label, labelNumber, field, row: index.rowAt(position), id: index.idAt(position) };
  }

  get review(): Review | undefined {
    return this.log.index.reviews.get(this.position);
  }

  get lapsed(): Review | undefined {
    return this.log.index.lapsed.get(this.position);
  }

  isSame(other: IndexedFinding): boolean {
    return other.log === this.log && other.position === this.position;
  }
}

/** In the order of the files. */
export function* findingsIn(logs: readonly ScanLog[], from = 0): Generator<IndexedFinding, void> {
  for (const log of logs) {
    for (let position = from; position < log.index.length; position++) yield new IndexedFinding(log, position);
  }
}

/** Those with the same text. */
export function findingsWith(log: ScanLog, key: string): IndexedFinding[] {
  return filter(findingsIn([log]), (finding) => finding.key === key);
}

export function findingsInRow(log: ScanLog, row = 0): IndexedFinding[] {
  return log.index.positionsIn(row).map((position) => new IndexedFinding(log, position));
}

/** @param threshold in place of the one in force. */
export function sideOf(
  { score, ceiling, log }: IndexedFinding,
  threshold = thresholdOf(log),
): keyof EitherSide<unknown> {
  return score > threshold && ceiling <= threshold ? 'above' : 'within';
}

function thresholdOf({ scanned }: ScanLog): number {
  return scanned.method?.criterion.threshold ?? Infinity;
}

/** Why it is unchecked, if it is. What a rule flags without a score stays flagged. */
export function causeAt(
  { cause, ceiling, rules, log }: IndexedFinding,
  threshold = thresholdOf(log),
): string | undefined {
  return cause ?? (ceiling > threshold && !isError(rules.within[0]) ? STOPPED_TOO_EARLY : undefined);
}

export function rulesOf(finding: IndexedFinding, threshold?: number): readonly Rule[] {
  return causeAt(finding, threshold) === undefined ? finding.rules[sideOf(finding, threshold)] : [];
}

export function statusOf(finding: IndexedFinding, threshold?: number): Finding['status'] {
  if (causeAt(finding, threshold) !== undefined) return 'unchecked';
  return isError(rulesOf(finding, threshold)[0]) ? 'flagged' : 'clear';
}

export function totalsOf(findings: Iterable<IndexedFinding>, threshold?: number): Totals {
  const totals = noTotals();
  for (const finding of findings) {
    countIn(
      totals,
      statusOf(finding, threshold),
      rulesOf(finding, threshold)[0],
      finding.review?.verdict,
      finding.passages,
    );
  }
  return totals;
}

/** It names the file, the place and the text, so that the finding is found again after rows have moved. */
export function idOf({ log, position, key }: IndexedFinding): string {
  return `${log.name}:${position}:${key}`;
}
