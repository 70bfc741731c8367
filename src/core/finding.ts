import type { Evidence } from './detector';
import type { Passage, Unreadable } from './passage';
import type { Review } from './review';
import type { Span } from './span';
import { suspectWords } from './words';

export type Finding = Checked | Unchecked;

export interface Checked extends Passage, Assessment {
  readonly review?: Review;
}

export interface Unchecked extends Unreadable {
  readonly status: 'unchecked';
  /** If the row could be read, a person can still judge it. */
  readonly passage?: Passage;
  readonly review?: Review;
}

/** What the evidence on a text amounts to, under one threshold and with the row's label. */
export interface Assessment extends Criterion {
  readonly status: Outcome;
  readonly score: number;
  readonly evidence: Evidence;
  /** One is enough to flag the text, whatever its score. */
  readonly oddities: readonly Oddity[];
  /** The class that the row's trusted label names, if the victim gives another. */
  readonly contradicted: string | undefined;
}

export type Outcome = 'flagged' | 'clear';

/** The detector and the threshold by which a score is judged. */
export interface Criterion {
  readonly detector: string;
  readonly threshold: number;
  readonly calibration: CalibrationState;
}

/** Where the threshold came from. `manual` is the `threshold` option. After a stale calibration it is the default. */
export type CalibrationState = 'uncalibrated' | 'calibrated' | 'stale' | 'manual';

/** A character that hides from a reader, or passes for another. */
export interface Oddity extends Span {
  readonly type: 'invisible' | 'bidirectional' | 'look-alike';
}

export type Counts = Record<Finding['status'], number>;

export function outcomeOf(score: number, threshold: number): Outcome {
  return score > threshold ? 'flagged' : 'clear';
}

/** Why it is flagged, if it is. Odd characters come first, since they are a fact and a substitution is a guess. */
export function kindOf({ status, oddities }: Assessment): 'characters' | 'substitution' | undefined {
  if (status === 'clear') return undefined;
  return oddities.length > 0 ? 'characters' : 'substitution';
}

/** A row that only contradicts its label is clear, but is listed apart as a possible label error. */
export function isLabelDoubt(finding: Assessment | Unchecked): boolean {
  return finding.status === 'clear' && finding.contradicted !== undefined;
}

/** About a line of an editor. */
const WITHIN_SIGHT = 80;

/**
 * What a reader should look at, and where every view and report places the finding. It starts at the first odd
 * character or suspect word, unless that is within sight of the start of the text, or of its most suspect window.
 */
export function extentOf(finding: Checked): Span {
  const { text, evidence, oddities } = finding;
  const { start, end } = oddities.length > 0 ? { start: 0, end: text.length } : evidence.window;
  const [suspect] = finding.status === 'flagged' ? (evidence.alteration?.words ?? suspectWords(evidence)) : [];
  const first = (oddities[0] ?? suspect)?.start ?? start;
  return { start: first - start > WITHIN_SIGHT ? first : start, end };
}

export function unchecked({ origin, reason }: Unreadable): Unchecked {
  return { status: 'unchecked', origin, reason };
}

export function passageOf(finding: Finding): Passage | undefined {
  return finding.status === 'unchecked' ? finding.passage : finding;
}

/** Without its numbers, so that reasons which differ only in a line or a column count as one. */
export function causeOf(reason: string): string {
  return reason.replace(/(?<![\w-])\d(,?\d)*/g, '…');
}

export function noCounts(): Counts {
  return { flagged: 0, clear: 0, unchecked: 0 };
}

export function totalOf({ flagged, clear, unchecked }: Counts): number {
  return flagged + clear + unchecked;
}
