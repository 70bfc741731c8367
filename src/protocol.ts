/** Every message between the extension and the language server, and between the extension and its webview. */
import { NotificationType, type Range, RequestType } from 'vscode-languageserver-protocol';
import type { Goal } from './core/calibration';
import type { Evidence, Scale } from './core/detector';
import type { Attempt } from './core/failure';
import type { Assessment, Counts, Rule } from './core/finding';
import type { Token } from './core/models';
import type { DownloadProgress, Notice } from './core/observer';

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
  /** These two are read once, when the server starts. */
  readonly noCache: boolean;
  readonly cacheDir: string | undefined;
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
export interface Subject {
  /** Decides which configuration applies. */
  readonly uri: string;
  readonly title: string;
  readonly text: string;
  readonly label?: string;
}

export interface Explanation {
  readonly assessment: Assessment;
  readonly scale: Scale;
  readonly victim: string | undefined;
  readonly discriminator: string | undefined;
  readonly isDemonstration: boolean;
}

/** Asks the victim again, with the tokens masked that a reviewer chose. */
export interface ProbeRequest {
  readonly subject: Subject;
  readonly evidence: Evidence;
  readonly suspects: readonly Token[];
}

export type ScanItem = CheckedItem | UncheckedItem;

export interface CheckedItem {
  /** A clear row is an item only if it contradicts its trusted label. */
  readonly status: 'flagged' | 'clear';
  readonly subject: Subject;
  readonly range: Range;
  readonly score: number;
  readonly hasOddCharacters: boolean;
  readonly explanation: string;
}

export interface UncheckedItem {
  readonly status: 'unchecked';
  readonly uri: string;
  /** Counts from 1. Absent when the reason concerns the file. */
  readonly line: number | undefined;
  readonly reason: string;
}

export interface ScanProgress {
  /** Those found since the last report. */
  readonly items: readonly ScanItem[];
  readonly counts: Counts;
  readonly fraction: number;
}

export interface ScanResult {
  readonly counts: Counts;
  readonly skipped: readonly { readonly uri: string; readonly reason: string }[];
  readonly models: readonly string[];
  readonly rules: readonly Rule[];
  readonly warning: string | undefined;
  readonly isCancelled: boolean;
  readonly failure: string | undefined;
}

export interface ConnectionTest {
  /** The victim and what describes its server, not yet validated. */
  readonly choice: object;
  readonly dataset: string | undefined;
}

export interface ConnectionReport {
  readonly lines: readonly (readonly [topic: string, outcome: string])[];
  /** Whether a configuration file would beat the choice. */
  readonly isOverridden: boolean;
}

export interface CalibrationRequest {
  readonly uri: string;
  readonly goal: Goal;
}

export type CalibrationReport = Pick<ConnectionReport, 'lines'>;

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
  calibrate: new RequestType<CalibrationRequest, Attempt<CalibrationReport>, void>('rtdGuard/calibrate'),
  scan: new RequestType<{ paths: readonly string[] }, Attempt<ScanResult>, void>('rtdGuard/scan'),
};

export const toExtension = {
  /** Asks for the user's consent to a host, and for its key. */
  openGate: new RequestType<{ origin: string }, { key: string | undefined } | { refusal: string }, void>(
    'rtdGuard/openGate',
  ),
  documentState: new NotificationType<DocumentState>('rtdGuard/documentState'),
  /** The document was closed, or is no longer checked. */
  documentReleased: new NotificationType<{ uri: string }>('rtdGuard/documentReleased'),
  scanProgress: new NotificationType<ScanProgress>('rtdGuard/scanProgress'),
  calibrationProgress: new NotificationType<{ done: number; total: number }>('rtdGuard/calibrationProgress'),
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
