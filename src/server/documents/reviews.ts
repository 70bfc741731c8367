import { type Entry, ExampleGatherer, type Passage, passagesIn } from '../../core/passage';
import type { Review, Verdict } from '../../core/review';
import { isRecord } from '../../protocol';
import { ExampleList, type Trace, traceOf } from '../../store/lineage';
import { anchorOf } from '../../store/reviews';
import type { Recorded } from '../../store/verdict-file';
import type { Verdicts } from '../../store/verdicts';
import { dataFileOf } from '../paths';

/** What people have said of the rows of an open document. */
export class DocumentReviews {
  readonly held: ReadonlyMap<Passage, Review | undefined>;
  /** The rows that were judged before they changed. */
  readonly lapsed: readonly { readonly passage: Passage; readonly verdict: Verdict }[];
  private readonly byRow: ReadonlyMap<number | undefined, Recorded>;

  constructor(
    uri: string,
    private readonly entries: readonly Entry[],
    verdicts: Verdicts,
  ) {
    const reviews = verdicts.reviewsIn(dataFileOf(uri));
    const passages = reviews.isEmpty ? [] : passagesIn(entries);
    this.held = new Map(passages.map((passage) => [passage, reviews.of(anchorOf(passage))]));
    const records = isRecord(uri) ? [] : reviews.lapsed();
    this.byRow = records.length > 0 ? this.examples().byRow(records) : new Map();
    this.lapsed = passages.flatMap((passage, index) => {
      const { row } = passage.origin;
      const verdict = this.byRow.get(row)?.verdict;
      return verdict && passages[index - 1]?.origin.row !== row ? { passage, verdict } : [];
    });
  }

  traceOf(row: number | undefined): Trace {
    return { ...traceOf(this.examples(), row), replaces: this.byRow.get(row) };
  }

  private examples(): ExampleList {
    const [examples, gatherer] = [new ExampleList(), new ExampleGatherer<Entry>()];
    for (const entry of this.entries) {
      const parts = passagesIn(gatherer.add(entry, entry) ?? []);
      examples.add(
        parts,
        parts.some((part) => this.held.get(part)),
      );
    }
    return examples;
  }
}
