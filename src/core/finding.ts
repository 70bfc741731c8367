import type { Passage, Unreadable } from './passage';
import type { Review } from './review';
import type { Criterion, Outcome } from './scoring/criterion';
import type { Evidence } from './scoring/detector';
import { isScoreless, type Signal } from './signal';
import type { Span } from './span';

/** Why a row is unchecked while a scan is still under way. */
export const UNREACHED = 'the scan has not come this far yet';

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
  /** Set if it has only warnings, and the models have yet to read it. It counts as unchecked. */
  readonly isPending?: true;
  /** Set if an audit warns of this score, should it be within the threshold. */
  readonly isWorthWarning?: true;
  /** By `isOrdinaryScore`. */
  readonly isOrdinary: boolean;
  readonly evidence: Evidence;
  /** The gravest first. It is flagged if one is an error. */
  readonly signals: readonly Signal[];
  /** The ids of the passage rules that were applied, if not all were. */
  readonly rules?: readonly string[];
  /** The class that the row's trusted label names, if the victim gives another. */
  readonly contradicted: string | undefined;
  /** The victim's class then, as the row's file would spell it, where that can be told. */
  readonly likelierLabel?: string;
}

export function signalsIn(finding: Assessment | Unchecked): readonly Signal[] {
  return finding.status === 'unchecked' ? [] : finding.signals;
}

export function urgencyOf(signals: readonly Signal[]): number {
  return signals.reduce((most, { urgency = 0 }) => Math.max(most, urgency), 0);
}

/** Whether its score is worth showing, which it is not where a dataset rule or a scoreless one speaks first. */
export function hasScore({ signals }: Assessment): boolean {
  return signals[0]?.pattern === undefined && !isScoreless(signals[0]?.rule);
}

/** Whether its score rests on the victim's doubt more than on its words. What a label adds, it adds to the words. */
export function restsOnDoubt({ score, evidence }: Pick<Assessment, 'score' | 'evidence'>): boolean {
  if (!evidence.grounds) return false;
  const [words, doubt] = [Math.exp(evidence.grounds.words), Math.exp(evidence.grounds.doubt)];
  return 2 * doubt > (words + doubt) * Math.exp(Math.max(0, score - evidence.score));
}

/** Its status, or for a clear passage with a warning that warning's title. */
export function describeStatus(finding: Assessment | Unchecked): string {
  return (finding.status === 'clear' ? finding.signals[0]?.rule.title.toLowerCase() : undefined) ?? finding.status;
}

/** The part of the text that its gravest signal is about. A score is that of the most suspect window. */
export function scopeOf({ text, evidence, signals: [gravest] }: Checked): Span {
  return gravest?.spans[0] && !gravest.rule.isByScore ? { start: 0, end: text.length } : evidence.window;
}

/** About a line of an editor. */
const WITHIN_SIGHT = 80;

/** Where every view and report places a finding: its scope, from the first mark on unless that is within sight of the start. */
export function extentOf(finding: Checked): Span {
  const { start, end } = scopeOf(finding);
  const first = finding.signals[0]?.spans[0]?.start ?? start;
  return { start: first - start > WITHIN_SIGHT ? first : start, end };
}

export function unchecked({ origin, reason, cells }: Unreadable): Unchecked {
  return { status: 'unchecked', origin, reason, ...(cells && { cells }) };
}

export function passageOf(finding: Finding): Passage | undefined {
  return finding.status === 'unchecked' ? finding.passage : finding;
}

/** Without the numbers that are of one row, and those in another program's words, so that like reasons count as one. */
export function causeOf(reason: string): string {
  return reason.replace(/(?<=\b(line|column|row has) |\((|.*[^\w-]))\d(,?\d)*/g, '…');
}
