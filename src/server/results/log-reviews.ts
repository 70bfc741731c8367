import { declared } from '../../core/failure';
import { placeKey, reviewFrom, Reviews } from '../../store/reviews';
import type { Records } from '../../store/verdict-file';
import { Verdicts } from '../../store/verdicts';
import { dataFileOf } from '../paths';
import { findingsIn } from './indexed-finding';
import { ScanLog } from './scan-log';

/** How far a log's findings have been given their reviews. */
interface Reviewed {
  readonly records: Records;
  readonly reviews: Reviews;
  findings: number;
  lapsed?: number;
}

/** Gives the findings of logs their reviews, and does that again only when the verdicts have changed. */
export class LogReviews {
  private readonly reviewed = new WeakMap<ScanLog, Reviewed>();

  constructor(
    private readonly verdicts: Verdicts,
    private readonly onChange: () => void,
  ) {}

  /** Gives how many of the file's verdicts have lapsed. */
  update(log: ScanLog): number {
    const file = dataFileOf(log.scanned.uri);
    const records = this.verdicts.recordsFor(file);
    let state = this.reviewed.get(log);
    if (state?.records !== records) {
      this.reviewed.set(log, (state = { records, reviews: this.verdicts.reviewsIn(file), findings: 0 }));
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
      const lapsed = state.reviews.lapsed();
      for (const { anchor, position } of findingsIn(lapsed.size > 0 ? [log] : [])) {
        const record = lapsed.get(placeKey(anchor));
        if (record) log.index.lapsed.set(position, declared(reviewFrom([record])));
      }
      state.lapsed = lapsed.size;
    }
    return state.lapsed ?? 0;
  }
}
