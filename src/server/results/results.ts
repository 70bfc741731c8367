import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { URI } from 'vscode-uri';
import { itemAt, messageOf, Problem } from '../../core/failure';
import type { Listing, Location, PanelText } from '../../protocol';
import { placeKey, reviewFrom, type Reviews } from '../../store/reviews';
import type { Records } from '../../store/verdict-file';
import type { Services } from '../services';
import { isOutdated, listingOf, locationOf } from './listing';
import { type IndexedFinding, ScanLog, type ScannedFile } from './scan-log';

/** Each redraws the tree and the desk, on the same cores that run the models. */
const PUBLISH_INTERVAL_MS = 1000;

/** How far a log's findings have been given their reviews. */
interface Reviewed {
  readonly records: Records;
  readonly reviews: Reviews;
  findings: number;
  lapsed?: number;
}

/** What scans from disk have found, by file, with the verdicts. It outlives the window. */
export class Results {
  /** Rises with every change. */
  revision = 0;
  readonly loaded: Promise<void>;
  private readonly byUri = new Map<string, ScanLog>();
  private readonly reviewed = new WeakMap<ScanLog, Reviewed>();
  private readonly unpublished = new Set<ScanLog>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly services: Pick<Services, 'engine' | 'workspace' | 'observer' | 'verdicts'>,
    private readonly send: (changed: Listing[], uris: string[]) => void,
  ) {
    this.loaded = this.load();
  }

  get logs(): ScanLog[] {
    return [...this.byUri.values()];
  }

  /** Takes the place of what an earlier scan found in the file. */
  begin(scanned: ScannedFile): ScanLog {
    const log = ScanLog.begin(this.folder, scanned, this.services.observer);
    this.byUri.set(scanned.uri, log);
    return log;
  }

  remove(logs: readonly ScanLog[]): void {
    for (const log of logs) {
      log.remove();
      this.byUri.delete(log.scanned.uri);
    }
    this.touch([]);
  }

  /** To be called when some have changed, or their files or verdicts may have. */
  touch(logs: Iterable<ScanLog>): void {
    this.revision++;
    for (const log of logs) this.unpublished.add(log);
    this.timer ??= setTimeout(() => this.publish(), PUBLISH_INTERVAL_MS).unref();
  }

  /** Those of the data files in the same folders as some paths, which share one file of verdicts. */
  touchBeside(paths: readonly string[]): void {
    const folders = new Set(paths.map((path) => dirname(path)));
    this.touch(this.logs.filter(({ scanned }) => folders.has(dirname(URI.parse(scanned.uri).fsPath))));
  }

  publish(): void {
    this.timer = void clearTimeout(this.timer);
    const changed = this.logs.filter((log) => this.unpublished.has(log));
    this.unpublished.clear();
    try {
      this.review(changed);
      this.send(changed.map(listingOf), [...this.byUri.keys()]);
    } catch (error) {
      this.services.observer.notice({ kind: 'warning', message: messageOf(error) });
    }
  }

  /** Gives a log the threshold that is now in force, if that is one for its scores. */
  retune(log: ScanLog): void {
    const { uri, identity, criterion } = log.scanned;
    const options = this.services.workspace.optionsFor(uri);
    const checker = this.services.engine.lastCheckerFor(options);
    const judge = checker?.judgeFor(options);
    const now = JSON.stringify([checker?.identity, options.trustLabels]);
    if (judge && now === (identity ?? now)) {
      log.note({ identity: now, criterion: judge.criterion, calibration: judge.calibration });
    } else if (options.threshold !== undefined && options.detector === criterion?.detector) {
      log.note({ criterion: { ...criterion, threshold: options.threshold, calibration: 'manual' } });
    }
  }

  retuneAll(): void {
    for (const log of this.logs) {
      try {
        if (log.scanned.criterion) this.retune(log);
      } catch (error) {
        if (!(error instanceof Problem)) throw error; // A faulty configuration is the next scan's to report.
      }
    }
    this.touch(this.logs);
  }

  /** Brings the findings' reviews up to date with the files of verdicts. Gives how many verdicts have lapsed. */
  review(logs: readonly ScanLog[]): number {
    return logs.reduce((lapsed, log) => lapsed + this.reviewOne(log), 0);
  }

  findingWith(id: string): IndexedFinding | undefined {
    const [name, index, key] = id.split(':');
    const findings = this.logs.find((log) => log.name === name)?.findings;
    const finding = findings?.[Number(index)];
    return key === undefined || finding?.key === key ? finding : findings?.find((other) => other.key === key);
  }

  async recordAt(uri: string): Promise<PanelText | null> {
    await this.loaded;
    const finding = this.findingWith(URI.parse(uri).query);
    return (finding && panelTextIn(finding)) ?? null;
  }

  locate(id: string): Location | null {
    const finding = this.findingWith(id);
    return finding ? locationOf(finding, itemAt(ScanLog.storedOf([finding]), 0), isOutdated(finding.log)) : null;
  }

  private reviewOne(log: ScanLog): number {
    const { verdicts } = this.services;
    const file = URI.parse(log.scanned.uri).fsPath;
    let state = this.reviewed.get(log);
    if (state?.records !== verdicts.recordsFor(file)) {
      this.reviewed.set(
        log,
        (state = { records: verdicts.recordsFor(file), reviews: verdicts.reviewsIn(file), findings: 0 }),
      );
      this.revision++;
    }
    for (const finding of log.findings.slice(state.findings)) {
      finding.review = state.reviews.of(finding);
      finding.lapsed = undefined;
    }
    state.findings = log.findings.length;
    if (state.lapsed === undefined && log.scanned.ending === 'whole') {
      const lapsed = state.reviews.lapsed();
      for (const finding of lapsed.size > 0 ? log.findings : []) {
        const record = lapsed.get(placeKey(finding));
        finding.lapsed = record && reviewFrom([record]);
      }
      state.lapsed = lapsed.size;
    }
    return state.lapsed ?? 0;
  }

  private async load(): Promise<void> {
    const logs: ScanLog[] = [];
    for (const name of await readdir(this.folder).catch(() => [])) {
      const log = await ScanLog.load(join(this.folder, name), this.services.observer).catch(() => undefined);
      if (log) logs.push(log);
    }
    for (const log of logs.sort((a, b) => a.scanned.uri.localeCompare(b.scanned.uri))) {
      if (!log.scanned.ending) endEarly(log, 'the scan was interrupted before the rest of the file');
      this.byUri.set(log.scanned.uri, log);
    }
    this.touch(logs);
    this.publish();
  }
}

export function endEarly(log: ScanLog, reason: string, passages?: number): void {
  log.append([{ reason, passages }]);
  log.note({ ending: 'partial' });
}

export function panelTextIn(finding: IndexedFinding): PanelText | undefined {
  const { panelText } = itemAt(ScanLog.storedOf([finding]), 0);
  return panelText && { ...panelText, uri: finding.log.scanned.uri };
}
