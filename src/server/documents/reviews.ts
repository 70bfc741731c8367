import type { Passage } from '../../core/passage';
import type { Review, Verdict } from '../../core/review';
import { isRecord } from '../../protocol';
import { anchorOf, placeKey } from '../../store/reviews';
import type { Verdicts } from '../../store/verdicts';
import { dataFileOf } from '../paths';

export interface DocumentReviews {
  readonly held: ReadonlyMap<Passage, Review | undefined>;
  /** The passages that stand where one was judged that has since changed. */
  readonly lapsed: readonly { readonly passage: Passage; readonly verdict: Verdict }[];
}

export function reviewsOf(uri: string, passages: readonly Passage[], verdicts: Verdicts): DocumentReviews {
  const reviews = verdicts.reviewsIn(dataFileOf(uri));
  const anchored = reviews.isEmpty ? [] : passages.map((passage) => [passage, anchorOf(passage)] as const);
  const held = new Map(anchored.map(([passage, anchor]) => [passage, reviews.of(anchor)]));
  const records = reviews.lapsed();
  const lapsed = (isRecord(uri) ? [] : anchored).flatMap(([passage, anchor]) => {
    const verdict = records.get(placeKey(anchor))?.verdict;
    return verdict ? { passage, verdict } : [];
  });
  return { held, lapsed };
}
