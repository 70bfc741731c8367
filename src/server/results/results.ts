import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { group, least, sort } from 'd3-array';
import { URI } from 'vscode-uri';
import { itemAt, messageOf } from '../../core/failure';
import type { Listing, Location, PanelText } from '../../protocol';
import type { Recorded } from '../../store/verdict-file';
import { dataFileOf, pathOf } from '../paths';
import type { Services } from '../services';
import { findingsWith, idOf, IndexedFinding } from './indexed-finding';
import { listingOf, locationOf } from './listing';
import { LogReviews } from './log-reviews';
import { ScanLog, type ScannedFile } from './scan-log';
import { standoutsIn } from './standouts';

/** Each redraws the tree and the desk, on the same cores that run the models. */
const PUBLISH_INTERVAL_MS = 250;
/** Each also goes through the whole of a log, so those of millions of rows come less often. */
const MOST_SHARE_OF_TIME = 0.1;

/**
 * The one copy of what is known of each scanned file. The tree, the Problems list and the desk are views of it, and
 * it outlives the window. The `Refresher` keeps it true.
 */
export class Results {
  /** Rises with every change. */
  revision = 0;
  private readonly byUri = new Map<string, ScanLog>();
  private readonly reviews: LogReviews;
  private readonly unpublished = new Set<ScanLog>();
  private interval = PUBLISH_INTERVAL_MS;
  private timer: NodeJS.Timeout | undefined;

  /** @param isStored whether new logs are written to the folder. If not, they last as long as the window. */
  constructor(
    private readonly folder: string,
    private isStored: boolean,
    private readonly services: Pick<Services, 'observer' | 'verdicts'>,
    private readonly send: (changed: Listing[], uris: string[]) => void,
  ) {
    this.reviews = new LogReviews(services.verdicts, () => this.revision++);
  }

  get logs(): ScanLog[] {
    return [...this.byUri.values()];
  }

  of(uri: string): ScanLog | undefined {
    return this.byUri.get(uri);
  }

  /** Those that were audited together with it, or else itself. */
  datasetOf(log: ScanLog): ScanLog[] {
    const key = datasetKeyOf(log);
    return this.logs.filter((other) => datasetKeyOf(other) === key);
  }

  /** Gives the files whose logs it has taken off the disk, which must be rebuilt. */
  setStored(isStored: boolean): ScannedFile[] {
    const removed = this.isStored && !isStored ? this.logs : [];
    this.isStored = isStored;
    this.remove(removed);
    return removed.map(({ scanned }) => scanned);
  }

  isPublished(uri: string): boolean {
    return ![...this.unpublished].some(({ scanned }) => scanned.uri === uri);
  }

  /** A new log, which no view shows until it is `put`. */
  draft(scanned: ScannedFile): ScanLog {
    return ScanLog.begin(this.isStored ? this.folder : undefined, scanned, this.services.observer);
  }

  put(log: ScanLog): void {
    this.of(log.scanned.uri)?.remove();
    this.show(log);
  }

  /** Like `put`, but leaves the last log's file on disk. */
  show(log: ScanLog): void {
    this.byUri.set(log.scanned.uri, log);
    this.touch([log]);
  }

  remove(logs: readonly ScanLog[]): void {
    for (const log of logs) {
      log.remove();
      this.byUri.delete(log.scanned.uri);
    }
    this.touch([]);
  }

  /** To be called when some have changed, or their verdicts may have. */
  touch(logs: Iterable<ScanLog>): void {
    this.revision++;
    for (const log of logs) this.unpublished.add(log);
    this.timer ??= setTimeout(() => this.publish(), this.interval).unref();
  }

  /** Those of the data files in the same folders as some paths, which share one file of verdicts. */
  touchBeside(paths: readonly string[]): void {
    const folders = new Set(paths.map((path) => dirname(path)));
    this.touch(this.logs.filter(({ scanned }) => folders.has(dirname(dataFileOf(scanned.uri)))));
  }

  /** Tells the editor now of any change that it has not heard of. */
  publish(): void {
    if (!this.timer) return;
    this.timer = void clearTimeout(this.timer);
    // A verdict in one file can change who stands out in all of its dataset.
    const datasets = [...group(this.logs, datasetKeyOf).values()]
      .filter((logs) => logs.some((log) => this.unpublished.has(log)))
      .map((logs) => logs.filter((log) => this.unpublished.has(log) || log.scanned.audit?.groups));
    this.unpublished.clear();
    try {
      this.review(datasets.flat());
    } catch (error) {
      this.services.observer.notice({ kind: 'warning', message: messageOf(error) });
    }
    const began = performance.now();
    const changed = datasets.flatMap((logs) => {
      const standouts = standoutsIn(logs);
      return logs.map((log) => listingOf(log, standouts));
    });
    this.send(changed, [...this.byUri.keys()]);
    this.interval = Math.max(PUBLISH_INTERVAL_MS, (performance.now() - began) / MOST_SHARE_OF_TIME);
  }

  /** Brings the findings' reviews up to date with the files of verdicts. Gives those that have lapsed, by data file. */
  review(logs: readonly ScanLog[]): Map<string, readonly Recorded[]> {
    return new Map(logs.map((log) => [dataFileOf(log.scanned.uri), this.reviews.update(log)]));
  }

  /** After an edit, it is the passage with the same text that lies nearest to where it was. */
  findingWith(id: string): IndexedFinding | undefined {
    const [name, place, key = ''] = id.split(':');
    const [log, position] = [this.logs.find((other) => other.name === name), Number(place)];
    if (!log) return undefined;
    const there = position < log.index.length ? new IndexedFinding(log, position) : undefined;
    if (there && idOf(there) === id) return there;
    return least(findingsWith(log, key), (other) => Math.abs(other.position - position));
  }

  /** Of the file that a resource is, or that a record came from. */
  logAt(uri: string): ScanLog | undefined {
    const path = pathOf(uri);
    return path === undefined ? undefined : this.of(URI.file(path).toString());
  }

  recordAt(uri: string): PanelText | null {
    const finding = this.findingWith(URI.parse(uri).query);
    return (finding && panelTextIn(finding)) ?? null;
  }

  locate(id: string): Location | null {
    const finding = this.findingWith(id);
    return finding ? locationOf(finding, itemAt(ScanLog.storedOf([finding]), 0)) : null;
  }

  /** What the last window left. A draft that it had not finished gives way to the log that it was to replace. */
  async load(): Promise<void> {
    if (!this.isStored) await rm(this.folder, { recursive: true, force: true }).catch(() => undefined);
    const logs = await ScanLog.loadAll(this.folder, this.services.observer);
    for (const log of sort(
      logs,
      ({ scanned }) => scanned.uri,
      ({ scanned }) => scanned.ending !== undefined,
    )) {
      if (!log.scanned.ending) log.endEarly('the scan was interrupted');
      this.put(log);
    }
    this.touch([]);
  }
}

export function datasetKeyOf({ scanned }: ScanLog): string {
  return JSON.stringify(scanned.audit?.dataset ?? scanned.uri);
}

export function panelTextIn(finding: IndexedFinding): PanelText | undefined {
  const { log, position } = finding;
  const stored = ScanLog.storedOf([finding, { log, position: log.index.starts.at(position) }]);
  const [{ panelText }, first] = [itemAt(stored, 0), itemAt(stored, 1)];
  return panelText && { ...panelText, cells: (first.panelText ?? first.row)?.cells, uri: log.scanned.uri };
}
