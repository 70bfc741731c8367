/** A person's word on a passage. */
import type { Origin } from './passage';
import { rateInterval } from './statistics/binomial';
import { count, percent, plural } from './wording/phrases';

export const VERDICTS = ['attack', 'mislabelled', 'fine', 'unsure'] as const;

/** One in each folder of data. */
export const VERDICTS_FILE = 'rtd-guard.verdicts';

export type Verdict = (typeof VERDICTS)[number];

/** It may be only a note. */
export interface Review {
  readonly verdict?: Verdict;
  readonly note?: string;
  /** What the sides of a merge said, if they differ. The verdict is `unsure` until it is given again. */
  readonly conflict?: readonly Verdict[];
}

/** What a review holds on to: a hash of the text, and the label. The rest only says where it was given. */
export interface Anchor extends Pick<Origin, 'label' | 'labelNumber' | 'row' | 'field' | 'id'> {
  readonly key: string;
}

export type VerdictCounts = Record<Verdict, number>;

export function noVerdicts(): VerdictCounts {
  return { attack: 0, mislabelled: 0, fine: 0, unsure: 0 };
}

export function totalJudged({ attack, mislabelled, fine, unsure }: VerdictCounts): number {
  return attack + mislabelled + fine + unsure;
}

/** A summary's counts also have the lapsed. */
export function describeVerdicts(verdicts: VerdictCounts): string {
  return Object.entries(verdicts)
    .flatMap(([verdict, given]) => (given > 0 ? `${count(given)} ${verdict}` : []))
    .join(', ');
}

export function isJudgedFine({ review }: { readonly review?: Review }): boolean {
  return review?.verdict === 'fine';
}

/** Of the flagged passages with a clear verdict, how many are attacks. */
export function describePrecision({ attack, mislabelled, fine }: VerdictCounts): string | undefined {
  const judged = attack + mislabelled + fine;
  return judged > 0 ? `${Math.round((100 * attack) / judged)}% (${attack} of ${judged})` : undefined;
}

/** What a spot check says of all the clear passages, at 95% confidence. Undefined if none has a clear verdict. */
export function describeSpotCheck({ attack, mislabelled, fine }: VerdictCounts): string | undefined {
  const judged = attack + mislabelled + fine;
  if (judged === 0) return undefined;
  return `${plural(attack, 'attack')} in ${plural(judged, 'clear row')}, so up to ${percent(rateInterval(attack, judged).high)} of all.`;
}
