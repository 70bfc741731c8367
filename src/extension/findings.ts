import { statSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { type Disposable, EventEmitter, type LogOutputChannel, Uri } from 'vscode';
import { codeOf, messageOf } from '../core/failure';
import { type CheckedItem, type Listing, MOST_LISTED, type ScanItem, type ScanResult } from '../protocol';

/** A file of another version is left unread. Scanning again brings its findings back from the result cache. */
const VERSION = 1;
const SAVE_INTERVAL_MS = 10_000;

export interface LastScan extends Pick<ScanResult, 'skipped' | 'models'> {
  readonly paths: readonly string[];
  readonly outcome: string;
  readonly isFinished: boolean;
}

interface Saved {
  readonly version: number;
  readonly listings: readonly Listing[];
  readonly lastScan: LastScan | undefined;
}

/** What scans from disk have found, by file. It is kept in the workspace's storage, so it outlives the window. */
export class Findings implements Disposable {
  lastScan: LastScan | undefined;
  readonly loaded: Promise<void>;
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly byUri = new Map<string, Listing>();
  /** The files that the present scan has reached. Any other still shows what an earlier scan found. */
  private readonly reached = new Set<string>();
  private saving = Promise.resolve();
  private savedAt = -Infinity;

  constructor(
    private readonly file: string,
    private readonly log: LogOutputChannel,
  ) {
    this.loaded = this.load();
  }

  get listings(): Listing[] {
    return [...this.byUri.values()];
  }

  of(uri: string): Listing | undefined {
    return this.byUri.get(uri);
  }

  itemAt(uri: string, key: string): CheckedItem | undefined {
    return checkedIn(this.of(uri)?.items ?? []).find((item) => item.key === key);
  }

  /** If the window closes before `end`, the next one says so. */
  begin(paths: readonly string[]): void {
    this.reached.clear();
    const outcome = 'The last scan was interrupted, so some rows were not checked. Resume it to go on.';
    this.lastScan = { paths, outcome, isFinished: false, skipped: [], models: [] };
    this.savedAt = -Infinity;
    this.changed.fire();
  }

  update(updates: readonly Listing[]): void {
    for (const update of updates) {
      const earlier = this.reached.has(update.uri) ? (this.of(update.uri)?.items ?? []) : [];
      this.reached.add(update.uri);
      this.byUri.set(update.uri, { ...update, items: shortlist([...earlier, ...update.items]) });
    }
    this.changed.fire();
    if (performance.now() - this.savedAt > SAVE_INTERVAL_MS) void this.save();
  }

  async end(outcome: string, result: ScanResult | undefined): Promise<void> {
    const paths = this.lastScan?.paths ?? [];
    const isFinished = result !== undefined && !result.isCancelled && result.failure === undefined;
    this.lastScan = { paths, outcome, isFinished, skipped: result?.skipped ?? [], models: result?.models ?? [] };
    for (const { uri } of isFinished ? this.listings : []) {
      const isCovered = paths.some((path) => (Uri.parse(uri).fsPath + sep).startsWith(path + sep));
      if (isCovered && !this.reached.has(uri)) this.byUri.delete(uri);
    }
    this.changed.fire();
    await this.save();
  }

  async clear(): Promise<void> {
    this.byUri.clear();
    this.lastScan = undefined;
    this.changed.fire();
    await this.save();
  }

  /** To be called when a file may have changed on disk. */
  touch(uri: Uri): void {
    if (this.byUri.has(uri.toString())) this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }

  private async load(): Promise<void> {
    try {
      const saved = JSON.parse(await readFile(this.file, 'utf8')) as Saved;
      if (saved.version !== VERSION) return;
      for (const listing of saved.listings) this.byUri.set(listing.uri, listing);
      this.lastScan = saved.lastScan;
      this.changed.fire();
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') {
        this.log.warn(`The last scan's findings cannot be read (${messageOf(error)}). Scan again.`);
      }
    }
  }

  private save(): Promise<void> {
    this.savedAt = performance.now();
    const write = async (): Promise<void> => {
      const saved: Saved = { version: VERSION, listings: this.listings, lastScan: this.lastScan };
      await mkdir(dirname(this.file), { recursive: true });
      await writeFile(`${this.file}.tmp`, JSON.stringify(saved), { mode: 0o600 });
      await rename(`${this.file}.tmp`, this.file);
    };
    return (this.saving = this.saving.then(write).catch((error: unknown) => {
      this.log.warn(`The findings cannot be saved (${messageOf(error)}), so they last only as long as this window.`);
    }));
  }
}

/** Whether the file is no longer what was scanned, so that the places of its findings cannot be trusted. */
export function isOutdated({ uri, size, mtimeMs }: Listing): boolean {
  try {
    const now = statSync(Uri.parse(uri).fsPath);
    return now.size !== size || now.mtimeMs !== mtimeMs;
  } catch {
    return mtimeMs !== 0;
  }
}

export function checkedIn(items: readonly ScanItem[]): CheckedItem[] {
  return items.filter((item) => item.status !== 'unchecked');
}

/** The worst flagged, then the worst label doubts, then the unchecked, of which those about the whole file come first. */
function shortlist(items: readonly ScanItem[]): ScanItem[] {
  const ranked = checkedIn(items).sort((a, b) => b.score - a.score);
  const unchecked = items.filter((item) => item.status === 'unchecked');
  const kinds = [
    ranked.filter(({ status }) => status === 'flagged'),
    ranked.filter(({ status }) => status === 'clear'),
    unchecked.sort((a, b) => Number(a.place !== undefined) - Number(b.place !== undefined)),
  ];
  return kinds.flatMap<ScanItem>((kind) => kind.slice(0, MOST_LISTED));
}
