import { URI } from 'vscode-uri';
import { type ExampleResult, leadOf } from '../../core/decision';
import { declared } from '../../core/failure';
import type { Found } from '../../operations/dataset';
import { Scan } from '../../scan/scan';
import type { Job } from '../../scan/workload';
import type { Services } from '../services';
import { Preview } from './preview';
import { Recorder } from './recorder';
import { Refresher } from './refresher';
import { Results } from './results';
import { ScanLog, type ScannedFile } from './scan-log';
import { changesBetween } from './stamps';

/** These change how a scan's evidence is judged, or the evidence of few rows, so its work is still of use. */
const HARMLESS = ['threshold', 'calibration', 'allowWords', 'labelMap'];

const CANCELLED = 'the scan was cancelled';

/** Puts a running scan's findings into the results, in such a way that they are true however it ends. */
export class Recording {
  readonly recorder: Recorder;
  readonly preview: Preview;
  private scan: Scan | undefined;
  private jobs = new Map<string, Job>();

  /** @param onOutdated told when the settings have changed so much that the scan is of no more use. */
  constructor(
    private readonly parts: Services & { readonly results: Results; readonly refresher: Refresher },
    found: Found,
    private readonly onOutdated: () => void,
  ) {
    // A file keeps its earlier findings until this scan has some for it.
    const begin = (scanned: ScannedFile): ScanLog => {
      const log = parts.results.draft(scanned);
      if (!this.preview.isShown) parts.results.put(log);
      return log;
    };
    this.recorder = new Recorder(parts.stamps, begin, found);
    this.preview = new Preview(parts, this.recorder);
    for (const file of this.recorder.files) parts.scanning.files.add(file);
  }

  begin(scan: Scan): void {
    this.scan = scan;
    this.recorder.noteAudit(scan);
    this.jobs = new Map(scan.jobs.map((job) => [job.input.file, job]));
  }

  add(results: readonly ExampleResult[]): void {
    this.recorder.add(results, this.scan?.failure && stoppedBy(this.scan.failure));
    this.countUnreached(new Set(results.map((result) => leadOf(result).origin.file)));
  }

  /** Makes what has come so far known to the editor. */
  show({ isLast = false } = {}): void {
    if (this.preview.isShown) this.showPreview(isLast);
    else this.showLogs(isLast);
    this.parts.results.publish();
    if (isLast) this.parts.scanning.files.clear();
    else if (this.hasOtherSettings()) this.onOutdated();
  }

  private showLogs(isLast: boolean): void {
    const { results, refresher } = this.parts;
    if (!isLast) this.countUnreached(this.recorder.files.filter((file) => this.isWaiting(file)));
    const changed = this.recorder.takeChanged();
    results.touch(changed);
    refresher.check(urisOf(changed));
    // A log that went stale under the scan has been rebuilt, and gets the rest through the cache.
    refresher.renew(urisOf([...this.recorder.logs.values()].filter(({ isRemoved }) => isRemoved)), {
      isUrgent: isLast,
    });
  }

  /** The audit's own logs take its place if they are whole. Otherwise the cache has more than they do. */
  private showPreview(isLast: boolean): void {
    const [{ preview }, { results, refresher }] = [this, this.parts];
    if (isLast) {
      preview.end();
      const logs = [...this.recorder.logs.values()];
      if (logs.length > 0 && logs.every(({ scanned }) => scanned.ending === 'whole') && !preview.isOvertaken) {
        for (const log of logs) results.put(log);
        return refresher.check(urisOf(logs));
      }
      for (const log of logs) log.remove();
    } else preview.renew();
    refresher.renew(preview.uris, { isUrgent: isLast });
  }

  end(): void {
    const [{ recorder }, scan] = [this, declared(this.scan)];
    const unfinished = new Map(scan.remainder.map(({ file, rows }) => [file, rows]));
    for (const file of new Set([...this.recorder.files, ...recorder.logs.keys()])) {
      if (!unfinished.has(file)) recorder.logOf(file).note({ ending: 'whole' });
      else if (recorder.logs.has(file) || this.preview.isShown || !this.parts.results.of(URI.file(file).toString())) {
        recorder.logOf(file).endEarly(CANCELLED, unfinished.get(file));
      }
    }
    this.show({ isLast: true });
  }

  /** The files are listed although the scan failed or was cancelled early, so that none passes for clear. */
  abandon(failure: string | undefined): void {
    const reason = failure === undefined ? CANCELLED : stoppedBy(failure);
    for (const file of this.preview.isShown ? [] : this.recorder.files) {
      const log = this.recorder.logs.get(file);
      log?.endEarly(reason, Math.max(1, log.unreached));
      this.parts.refresher.include(URI.file(file).toString(), reason, this.recorder.dataset);
    }
    this.show({ isLast: true });
  }

  /** In a pause, the files that the scan has not come to are listed too, unless they have earlier findings. */
  private isWaiting(file: string): boolean {
    const [log, { scanning, results }] = [this.recorder.logs.get(file), this.parts];
    return log ? log.unreached > 0 : scanning.isPaused && !results.of(URI.file(file).toString());
  }

  /** A file that has not been counted yet has at least one row to come. */
  private countUnreached(files: Iterable<string>): void {
    for (const file of files) {
      const job = this.jobs.get(file);
      this.recorder.logOf(file).unreached = this.scan && !job ? 0 : ((job && this.scan?.rowsLeftOf(job)) ?? 1);
    }
  }

  private hasOtherSettings(): boolean {
    const [next] = this.scan?.remainder ?? [];
    if (!next) return false;
    const changes = changesBetween(
      this.recorder.stampOf(next.file),
      this.parts.stamps.of(URI.file(next.file).toString()),
    );
    return changes.some((key) => key !== 'content' && !HARMLESS.includes(key));
  }
}

function urisOf(logs: readonly ScanLog[]): string[] {
  return logs.map(({ scanned }) => scanned.uri);
}

function stoppedBy(failure: string): string {
  return `the scan stopped early. ${failure.replace(/\.$/, '')}`;
}
