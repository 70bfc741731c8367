/** A person's word on an example. */
import type { Origin } from './passage';
import { rateInterval } from './statistics/binomial';
import { count, percent, plural } from './wording/phrases';

/** `drop` is for a fault that is real, and is no attack. */
export const VERDICTS = ['attack', 'mislabelled', 'drop', 'fine', 'unsure'] as const;

/** One in each folder of data. */
export const VERDICTS_FILE = 'rtd-guard.verdicts';

export type Verdict = (typeof VERDICTS)[number];

/** Stands among the rules of a verdict that was given in the knowledge that the row was not checked. */
export const UNCHECKED = 'unchecked';

/** It may be only a note. */
export interface Review {
  readonly verdict?: Verdict;
  /** The ids of the rules that the person saw, which are all that the verdict answers. */
  readonly rules?: readonly string[];
  readonly note?: string;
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

/** What a spot check says of all the clear rows, at 95% confidence. Undefined if none has a clear verdict. */
export function describeSpotCheck(verdicts: VerdictCounts): string | undefined {
  const { attack, unsure } = verdicts;
  const judged = totalJudged(verdicts) - unsure;
  if (judged === 0) return undefined;
  return `${plural(attack, 'attack')} in ${plural(judged, 'clear row')}, so up to ${percent(rateInterval(attack, judged).high)} of all.`;
}

export function describeCopies(copies: number): string {
  return `${count(copies)} exact ${copies === 1 ? 'copy' : 'copies'}`;
}
