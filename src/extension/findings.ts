import { Disposable, EventEmitter, type Memento, type Uri } from 'vscode';
import { VERDICTS_FILE } from '../core/review';
import {
  type Activity,
  type ListedChecked,
  type ListedFinding,
  type Listing,
  type ScanResult,
  toExtension,
  toServer,
} from '../protocol';
import type { Server } from './language-server';

const LAST_SCAN = 'lastScan';

export interface LastScan extends Pick<ScanResult, 'skipped' | 'models'> {
  readonly paths: readonly string[];
  readonly outcome: string;
  readonly isFinished: boolean;
}

/** The server's latest word on what scans have found, and how the last scan went. */
export class Findings implements Disposable {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly activityChanged = new EventEmitter<void>();
  readonly onDidChangeActivity = this.activityChanged.event;
  private byUri = new Map<string, Listing>();
  private progress: string | undefined;
  private readonly listeners: Disposable;

  constructor(
    private readonly memory: Memento,
    private readonly server: Server,
  ) {
    const listener = server.on(toExtension.listings, ({ changed, uris }) => {
      const known = new Map([...this.byUri, ...changed.map((listing) => [listing.uri, listing] as const)]);
      this.byUri = new Map(uris.flatMap((uri) => known.get(uri) ?? []).map((listing) => [listing.uri, listing]));
      this.changed.fire();
    });
    this.listeners = Disposable.from(this.changed, this.activityChanged, listener);
  }

  get lastScan(): LastScan | undefined {
    return this.memory.get<LastScan>(LAST_SCAN);
  }

  get activity(): Activity {
    if (this.progress !== undefined) return { state: 'running', message: this.progress };
    return {
      state: this.lastScan?.isFinished === false ? 'unfinished' : 'idle',
      message: this.lastScan?.outcome ?? '',
    };
  }

  get listings(): Listing[] {
    return [...this.byUri.values()];
  }

  of(uri: string): Listing | undefined {
    return this.byUri.get(uri);
  }

  /** If the window closes before `end`, the next one says so. */
  async begin(paths: readonly string[]): Promise<void> {
    const outcome = 'The last scan was interrupted, so some rows were not checked. Resume it to go on.';
    await this.remember({ paths, outcome, isFinished: false, skipped: [], models: [] });
  }

  /** Undefined when no scan runs. */
  showProgress(progress: string | undefined): void {
    this.progress = progress;
    this.activityChanged.fire();
  }

  async end(outcome: string, result: ScanResult | undefined): Promise<void> {
    const isFinished = result !== undefined && !result.isCancelled && result.failure === undefined;
    await this.remember({
      paths: this.lastScan?.paths ?? [],
      outcome,
      isFinished,
      skipped: result?.skipped ?? [],
      models: result?.models ?? [],
    });
  }

  async clear(): Promise<void> {
    await this.server.notify(toServer.clearFindings, {});
    await this.remember(undefined);
  }

  /** To be called when a file may have changed on disk. */
  async touch(uri: Uri): Promise<void> {
    const matters = this.byUri.has(uri.toString()) || uri.path.endsWith(VERDICTS_FILE);
    if (matters && this.server.isRunning) await this.server.notify(toServer.touch, { uri: uri.toString() });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async remember(lastScan: LastScan | undefined): Promise<void> {
    const saved = this.memory.update(LAST_SCAN, lastScan);
    this.changed.fire();
    this.activityChanged.fire();
    await saved;
  }
}

export function checkedIn(findings: readonly ListedFinding[]): ListedChecked[] {
  return findings.filter((finding) => finding.status !== 'unchecked');
}
