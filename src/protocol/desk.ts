/** What the review desk asks the server for. The server holds the queue, and the desk only the lines on screen. */
import type { Finding } from '../core/finding';
import type { Glance } from '../core/glance';
import type { Labelled } from '../core/query';
import type { Anchor, Review, Verdict, VerdictCounts } from '../core/review';
import type { Criterion } from '../core/scoring/criterion';
import type { SignOff } from '../core/sign-off';
import type { Rule, Suggestion } from '../core/signal';
import type { Histogram } from '../core/statistics/histogram';
import type { PartRole } from '../core/tasks/task';
import type { Totals } from '../core/totals';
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
  readonly show: 'findings' | 'spotCheck' | 'unchecked' | 'dataset';
  /** Of a file, or of one of the overview's `folders`. */
  readonly uri?: string;
  /** The id of one. */
  readonly rule?: string;
  readonly label?: string;
  readonly verdict?: Verdict | 'none' | 'lapsed';
  /** Among findings, it finds every other row that holds it too. */
  readonly text?: string;
  readonly groupBy?: Grouping;
  /** The key of the one group whose rows are listed. */
  readonly openGroup?: string;
  /** In place of the one in force. */
  readonly threshold?: number;
}

/** `word` stands for the suspect words, or for the cause among the unchecked. */
export type Grouping = 'word' | 'pattern' | `column:${string}`;

export interface Cursor {
  readonly id?: string;
  /** Where the line was, for when it has left the queue. */
  readonly position?: number;
  /** From there. `unjudged` goes to the next line without a verdict, and from the last of those to no line. */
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
  readonly chosen: Chosen | undefined;
}

export interface Chosen {
  readonly position: number;
  readonly line: QueueLine;
  /** Of the part that stands for the row. */
  readonly panelText: PanelText | undefined;
  /** Absent from a group. */
  readonly row?: RowDetails;
}

export interface RowDetails {
  /** The ids of the rules that the desk shows of it, which are all that a verdict answers. */
  readonly rules: readonly string[];
  /** What is said of its other parts. */
  readonly otherParts: readonly { readonly name: string; readonly remark: string }[];
  /** In their order. None if it is one text, or a pair. */
  readonly parts: readonly ShownPart[];
  /** How many other rows a verdict on it covers. */
  readonly copies: number;
  /** A verdict that it had before its gravest signal. */
  readonly outgrown: Review | undefined;
  readonly suggestion: Suggestion | undefined;
}

export interface ShownPart {
  readonly role: PartRole;
  /** In a preference pair. */
  readonly side: 'chosen' | 'rejected' | undefined;
  /** Its author in a chat, and elsewhere its field. */
  readonly speaker: string;
  readonly field: string;
  readonly text: Snippet;
  /** Why it is not checked. */
  readonly remark: string | undefined;
  /** How many parts before it are left out. */
  readonly skipped: number;
  /** Whether it stands for the row. */
  readonly isLead: boolean;
}

export type QueueLine = RowLine | GroupLine;

export interface RowLine {
  readonly kind: 'row';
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
  /** Of a row that has no text. */
  readonly cells: PanelText['cells'];
  readonly review: Review | undefined;
  /** In a spot check, whether its verdict is one from outside it, which does not count there. */
  readonly isEarlier?: boolean;
  /** What was said of the row before its text or label changed. */
  readonly lapsed: Review | undefined;
}

export interface GroupLine {
  readonly kind: 'group';
  readonly id: string;
  readonly key: string;
  readonly name: string;
  /** Of a pattern, where several datasets are shown. */
  readonly dataset: string | undefined;
  /** Among findings, its flagged rows that are not judged fine, so that a rate never counts a sound row. Elsewhere all of them. */
  readonly size: number;
  /** What its rate is taken of: the passages with this value of the column, or else all. Among findings, only the checked. */
  readonly outOf: number;
  /** The commonest first. */
  readonly signals: readonly (readonly [rule: string, rows: number])[];
  /** Of all its members. */
  readonly verdicts: VerdictCounts;
  readonly unjudged: number;
  /** Whether one of its `examples` has a suggested label. */
  readonly hasSuggestions: boolean;
  /** Whether a score flags its worst passage, so that allowing a word could clear it. */
  readonly isByScore: boolean;
  /** Its worst passages. */
  readonly examples: readonly Snippet[];
}

/** Of the chosen file, or of all. The other filters do not change it. */
export interface Overview extends Totals {
  readonly files: readonly { readonly uri: string; readonly name: string; readonly needsScan: string | undefined }[];
  /** Those that were each audited as one dataset, where other files are listed beside them. */
  readonly folders: readonly { readonly uri: string; readonly name: string }[];
  /** Undefined unless a file has been audited. */
  readonly auditRemarks: readonly string[] | undefined;
  readonly labels: readonly string[];
  readonly columns: readonly string[];
  readonly signals: readonly (readonly [rule: Rule, rows: number])[];
  /** Why rows are unchecked, the commonest first. */
  readonly reasons: readonly (readonly [reason: string, rows: number])[];
  /** How many verdicts have, and how many rows are marked for that. The others have gone, or cannot be told. */
  readonly lapsed: { readonly verdicts: number; readonly rows: number };
  readonly spotCheck: SpotCheckState;
  /** Of each audited dataset. Its tables are given only while they are shown. */
  readonly glances: readonly (Glance & { readonly name: string })[];
  /** Absent if the files have different criteria, or no scores. */
  readonly scores: Scores | undefined;
  readonly hasScores: boolean;
}

export interface SpotCheckState {
  /** Why nothing can be drawn, as a sentence. */
  readonly obstacle?: string;
  readonly drawn: number;
  /** Whether every example has been drawn. */
  readonly isExhausted?: boolean;
  readonly tolerance?: number;
  readonly signOff?: SignOff;
  readonly isOutdated?: boolean;
}

/** For the chosen file, or for all. */
export interface SpotCheckRequest {
  readonly uri?: string;
  /** How many more examples to draw. */
  readonly more?: number;
  readonly tolerance?: number;
}

export interface Scores extends Histogram {
  /** The one in force, whatever the query's threshold. */
  readonly criterion: Criterion;
  /** How many to expect at the query's threshold, once calibrated. */
  readonly falseAlarms: number | undefined;
}

export interface RowTarget extends Pick<RowDetails, 'rules'> {
  readonly uri: string;
  readonly anchor: Anchor;
}

export interface JudgeRequest {
  /** In a group, a verdict goes to the rows without one, a note to those without one, and a removal to all. */
  readonly target: RowTarget | { readonly query: DeskQuery; readonly group: string };
  /** What is left out stays as it is. A null verdict and an empty note are taken back. */
  readonly verdict?: Verdict | null;
  readonly note?: string;
  /** In the place of a verdict: the label to give. Without one, each row gets its own suggestion. */
  readonly correction?: { readonly label?: string };
  /** Set if it is given in the spot check that this query shows. */
  readonly inSpotCheck?: DeskQuery;
}

export interface Judged {
  /** The one that a correction gave, if all its rows got the same. */
  readonly label?: string;
  /** That no row had it before. */
  readonly isNewLabel?: boolean;
  readonly rows: number;
  /** How many other rows the change covers, since they have the same texts and label. */
  readonly copies: number;
  /** How many votes for other labels got it too, since it is about the text of their item. */
  readonly otherVotes?: number;
  /** Of the first one's line, if a scan has found it. */
  readonly id: string | undefined;
}
