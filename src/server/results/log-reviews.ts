import { placeKey, reviewFrom, Reviews } from '../../store/reviews';
import type { Records } from '../../store/verdict-file';
import { Verdicts } from '../../store/verdicts';
import { dataFileOf } from '../paths';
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
      this.onChange();
    }
    for (const finding of log.findings.slice(state.findings)) {
      finding.review = state.reviews.of(finding);
      finding.lapsed = undefined;
    }
    state.findings = log.findings.length;
    if (state.lapsed === undefined && log.scanned.ending === 'whole') {
      const lapsed = state.reviews.lapsed();
      for (const finding of lapsed.size > 0 ? log.findings : []) {
        const record = lapsed.get(placeKey(finding));
        finding.lapsed = record && reviewFrom([record]);
      }
      state.lapsed = lapsed.size;
    }
    return state.lapsed ?? 0;
  }
}
