/** Why a text came out as it did, in plain words. Hovers, the panel and reports all give this. */
import type { Assessment } from '../finding';
import { describeReview, type Review } from '../review';
import type { Criterion } from '../scoring/criterion';
import type { Evidence, Restored, Shortcut } from '../scoring/detector';
import { type Prediction, probabilityOf } from '../scoring/prediction';
import type { Rule } from '../signal';
import { type Edit, type Span, textOf } from '../span';
import { capitalised, describeAnswer, describeScore, excerpt, listed, percent } from './phrases';

const MOST_NAMED = 3;

const STOPPED_SINCE: Readonly<Record<Shortcut, string>> = {
  'sure-victim': 'the classifier is very sure',
  'plain-words': 'no word looks replaced',
};

export function reasonFor({ status, signals, evidence, contradicted }: Assessment): string {
  const sentences = [
    ...signals.map(({ message }) => message),
    status === 'flagged' && contradicted !== undefined && `The label says ${contradicted}.`,
    describeShortcut(evidence),
  ];
  return [...new Set(sentences.filter(Boolean))].join(' ') || 'There is too little sign of an attack.';
}

/** The one line that a list has for a signal. */
export function headlineOf(
  { title, isByScore }: Rule,
  brief: string,
  scored: Criterion & Pick<Assessment, 'score'>,
  review: Review | undefined,
): string {
  const score = isByScore ? ` (${describeScore(scored)})` : '';
  // A signal that is shown is not among those that were judged fine.
  const judged = describeReview(review?.verdict === 'fine' ? { correction: review.correction } : review);
  return `${title}: ${brief.replace(/\.$/, '')}${score}.${judged === undefined ? '' : ` ${capitalised(judged)}.`}`;
}

/** For a reader who does not run the command, and has no use for its options. */
export function withoutAdvice(reason: string): string {
  return reason.replace(/\. (See|Give|Use|Name|Choose with) .*" option.*/s, '');
}

export function describeShortcut({ shortcut }: Evidence): string | undefined {
  return shortcut && `The fast check stopped early, since ${STOPPED_SINCE[shortcut]}, so the score is an estimate.`;
}

export function named(text: string, words: readonly Span[]): string {
  const first = words.slice(0, MOST_NAMED).map((word) => `“${excerpt(textOf(text, word), 40)}”`);
  return listed(words.length > first.length ? [...first, 'others'] : first);
}

export function describeShift(before: Prediction, after: Prediction): string {
  return `${describeAnswer(before)} ${describeChange(before, after)}`;
}

export function describeChange(before: Prediction, after: Prediction): string {
  return after.label === before.label
    ? `becomes ${percent(probabilityOf(after, before.label))}`
    : `flips to ${describeAnswer(after)}`;
}

/** Such as “thin” for “lean”. */
export function describeRestored(text: string, words: readonly (Edit & Partial<Restored>)[]): string {
  const first = words
    .toSorted((a, b) => (b.gain ?? 0) - (a.gain ?? 0))
    .slice(0, MOST_NAMED)
    .map((word) => `“${word.replacement}” for “${excerpt(textOf(text, word), 40)}”`);
  return listed(words.length > first.length ? [...first, 'others'] : first);
}
