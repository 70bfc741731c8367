import { itemAt } from '../../core/failure';
import { successorsOf } from '../../store/lineage';
import type { Reviews } from '../../store/reviews';
import type { Recorded, Records } from '../../store/verdict-file';
import type { Verdicts } from '../../store/verdicts';
import { dataFileOf } from '../paths';
import { findingsIn, findingsWith, type IndexedFinding } from './indexed-finding';
import type { ScanLog } from './scan-log';

/** With more keys changed than this, one pass over the log is quicker than a search for each. */
const MOST_SOUGHT = 50;

/** How far a log's findings have been given their reviews. */
interface Reviewed {
  records: Records;
  readonly reviews: Reviews;
  /** By the line of a lapsed verdict, the row that it was given on, as that is numbered now. */
  readonly successors: Map<string, number | undefined>;
  findings: number;
  lapsed?: readonly Recorded[];
}

/** Gives the findings of logs their reviews, and does that again only when the verdicts have changed. */
export class LogReviews {
  private readonly reviewed = new WeakMap<ScanLog, Reviewed>();

  constructor(
    private readonly verdicts: Verdicts,
    private readonly onChange: () => void,
  ) {}

  /** Gives the file's verdicts that have lapsed. */
  update(log: ScanLog): readonly Recorded[] {
    const file = dataFileOf(log.scanned.uri);
    const records = this.verdicts.recordsFor(file);
    const state: Reviewed = this.reviewed.get(log) ?? {
      records,
      reviews: this.verdicts.reviewsIn(file),
      successors: new Map(),
      findings: 0,
    };
    if (!this.reviewed.has(log) || state.records !== records) this.onChange();
    this.reviewed.set(log, state);
    const review = (finding: IndexedFinding): void => {
      // An anchor is slow to make, and few texts have a verdict.
      const given =
        (records.has(finding.key) || records.has(finding.partKey ?? '')) && state.reviews.of(finding.anchor);
      if (given) log.index.reviews.set(finding.position, given);
      else log.index.reviews.delete(finding.position);
    };
    if (state.records !== records) {
      const changed = state.reviews.follow(records);
      if (changed.size > MOST_SOUGHT) state.findings = 0;
      else for (const key of changed) findingsWith(log, key).forEach(review);
      [state.records, state.lapsed] = [records, undefined];
      log.index.lapsed.clear();
    }
    const isBlank = records.size === 0 && log.index.reviews.size === 0;
    for (const finding of findingsIn(isBlank ? [] : [log], state.findings)) review(finding);
    state.findings = log.index.length;
    if (state.lapsed === undefined && log.scanned.ending === 'whole') {
      markSuccessors((state.lapsed = state.reviews.lapsed()), log, state.successors);
    }
    return state.lapsed ?? [];
  }
}

function markSuccessors(
  lapsed: readonly Recorded[],
  { index, examples }: ScanLog,
  known: Reviewed['successors'],
): void {
  const isTaken = (row: number): boolean => index.positionsIn(row).some((position) => index.reviews.has(position));
  const unknown = lapsed.filter(({ line }) => !known.has(line));
  const found = unknown.length > 0 ? successorsOf(unknown, examples.all, isTaken) : undefined;
  for (const record of unknown) known.set(record.line, found?.get(record));
  for (const record of lapsed) {
    const row = known.get(record.line);
    if (row !== undefined && !isTaken(row)) index.lapsed.set(itemAt(index.positionsIn(row), 0), record);
  }
}
