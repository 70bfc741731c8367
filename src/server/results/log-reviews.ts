import { itemAt } from '../../core/failure';
import { successorsOf } from '../../store/lineage';
import type { Reviews } from '../../store/reviews';
import type { Recorded, Records } from '../../store/verdict-file';
import type { Verdicts } from '../../store/verdicts';
import { dataFileOf } from '../paths';
import { findingsIn } from './indexed-finding';
import type { ScanLog } from './scan-log';

/** How far a log's findings have been given their reviews. */
interface Reviewed {
  readonly records: Records;
  readonly reviews: Reviews;
  /** By the line of a lapsed verdict, the row that it was given on, as that is numbered now. It outlasts a change of verdicts. */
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
    let state = this.reviewed.get(log);
    if (state?.records !== records) {
      const successors = state?.successors ?? new Map<string, number | undefined>();
      this.reviewed.set(log, (state = { records, reviews: this.verdicts.reviewsIn(file), successors, findings: 0 }));
      for (const given of [log.index.reviews, log.index.lapsed]) given.clear();
      this.onChange();
    }
    for (const finding of findingsIn(state.reviews.isEmpty ? [] : [log], state.findings)) {
      // An anchor is slow to make, and few texts have a verdict.
      const review =
        (records.has(finding.key) || records.has(finding.partKey ?? '')) && state.reviews.of(finding.anchor);
      if (review) log.index.reviews.set(finding.position, review);
    }
    state.findings = log.index.length;
    if (state.lapsed === undefined && log.scanned.ending === 'whole') {
      markSuccessors((state.lapsed = state.reviews.lapsed()), log, state.successors);
    }
    return state.lapsed ?? [];
  }
}

function markSuccessors(lapsed: readonly Recorded[], { index }: ScanLog, known: Reviewed['successors']): void {
  const isTaken = (row: number): boolean => index.positionsIn(row).some((position) => index.reviews.has(position));
  const unknown = lapsed.filter(({ line }) => !known.has(line));
  const found = successorsOf(unknown, index.examples, isTaken);
  for (const record of unknown) known.set(record.line, found.get(record));
  for (const record of lapsed) {
    const row = known.get(record.line);
    if (row !== undefined && !isTaken(row)) index.lapsed.set(itemAt(index.positionsIn(row), 0), record);
  }
}
