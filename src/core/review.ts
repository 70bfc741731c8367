/** A person's word on an example. */
import type { Origin } from './passage';
import type { Rule } from './signal';
import { count, excerpt } from './wording/phrases';

/** `drop` is for a fault that is real, and is no attack. */
export const VERDICTS = ['attack', 'mislabelled', 'drop', 'fine', 'unsure'] as const;

/** One in each folder of data. */
export const VERDICTS_FILE = 'rtd-guard.verdicts';

export type Verdict = (typeof VERDICTS)[number];

/** Stands among the rules of a verdict that was given in the knowledge that the row was not checked. */
export const UNCHECKED = 'unchecked';

/** Stands in the lists for a row that no rule flags, and that a person has taken out. */
export const REJECTED: Rule = {
  id: 'verdict',
  severity: 'error',
  title: 'Rejected by a verdict',
  summary: 'A reviewer took this row out.',
  help: 'No rule flags it. An export quarantines it until the verdict is removed.',
  remedy: "See the reviewer's note.",
};

export function describeRejection(review: Review | undefined): string {
  return `${REJECTED.title}: ${describeReview(review) ?? ''}, so an export quarantines it.`;
}

/** It may be only a note. */
export interface Review {
  readonly verdict?: Verdict;
  /** The ids of the rules that the person saw, which are all that the verdict answers. */
  readonly rules?: readonly string[];
  readonly note?: string;
  /** The label that an export writes in the place of the row's. */
  readonly correction?: string;
  /** The seeds of the spot checks in which it was given. */
  readonly draws?: readonly number[];
  /** That it was given on a row whose label was corrected to this one's, of which this may be the exported copy. */
  readonly isCarried?: true;
  /** What the sides of a merge said, if they differ. The verdict is `unsure` until it is given again. */
  readonly conflict?: readonly Verdict[];
}

/** What a review holds on to: a hash of the example's texts, and the label. The rest says where it was given. */
export interface Anchor extends Pick<Origin, 'label' | 'labelNumber' | 'split' | 'row' | 'field' | 'id'> {
  readonly key: string;
  /** Where the example has several parts: a hash of this one, by which a verdict that was given on it alone is found. */
  readonly partKey?: string;
  /** Whether other examples have that part by design. */
  readonly isShared?: true;
  /** All else in a tool's row that could be taken for its label, by which a verdict of version 1 may know it. */
  readonly mentions?: readonly string[];
}

export type VerdictCounts = Record<Verdict, number>;

export function noVerdicts(): VerdictCounts {
  return { attack: 0, mislabelled: 0, drop: 0, fine: 0, unsure: 0 };
}

export function totalJudged(verdicts: VerdictCounts): number {
  return VERDICTS.reduce((total, verdict) => total + verdicts[verdict], 0);
}

/** A summary's counts also have the lapsed. */
export function describeVerdicts(verdicts: VerdictCounts): string {
  return Object.entries(verdicts)
    .flatMap(([verdict, given]) => (given > 0 ? `${count(given)} ${verdict}` : []))
    .join(', ');
}

/** Of the flagged rows with a clear verdict, how many had a real fault. */
export function describePrecision(verdicts: VerdictCounts): string | undefined {
  const judged = totalJudged(verdicts) - verdicts.unsure;
  const confirmed = verdicts.attack + verdicts.drop;
  return judged > 0 ? `${Math.round((100 * confirmed) / judged)}% (${confirmed} of ${judged})` : undefined;
}

/** Such as `corrected to "billing"`. Undefined if it is only a note. */
export function describeReview({ verdict, correction }: Review = {}): string | undefined {
  const corrected = correction === undefined ? undefined : `corrected to "${excerpt(correction, 60)}"`;
  const isImplied = verdict === undefined || (corrected !== undefined && verdict === 'mislabelled');
  return isImplied ? corrected : [`judged ${verdict}`, corrected ?? []].flat().join(', and ');
}

export function describeCopies(copies: number): string {
  return `${count(copies)} exact ${copies === 1 ? 'copy' : 'copies'}`;
}
