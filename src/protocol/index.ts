/** Every message between the extension and the language server, and between the extension and its webview. */
import { NotificationType, type Range, RequestType } from 'vscode-languageserver-protocol';
import type { Counts } from '../core/counts';
import type { Attempt } from '../core/failure';
import type { Assessment } from '../core/finding';
import type { DownloadProgress, Notice } from '../core/observer';
import type { Reach, ReadingOptions, ReportFormat, Saved } from '../core/options';
import type { Origin } from '../core/passage';
import type { PythonProgram } from '../core/python/reference';
import type { Anchor, Review, Verdict } from '../core/review';
import type { Goal } from '../core/scoring/calibration';
import type { Criterion } from '../core/scoring/criterion';
import type { Cluster, Evidence, Scale } from '../core/scoring/detector';
import type { Token } from '../core/scoring/models';
import type { Yardstick } from '../core/scoring/yardstick';
import type { Rule } from '../core/signal';
import type { Span } from '../core/span';
import type { Surge } from '../core/surge';
import type { Totals } from '../core/totals';
import type { Outcomes } from '../core/wording/phrases';
import type { Forecast, Progress } from '../core/wording/progress';
import type { Judged, JudgeRequest, Page, PageRequest, PanelText, SpotCheckRequest } from './desk';

export type * from './desk';

/** What the server needs to know of the editor. It also travels as the initialization options. */
export interface EditorSettings {
  /** The options that the user has set, not yet validated. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Empty until the user has consented. */
  readonly include: readonly string[];
  /** Whether a file that has been scanned is checked as it is edited, though `include` does not name it. */
  readonly checksScanned: boolean;
  /** The paths of the workspace's folders. */
  readonly folders: readonly string[];
  readonly isTrusted: boolean;
  /** The hosts that may be sent a document as it is edited. Commands ask through `openGate`. */
  readonly typingHosts: readonly string[];
  /** The Python programs that the user has allowed to run. */
  readonly allowedPython?: readonly string[];
  readonly noCache: boolean;
  readonly cacheDir: string | undefined;
  readonly cacheSize: number | undefined;
  /** The folder in which the findings of scans outlive the window. */
  readonly storage: string;
}

export interface DocumentState {
  readonly uri: string;
  readonly version: number;
  readonly totals: Totals;
  /** Passages that are still waiting for the models. */
  readonly pending: number;
  /** Absent until the models are open. */
  readonly criterion: Criterion | undefined;
  /** Why some passages are unchecked that a scan would check. */
  readonly needsScan: string | undefined;
  readonly suspects: readonly { readonly range: Range; readonly probability: number }[];
  /** Why the document cannot be checked at all. */
  readonly failure: string | undefined;
}

export interface Explanation {
  readonly assessment: Assessment;
  readonly scale: Scale;
  readonly clusters: readonly Cluster[] | undefined;
  readonly victim: string | undefined;
  readonly discriminator: string | undefined;
  readonly isDemonstration: boolean;
  readonly isStandIn: boolean;
}

export interface ExplainRequest {
  readonly panelText: PanelText;
  /** In place of the one in force. */
  readonly threshold?: number;
}

/** Asks the victim again, with the tokens masked that a reviewer chose. */
export interface ProbeRequest extends ExplainRequest {
  readonly evidence: Evidence;
  readonly suspects: readonly Token[];
}

export const EDITOR_LIMITS = {
  /** It draws 500 squiggles in a file, and drops the rest without a word. Two are kept for our own notes. */
  diagnostics: 498,
  /** It draws no more of a line. */
  columns: 10_000,
  /** Ours: a larger document is only scanned from disk, since each edit would have all of it read again. */
  liveCharacters: 5e6,
};

/** A record is one finding's text, shown as a read-only document. */
export const RECORD_SCHEME = 'rtd-guard';

export const RECORD_IS_GONE = 'The last scan no longer lists this text. Open it again from the Findings view.';

export function isRecord(uri: string): boolean {
  return uri.startsWith(`${RECORD_SCHEME}:`);
}

export interface ScanRequest {
  readonly paths: readonly string[];
  /** Makes it an audit of one dataset, with these test sets. What has been audited is audited again without it. */
  readonly against?: readonly string[];
  /** Makes it a pilot on this many random rows. */
  readonly sample?: number;
}

/** What is known of one file, as it is now and under the settings that are in force. */
export interface Listing {
  readonly uri: string;
  /** The paths of the dataset that it was audited in, if it was. */
  readonly dataset: readonly string[] | undefined;
  readonly testSets: readonly string[];
  /** Why some rows are unchecked that a scan would check. They are not among the `findings`. */
  readonly needsScan: string | undefined;
  /** How many those are. */
  readonly awaitingScan: number;
  /** How many rows the scan that is under way has yet to reach. They count as unchecked too. */
  readonly unreached: number;
  /** Whether the editor shows it as it was read, and can check it as it is edited. */
  readonly isEditable: boolean;
  readonly fields: { readonly description: string; readonly isGuessed: boolean } | undefined;
  /** Of a file that was audited: which rules did not run and why, and who stands out, in sentences. */
  readonly auditRemarks: readonly string[] | undefined;
  /** Whether some of its rows are votes on one item. */
  readonly hasVotes: boolean;
  /** The prose that is no passage, such as other columns. */
  readonly leftOut: readonly string[] | undefined;
  /** Absent until a passage has been scored. */
  readonly method: Method | undefined;
  readonly totals: Totals;
  /** The worst of each kind, without those that are judged fine. */
  readonly findings: readonly ListedFinding[];
}

/** How a file's passages were scored and judged. */
export interface Method {
  readonly criterion: Criterion;
  readonly yardstick: Yardstick;
  /** False where no model gave a score, so that a threshold means nothing. */
  readonly hasScores: boolean;
  /** Each with its role. */
  readonly models: readonly string[];
  readonly isDemonstration: boolean;
}

export type ListedFinding = ListedChecked | ListedUnchecked;

/** A row, by the part that stands for it. */
export interface ListedChecked extends ListedPart {
  /** A clear row is listed only if it has a warning, or a verdict has taken it out. */
  readonly status: 'flagged' | 'clear';
  readonly excerpt: string;
  readonly score: number;
  readonly verdict: Verdict | undefined;
  /** Those with a signal that is not judged fine. */
  readonly otherParts: readonly ListedPart[];
}

export interface ListedPart {
  /** It leads to the row's line in the desk. */
  readonly id: string;
  /** Of its gravest signal that is not judged fine. */
  readonly rule: Rule;
  readonly headline: string;
  readonly related: readonly Origin[];
  readonly location: Location;
}

/** Where the editor can show a finding. */
export interface Location {
  readonly uri: string;
  readonly place: string;
  /** Absent in a binary file. */
  readonly range: Range | undefined;
  readonly record: string;
  /** Of the finding in the record's text. */
  readonly offset: number;
  /** Whether the file itself can show it, so that no record is needed. */
  readonly isInFile: boolean;
}

export interface ListedUnchecked {
  readonly status: 'unchecked';
  /** Counts from 1. */
  readonly line: number | undefined;
  /** Absent when the reason concerns the file. */
  readonly place: string | undefined;
  readonly reason: string;
}

export interface ScanProgress {
  /** What is being done, if not yet the check of each passage. */
  readonly stage?: string;
  readonly counts: Counts;
  readonly progress: Progress;
  /** Whether it now stands still. */
  readonly isPaused: boolean;
  readonly fastOffer?: string;
}

export interface ScanResult {
  readonly counts: Counts;
  readonly skipped: readonly { readonly uri: string; readonly reason: string }[];
  readonly models: readonly string[];
  readonly rules: readonly Criterion[];
  readonly surge: Surge | undefined;
  readonly isDemonstration: boolean;
  readonly isCancelled: boolean;
  readonly failure: string | undefined;
  readonly forecast: Forecast | undefined;
  readonly fastOffer: string | undefined;
}

export type FieldChoice = Pick<ReadingOptions, 'task' | 'pairField' | 'idField' | 'labelField'> & {
  readonly field: string[];
};

export interface FieldPreview {
  readonly fields: readonly { readonly name: string; readonly examples: readonly string[] }[];
  /** The title of the task that its rows are read as. */
  readonly recognised: string;
  /** What a scan would take now. */
  readonly chosen: FieldChoice;
}

export interface Connection {
  /** The victim and what describes its server, not yet validated. */
  readonly choice: object;
  /** The URI of the file that it is chosen for. */
  readonly dataset: string | undefined;
  /** Whether the editor's settings are to hold it, and no rtd-guard.json. */
  readonly isInSettings: boolean;
}

/** What would come of saving a classifier in one way. */
export interface ConnectionPlan {
  /** Undefined for the editor's settings. */
  readonly reach: Reach | undefined;
  /** Each with the classifier that it has now. */
  readonly datasets: readonly {
    readonly uri: string;
    readonly name: string;
    readonly classifier: string;
    readonly isCovered: boolean;
  }[];
}

export interface CalibrationRequest {
  readonly uri: string;
  readonly goal: Goal;
  /** The path of the file or folder that the threshold is for, if that is not the same file. */
  readonly dataset?: string;
}

export interface StandInRequest {
  /** Of the dataset. */
  readonly uri: string;
  readonly folder: string;
}

export interface OutputRequest {
  readonly paths: readonly string[];
  readonly threshold?: number;
}

export interface ExportRequest extends OutputRequest {
  readonly kept: string;
  readonly quarantine: string;
  readonly keepUnchecked: boolean;
  readonly consensus?: boolean;
  readonly changes?: string;
}

export interface ReportRequest extends OutputRequest {
  readonly format: ReportFormat;
  readonly output: string;
  readonly withText: boolean;
}

export interface ImportRequest {
  /** Files, or the folders that the Spark job wrote. */
  readonly reports: readonly string[];
  readonly dataset: string;
  readonly matchingOnly?: boolean;
}

export interface PlannedCommand {
  readonly uri: string | undefined;
  readonly choice?: object;
  /** Without it, the command scans. */
  readonly job?: 'audit' | 'stand-in';
}

export const toServer = {
  configure: new NotificationType<EditorSettings>('rtdGuard/configure'),
  /** What is on screen, by document. */
  visibleRanges: new NotificationType<Record<string, Range[]>>('rtdGuard/visibleRanges'),
  /** What would have to be downloaded to check the resource, in words. */
  pendingDownload: new RequestType<PlannedCommand, string | null, void>('rtdGuard/pendingDownload'),
  /** The URIs of the tables that are listed or lie in the workspace. */
  findDatasets: new RequestType<object, Attempt<readonly string[]>, void>('rtdGuard/findDatasets'),
  /** `isSampled` lets it compare the answers with the dataset's labels. */
  testConnection: new RequestType<Connection & { isSampled: boolean }, Attempt<Outcomes>, void>(
    'rtdGuard/testConnection',
  ),
  planConnection: new RequestType<Connection, Attempt<readonly ConnectionPlan[]>, void>('rtdGuard/planConnection'),
  saveConnection: new RequestType<Connection & { reach: Reach }, Attempt<Saved>, void>('rtdGuard/saveConnection'),
  /** The decoded text in a range, or the passage at an empty one. */
  panelTextAt: new RequestType<{ uri: string; range: Range }, PanelText | null, void>('rtdGuard/panelTextAt'),
  recordAt: new RequestType<{ uri: string }, PanelText | null, void>('rtdGuard/recordAt'),
  locate: new RequestType<{ id: string }, Location | null, void>('rtdGuard/locate'),
  /** A file that was removed counts as changed. If none is named, any may have changed. */
  filesChanged: new NotificationType<Record<'changed' | 'created', readonly string[]>>('rtdGuard/filesChanged'),
  /** Of files or folders. */
  renamed: new NotificationType<{ renames: readonly { from: string; to: string }[] }>('rtdGuard/renamed'),
  /** Of one file, or of all. */
  clearFindings: new NotificationType<{ uri?: string }>('rtdGuard/clearFindings'),
  allowWord: new RequestType<{ uri: string | undefined; word: string }, Attempt<Saved>, void>('rtdGuard/allowWord'),
  export: new RequestType<ExportRequest, Attempt<Outcomes>, void>('rtdGuard/export'),
  report: new RequestType<ReportRequest, Attempt<Outcomes>, void>('rtdGuard/report'),
  import: new RequestType<ImportRequest, Attempt<Outcomes | { mismatch: string }>, void>('rtdGuard/import'),
  calibrate: new RequestType<CalibrationRequest, Attempt<Outcomes>, void>('rtdGuard/calibrate'),
  fitStandIn: new RequestType<StandInRequest, Attempt<Outcomes>, void>('rtdGuard/fitStandIn'),
  previewFields: new RequestType<{ uri: string }, Attempt<FieldPreview>, void>('rtdGuard/previewFields'),
  saveFields: new RequestType<{ uri: string; choice: FieldChoice }, Attempt<Saved>, void>('rtdGuard/saveFields'),
  saveOptions: new RequestType<{ uri: string; choice: object }, Attempt<Saved>, void>('rtdGuard/saveOptions'),
  /** Whether an rtd-guard.json says how the file or folder is to be audited. */
  isSavedDataset: new RequestType<{ path: string }, Attempt<{ isSaved: boolean }>, void>('rtdGuard/isSavedDataset'),
  scan: new RequestType<ScanRequest, Attempt<ScanResult>, void>('rtdGuard/scan'),
  pauseScan: new NotificationType<{ isPaused: boolean }>('rtdGuard/pauseScan'),
};

export const toExtension = {
  /** Asks for the user's consent to a host, and for its key. */
  openGate: new RequestType<
    { origin: string } | PythonProgram,
    { key: string | undefined } | { refusal: string },
    void
  >('rtdGuard/openGate'),
  /** Those that changed, and the files of all that there are. */
  listings: new NotificationType<{ changed: readonly Listing[]; uris: readonly string[] }>('rtdGuard/listings'),
  documentState: new NotificationType<DocumentState>('rtdGuard/documentState'),
  /** The document was closed, or is no longer checked. */
  documentReleased: new NotificationType<{ uri: string }>('rtdGuard/documentReleased'),
  scanProgress: new NotificationType<ScanProgress>('rtdGuard/scanProgress'),
  steps: new NotificationType<{ done: number; total: number }>('rtdGuard/steps'),
  notice: new NotificationType<Notice>('rtdGuard/notice'),
  download: new NotificationType<DownloadProgress>('rtdGuard/download'),
};

/** The requests that the webview may make, through the extension. */
export const forPanel = {
  page: new RequestType<PageRequest, Attempt<Page>, void>('rtdGuard/page'),
  judge: new RequestType<JudgeRequest, Attempt<Judged>, void>('rtdGuard/judge'),
  undo: new RequestType<object, Attempt<Judged>, void>('rtdGuard/undo'),
  spotCheck: new RequestType<SpotCheckRequest, Attempt<object>, void>('rtdGuard/spotCheck'),
  /** Of one scanned file, or of all. */
  dismissLapsed: new RequestType<{ uri?: string }, Attempt<object>, void>('rtdGuard/dismissLapsed'),
  reviewOf: new RequestType<{ uri: string; anchor: Anchor }, Attempt<Review>, void>('rtdGuard/reviewOf'),
  explain: new RequestType<ExplainRequest, Attempt<Explanation>, void>('rtdGuard/explain'),
  probe: new RequestType<ProbeRequest, Attempt<Assessment>, void>('rtdGuard/probe'),
  /** For each word. Empty where no masked LM is at hand. */
  originals: new RequestType<{ panelText: PanelText; words: readonly Span[] }, Attempt<string[][]>, void>(
    'rtdGuard/originals',
  ),
  /** For one scanned file, or for all. */
  saveThreshold: new RequestType<{ uri?: string; threshold: number }, Attempt<Saved>, void>('rtdGuard/saveThreshold'),
};

export type PanelMethod = keyof typeof forPanel;
export type ParamsOf<M extends PanelMethod> =
  (typeof forPanel)[M] extends RequestType<infer P extends object, unknown, void> ? P : never;
export type ResultOf<M extends PanelMethod> =
  (typeof forPanel)[M] extends RequestType<unknown, infer R, void> ? R : never;

/** The one command that a hover may link to. It takes a document's URI and a position. */
export const OPEN_PANEL_COMMAND = 'rtdGuard.openPanel';
/** These two are for quick fixes. They take a `JudgeRequest`, and a document's URI and a word. */
export const JUDGE_COMMAND = 'rtdGuard.judge';
export const ALLOW_WORD_COMMAND = 'rtdGuard.allowWord';

export type ToWebview =
  /** A text from outside the queue. */
  | { readonly type: 'show'; readonly panelText: PanelText }
  | { readonly type: 'showQueue'; readonly id?: string }
  /** The findings or the verdicts are no longer what they were. `activity` says what scans are doing, or have done. */
  | { readonly type: 'changed'; readonly activity: Activity }
  /** The settings may have changed. */
  | { readonly type: 'configured' }
  | { readonly type: 'answer'; readonly id: number; readonly result: object };

export interface Activity {
  readonly state: 'idle' | 'running' | 'unfinished';
  readonly message: string;
}

/** Of the chosen file or of all, under the threshold that the desk shows. */
export interface Scope {
  readonly uri?: string;
  readonly threshold?: number;
}

export type FromWebview =
  | { readonly type: 'ready' }
  | { readonly type: 'ask'; readonly id: number; readonly method: PanelMethod; readonly params: object }
  | { readonly type: 'open'; readonly id: string }
  | { readonly type: 'allowWord'; readonly uri: string | undefined; readonly word: string }
  | { readonly type: 'scope'; readonly scope: Scope }
  | { readonly type: 'export' | 'report' }
  | { readonly type: 'chooseVictim' | 'scan' | 'scanAgain' };
