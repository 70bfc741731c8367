import { existsSync } from 'node:fs';
import { Disposable, EventEmitter, type Memento, Uri } from 'vscode';
import {
  type Activity,
  type ListedChecked,
  type ListedFinding,
  type Listing,
  type ScanResult,
  toExtension,
  toServer,
} from '../protocol';
import { holds } from './files';
import type { Server } from './language-server';
import { describeListings } from './outcomes';

const LAST_SCAN = 'lastScan';

export interface LastScan extends Pick<ScanResult, 'skipped'> {
  readonly paths: readonly string[];
  /** False if it failed, or its window was closed. */
  readonly isFinished: boolean;
}

/** The server's latest word on each scanned file, and what the last scan was asked for. It keeps no count of its own. */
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
      this.activityChanged.fire();
    });
    this.listeners = Disposable.from(this.changed, this.activityChanged, listener);
  }

  get lastScan(): LastScan | undefined {
    return this.memory.get<LastScan>(LAST_SCAN);
  }

  get activity(): Activity {
    if (this.progress !== undefined) return { state: 'running', message: this.progress };
    return { state: this.toScanAgain.length > 0 ? 'unfinished' : 'idle', message: describeListings(this.listings) };
  }

  /** The files that await a scan, and what a scan that did not finish may not have reached. */
  get toScanAgain(): string[] {
    const { paths = [], isFinished = true } = this.lastScan ?? {};
    const isKnown = (path: string): boolean => this.byUri.has(Uri.file(path).toString());
    const awaiting = this.listings
      .filter(({ needsScan }) => needsScan !== undefined)
      .map(({ uri }) => Uri.parse(uri).fsPath);
    return [...(isFinished ? [] : paths.filter((path) => !isKnown(path) && existsSync(path))), ...awaiting];
  }

  get listings(): Listing[] {
    return [...this.byUri.values()];
  }

  /** What is listed, with a folder that was audited in place of its files. */
  get datasets(): Uri[] {
    const paths = this.listings.flatMap(({ uri, dataset }) =>
      dataset?.length === 1 ? dataset : Uri.parse(uri).fsPath,
    );
    return [...new Set(paths)].map((path) => Uri.file(path));
  }

  of(uri: string): Listing | undefined {
    return this.byUri.get(uri);
  }

  async begin(paths: readonly string[]): Promise<void> {
    const isCovered = (uri: string): boolean => paths.some((path) => holds(Uri.file(path), Uri.parse(uri)));
    await this.remember({
      paths,
      isFinished: false,
      skipped: this.lastScan?.skipped.filter(({ uri }) => !isCovered(uri)) ?? [],
    });
  }

  /** Undefined when no scan runs. */
  showProgress(progress: string | undefined): void {
    this.progress = progress;
    this.activityChanged.fire();
  }

  async end(result: ScanResult | undefined): Promise<void> {
    const { paths = [], skipped = [] } = this.lastScan ?? {};
    // A scan that has come to its end, in whatever way, has listed each file that it did not finish.
    await this.remember({ paths, isFinished: result !== undefined, skipped: [...skipped, ...(result?.skipped ?? [])] });
  }

  async clear(): Promise<void> {
    await this.server.notify(toServer.clearFindings, {});
    await this.remember(undefined);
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
