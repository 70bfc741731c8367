/** What checks have to say of a passage. Views and reports render signals, and know no rule by name. */
import type { Origin } from './passage';
import type { Span } from './span';

/** One kind of fault that a check looks for. */
export interface Rule {
  /** Programs rely on it. */
  readonly id: string;
  /** An error flags its passage. A passage with only warnings is clear, but listed. */
  readonly severity: 'error' | 'warning';
  /** A few words. A warning's title is a noun that an "s" makes plural. */
  readonly title: string;
  /** One sentence that quotes no text, so that it can stand in for a message. */
  readonly summary: string;
  /** What it means, and what to do about it. */
  readonly help: string;
  /** What a reader might expect of it in vain. A report says so also where it found nothing. */
  readonly caveat?: string;
  /** What the supplier of such a row is asked to do. */
  readonly remedy: string;
  /** The names of the tasks whose examples have the parts for it. The default is all. */
  readonly tasks?: readonly string[];
  /** Whether another label puts it right. */
  readonly isAboutLabel?: true;
  /** Whether it is raised by a score above the threshold, so that a view shows the score beside it. */
  readonly isByScore?: true;
  /** The same rule as a warning, for where its evidence is too weak to take a row out. */
  readonly milder?: Rule;
  /** Whether it tells a row from its own copies, so that dropping the row for it alone leaves the first of them. */
  readonly isAmongCopies?: true;
  /** Whether it is about a row of a test set, which a verdict on it must leave alone. */
  readonly isAcrossSplits?: true;
  /** Whether each of its marks is one character, which a report gives with its code point. */
  readonly marksCharacters?: true;
  /** For the desk's narrow column of scores. */
  readonly symbol?: string;
}

export interface Signal {
  readonly rule: Rule;
  /** In full sentences. */
  readonly message: string;
  /** A clause that follows the title where there is only one line. The default is the message. */
  readonly brief?: string;
  /** In text order, not empty, and not overlapping. */
  readonly spans: readonly Mark[];
  /** The other rows concerned. */
  readonly related: readonly Origin[];
  /** The text of the first of those, marked where it differs. */
  readonly twin?: readonly string[];
  /** Whether its row adds nothing, so that an export leaves it out though it is clear. */
  readonly isRedundant?: true;
  readonly suggestion?: Suggestion;
  /** Among warnings, the highest is listed first. The default is 0. */
  readonly urgency?: number;
  /** What it is part of, if a dataset rule raised it. */
  readonly pattern?: Pattern;
}

/** A label in the place of the row's, spelled as its file would. */
export interface Suggestion {
  readonly label: string;
  readonly probability: number;
}

/** One explanation for one or many rows, such as a trigger phrase or a set of copies. */
export interface Pattern {
  /** Counts from 1. */
  readonly id: number;
  readonly rule: Rule;
  readonly rows: number;
  readonly message: string;
}

/** A part of the text that a signal points at. */
export interface Mark extends Span {
  /** That it is at fault. The default is 1. */
  readonly probability?: number;
  /** What is shown in its place, where the text itself would show nothing or mislead. */
  readonly name?: string;
  /** Which of its rule's cases it is. */
  readonly type?: string;
  /** A sentence for a hover on it. */
  readonly note?: string;
}

/** Its id, but for the milder form of a rule, which shares that and is counted and listed apart. */
export function formOf({ id, severity, isByScore }: Rule): string {
  return isByScore && severity === 'warning' ? `${id}:warning` : id;
}

export function isError(rule: Rule | undefined): boolean {
  return rule?.severity === 'error';
}

/** Whether it flags a passage at any threshold. */
export function isErrorAtAnyScore(rule: Rule | undefined): boolean {
  return isError(rule) && !rule?.isByScore;
}

/** Whether it is a warning that owes nothing to the detector, whose score would only mislead beside it. */
export function isScoreless(rule: Rule | undefined): boolean {
  return rule?.severity === 'warning' && !rule.isByScore && !rule.isAboutLabel;
}

/** Errors come before warnings, and what is certain before what a score suggests. */
export function byGravity(a: Rule, b: Rule): number {
  return Number(isError(b)) - Number(isError(a)) || Number(a.isByScore ?? false) - Number(b.isByScore ?? false);
}

/** Those that are more likely at fault than not. Failing that, the likeliest. */
export function likelyMarks(marks: readonly Mark[]): Mark[] {
  const highest = marks.reduce((most, { probability = 1 }) => Math.max(most, probability), 0);
  return marks.filter(({ probability = 1 }) => probability >= Math.min(highest, 0.5));
}
