/** Every message between the extension and the language server, and between the extension and its webview. */
import { NotificationType, type Range, RequestType } from 'vscode-languageserver-protocol';
import type { Goal } from './core/calibration';
import type { Evidence, Scale } from './core/detector';
import type { Attempt } from './core/failure';
import type { Assessment, Counts, Rule } from './core/finding';
import type { Token } from './core/models';
import type { DownloadProgress, Notice } from './core/observer';
import type { ReadingOptions } from './core/options';
import type { Forecast, Progress } from './core/progress';
import type { Labelled } from './core/query';

/** What the server needs to know of the editor. It also travels as the initialization options. */
export interface EditorSettings {
  /** The options that the user has set, not yet validated. */
  readonly options: Readonly<Record<string, unknown>>;
  /** Empty until the user has consented. */
  readonly include: readonly string[];
  /** The paths of the workspace's folders. */
  readonly folders: readonly string[];
  readonly isTrusted: boolean;
  /** The hosts that may be sent a document as it is edited. Commands ask through `openGate`. */
  readonly typingHosts: readonly string[];
  /** These are read once, when the server starts. */
  readonly noCache: boolean;
  readonly cacheDir: string | undefined;
  readonly cacheSize: number | undefined;
}

export interface DocumentState {
  readonly uri: string;
  readonly version: number;
  readonly counts: Counts;
  /** Passages that are still waiting for the models. */
  readonly pending: number;
  /** Absent until the models are open. */
  readonly rule: Rule | undefined;
  /** Passages that wait for a scan, because the victim is a server. They count as unchecked. */
  readonly unsent: number;
  readonly suspects: readonly { readonly range: Range; readonly probability: number }[];
  /** Why the document cannot be checked at all. */
  readonly failure: string | undefined;
}

/** A text for the panel. */
export interface Subject extends Labelled {
  /** Decides which configuration applies. */
  readonly uri: string;
  readonly title: string;
}

export interface Explanation {
  readonly assessment: Assessment;
  readonly scale: Scale;
  readonly victim: string | undefined;
  readonly discriminator: string | undefined;
  readonly isDemonstration: boolean;
  readonly isStandIn: boolean;
}

/** Asks the victim again, with the tokens masked that a reviewer chose. */
export interface ProbeRequest {
  readonly subject: Subject;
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

/** Of each kind of item in a file. The tree grows slow beyond this many children of one node. */
export const MOST_LISTED = 2000;

/** A record is one finding's text, shown as a read-only document. */
export const RECORD_SCHEME = 'rtd-guard';

export function isRecord(uri: string): boolean {
  return uri.startsWith(`${RECORD_SCHEME}:`);
}

export interface ScanRequest {
  readonly paths: readonly string[];
  /** Makes it a pilot on this many random rows. */
  readonly sample?: number;
}

/** What a scan found in one file. */
export interface Listing {
  readonly uri: string;
  /** These two are the file's as it was read. */
  readonly size: number;
  readonly mtimeMs: number;
  /** Whether the editor shows it as it was read, and can check it as it is edited. */
  readonly isEditable: boolean;
  readonly fields: { readonly description: string; readonly isGuessed: boolean } | undefined;
  readonly counts: Counts;
  readonly labelDoubts: number;
  readonly items: readonly ScanItem[];
}

export type ScanItem = CheckedItem | UncheckedItem;

export interface CheckedItem {
  /** A clear row is an item only if it contradicts its trusted label. */
  readonly status: 'flagged' | 'clear';
  /** Tells it from the other passages of its file. */
  readonly key: string;
  readonly subject: Subject;
  readonly place: string;
  /** Absent in a binary file. */
  readonly range: Range | undefined;
  readonly score: number;
  readonly hasOddCharacters: boolean;
  readonly explanation: string;
}

export interface UncheckedItem {
  readonly status: 'unchecked';
  /** Counts from 1. */
  readonly line: number | undefined;
  /** Absent when the reason concerns the file. */
  readonly place: string | undefined;
  readonly reason: string;
}

export interface ScanProgress {
  /** Of the files that have news. They hold only the items that are new. */
  readonly updates: readonly Listing[];
  readonly counts: Counts;
  readonly progress: Progress;
}

export interface ScanResult {
  readonly counts: Counts;
  readonly skipped: readonly { readonly uri: string; readonly reason: string }[];
  readonly models: readonly string[];
  readonly rules: readonly Rule[];
  readonly warning: string | undefined;
  readonly isCancelled: boolean;
  readonly failure: string | undefined;
  readonly forecast: Forecast | undefined;
}

export type FieldChoice = Pick<ReadingOptions, 'pairField' | 'idField' | 'labelField'> & { readonly field: string[] };

export interface FieldPreview {
  readonly fields: readonly { readonly name: string; readonly examples: readonly string[] }[];
  /** What a scan would take now. */
  readonly chosen: FieldChoice;
}

export interface ConnectionTest {
  /** The victim and what describes its server, not yet validated. */
  readonly choice: object;
  readonly dataset: string | undefined;
}

/** What came of some work, in words. */
export interface Outcomes {
  readonly lines: readonly (readonly [topic: string, outcome: string])[];
}

export interface ConnectionReport extends Outcomes {
  /** Whether a configuration file would beat the choice. */
  readonly isOverridden: boolean;
}

export interface CalibrationRequest {
  readonly uri: string;
  readonly goal: Goal;
}

export interface StandInRequest {
  /** Of the dataset. */
  readonly uri: string;
  readonly folder: string;
}

export const toServer = {
  configure: new NotificationType<EditorSettings>('rtdGuard/configure'),
  /** Checks a document for the rest of the session, although `include` does not name it. */
  watch: new NotificationType<{ uri: string }>('rtdGuard/watch'),
  /** What is on screen, by document. */
  visibleRanges: new NotificationType<Record<string, Range[]>>('rtdGuard/visibleRanges'),
  /** What would have to be downloaded to check the resource, in words. */
  pendingDownload: new RequestType<{ uri: string | undefined; choice?: object }, string | null, void>(
    'rtdGuard/pendingDownload',
  ),
  testConnection: new RequestType<ConnectionTest, Attempt<ConnectionReport>, void>('rtdGuard/testConnection'),
  /** The decoded text in a range, or the passage at an empty one. */
  subjectAt: new RequestType<{ uri: string; range: Range }, Subject | null, void>('rtdGuard/subjectAt'),
  explain: new RequestType<Subject, Attempt<Explanation>, void>('rtdGuard/explain'),
  probe: new RequestType<ProbeRequest, Attempt<Assessment>, void>('rtdGuard/probe'),
  calibrate: new RequestType<CalibrationRequest, Attempt<Outcomes>, void>('rtdGuard/calibrate'),
  fitStandIn: new RequestType<StandInRequest, Attempt<Outcomes>, void>('rtdGuard/fitStandIn'),
  previewFields: new RequestType<{ uri: string }, Attempt<FieldPreview>, void>('rtdGuard/previewFields'),
  saveFields: new RequestType<{ uri: string; choice: FieldChoice }, Attempt<{ path: string }>, void>(
    'rtdGuard/saveFields',
  ),
  scan: new RequestType<ScanRequest, Attempt<ScanResult>, void>('rtdGuard/scan'),
  pauseScan: new NotificationType<{ isPaused: boolean }>('rtdGuard/pauseScan'),
};

export const toExtension = {
  /** Asks for the user's consent to a host, and for its key. */
  openGate: new RequestType<{ origin: string }, { key: string | undefined } | { refusal: string }, void>(
    'rtdGuard/openGate',
  ),
  recordAt: new RequestType<{ uri: string }, Subject | null, void>('rtdGuard/recordAt'),
  documentState: new NotificationType<DocumentState>('rtdGuard/documentState'),
  /** The document was closed, or is no longer checked. */
  documentReleased: new NotificationType<{ uri: string }>('rtdGuard/documentReleased'),
  scanProgress: new NotificationType<ScanProgress>('rtdGuard/scanProgress'),
  steps: new NotificationType<{ done: number; total: number }>('rtdGuard/steps'),
  notice: new NotificationType<Notice>('rtdGuard/notice'),
  download: new NotificationType<DownloadProgress>('rtdGuard/download'),
};

/** The one command that a hover may link to. It takes a document's URI and a position. */
export const OPEN_PANEL_COMMAND = 'rtdGuard.openPanel';

export type ToWebview =
  /** Without an explanation while that is being worked out. */
  | { readonly type: 'show'; readonly subject: Subject; readonly explanation?: Attempt<Explanation> }
  | { readonly type: 'probed'; readonly id: number; readonly probe: Attempt<Assessment> };

export type FromWebview =
  | { readonly type: 'ready' }
  | { readonly type: 'probe'; readonly id: number; readonly suspects: readonly Token[] }
  | { readonly type: 'chooseVictim' };
