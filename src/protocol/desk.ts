/** What the review desk asks the server for. The server holds the queue, and the desk only the lines on screen. */
import type { Counts } from '../core/counts';
import type { Finding } from '../core/finding';
import type { Labelled } from '../core/query';
import type { Anchor, Review, Verdict, VerdictCounts } from '../core/review';
import type { Criterion } from '../core/scoring/criterion';
import type { Rule } from '../core/signal';
import type { Histogram } from '../core/statistics/histogram';
import type { Snippet } from '../core/wording/snippet';

/** A text for the panel. */
export interface PanelText extends Labelled {
  /** Decides which configuration applies, and where a verdict is kept. */
  readonly uri: string;
  readonly title: string;
  /** Absent from a text that is not a whole passage of a file, which cannot be judged. */
  readonly anchor?: Anchor;
  readonly cells?: Readonly<Record<string, string>>;
}

export interface DeskQuery {
  readonly show: 'findings' | 'spotCheck' | 'unchecked';
  readonly uri?: string;
  /** The id of one. */
  readonly rule?: string;
  readonly label?: string;
  readonly verdict?: Verdict | 'none' | 'lapsed';
  readonly text?: string;
  readonly groupBy?: Grouping;
  /** The one group whose passages are listed. */
  readonly openGroup?: string;
  /** In place of the one in force. */
  readonly threshold?: number;
  /** Of a spot check. */
  readonly draws: number;
  readonly seed: number;
}

/** `word` stands for the suspect words, or for the cause among the unchecked. */
export type Grouping = 'word' | `column:${string}`;

export interface Cursor {
  readonly id?: string;
  /** Where the line was, for when it has left the queue. */
  readonly position?: number;
  /** From there. `unjudged` goes to the next line without a verdict. */
  readonly step?: number | 'unjudged';
}

export interface PageRequest {
  readonly query: DeskQuery;
  readonly cursor: Cursor;
  /** The first line on screen. Without it, the lines are those around the cursor. */
  readonly top?: number;
}

export interface Page {
  readonly overview: Overview;
  readonly length: number;
  /** The position of the first of the `lines`. */
  readonly offset: number;
  readonly lines: readonly QueueLine[];
  readonly chosen:
    { readonly position: number; readonly line: QueueLine; readonly panelText: PanelText | undefined } | undefined;
}

export type QueueLine = PassageLine | GroupLine;

export interface PassageLine {
  readonly kind: 'passage';
  readonly id: string;
  readonly status: Finding['status'];
  readonly score: number | undefined;
  /** Of its gravest signal. */
  readonly rule: Rule | undefined;
  readonly snippet: Snippet;
  readonly place: string;
  readonly label: string | undefined;
  /** Why it is unchecked. */
  readonly reason: string | undefined;
  readonly review: Review | undefined;
  /** What was said of the row before its text or label changed. */
  readonly lapsed: Review | undefined;
}

export interface GroupLine {
  readonly kind: 'group';
  readonly id: string;
  readonly name: string;
  readonly size: number;
  readonly verdicts: VerdictCounts;
  /** Of a column: how many passages have this value, listed or not. */
  readonly outOf: number | undefined;
  /** Whether a score flags its worst passage, so that allowing a word could clear it. */
  readonly isByScore: boolean;
  /** Its worst passages. */
  readonly examples: readonly Snippet[];
}

/** Of the chosen file, or of all. The other filters do not change it. */
export interface Overview {
  readonly files: readonly { readonly uri: string; readonly name: string; readonly isOutdated: boolean }[];
  readonly labels: readonly string[];
  readonly columns: readonly string[];
  readonly counts: Counts;
  readonly signals: readonly (readonly [rule: Rule, passages: number])[];
  /** Why passages are unchecked, the commonest first. */
  readonly causes: readonly (readonly [cause: string, passages: number])[];
  /** Of the flagged. */
  readonly verdicts: VerdictCounts;
  readonly lapsed: number;
  /** While a spot check is shown. */
  readonly spotVerdicts: VerdictCounts | undefined;
  /** Absent if the files have different criteria, or no scores. */
  readonly scores: Scores | undefined;
}

export interface Scores extends Histogram {
  /** The one in force, whatever the query's threshold. */
  readonly criterion: Criterion;
  /** How many to expect at the query's threshold, once calibrated. */
  readonly falseAlarms: number | undefined;
}

export interface JudgeRequest {
  /** Of a group, the passages that have no verdict yet. */
  readonly target:
    { readonly uri: string; readonly anchor: Anchor } | { readonly query: DeskQuery; readonly group: string };
  /** What is left out stays as it is. A null verdict and an empty note are taken back. */
  readonly verdict?: Verdict | null;
  readonly note?: string;
}

export interface Judged {
  readonly passages: number;
  /** Of the first one's line, if a scan has found it. */
  readonly id: string | undefined;
}
