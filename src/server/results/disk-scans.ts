import { EventEmitter, once } from 'node:events';
import { sep } from 'node:path';
import { sum } from 'd3-array';
import { URI } from 'vscode-uri';
import { messageOf } from '../../core/failure';
import { findInputs, scanOf } from '../../operations/scan';
import type { ScanProgress, ScanRequest, ScanResult } from '../../protocol';
import { Scan } from '../../scan/scan';
import { contextOf } from '../commands';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { namesIn, Recorder } from './recorder';
import { Refresher } from './refresher';
import type { Results } from './results';
import { ScanLog, type ScannedFile } from './scan-log';
import { changesBetween, stampOfOptions } from './stamps';

/** Each report redraws the tree, the desk and the progress bar, on the same cores that run the models. */
const REPORT_INTERVAL_MS = 3000;

/** These change how a scan's evidence is judged, or the evidence of few rows, so its work is still of use. */
const HARMLESS = ['threshold', 'calibration', 'trustLabels', 'allowWords', 'labelMap'];

/** Scans from disk, since the editor hides files above 50 MB from extensions. Only a file that is open is read from there. */
export class DiskScans {
  private isPaused = false;
  private readonly events = new EventEmitter();

  constructor(
    private readonly parts: Services & { readonly results: Results; readonly refresher: Refresher },
    private readonly report: (progress: ScanProgress) => Promise<void>,
  ) {}

  /** It takes effect after the batch that is under way. */
  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    if (!isPaused) this.events.emit('resume');
  }

  async run({ paths, sample }: ScanRequest, cancellation: AbortSignal): Promise<ScanResult> {
    const { scheduler, scanning, stamps, results, refresher } = this.parts;
    this.isPaused = false;
    const outdated = new AbortController();
    const signal = AbortSignal.any([cancellation, outdated.signal]);
    const context = contextOf(this.parts, signal);
    await refresher.current();
    const discovery = stamps.asShown(await findInputs(paths, { isLenient: paths.length > 1 }, context));
    const files = discovery.inputs.map(({ file }) => file);
    // A pilot's findings are only counted, so that they never pass for those of the whole.
    const recorder = sample === undefined ? new Recorder(stamps, (scanned) => this.begin(scanned)) : undefined;
    const flush = (isPaused = false): Promise<void> => {
      if (recorder) this.show(recorder, { isUrgent: false });
      if (recorder && this.hasOtherSettings(scan)) outdated.abort();
      return this.report({ counts: scan.tally.counts, progress: scan.progress, fastOffer: scan.fastOffer, isPaused });
    };
    const scan = scanOf(discovery, context, {
      ...recorder?.scanParts,
      sampling: sample === undefined ? undefined : { rows: sample, seed: 0 },
      clock: scheduler.clock,
      whilePaused: async () => {
        if (this.isPaused) await Promise.all([once(this.events, 'resume', { signal }), flush(true)]);
      },
    });
    let flushedAt = -Infinity;
    for (const file of recorder ? files : []) scanning.add(file);
    try {
      for await (const findings of scan.run(signal)) {
        recorder?.add(findings, scan.failure && stoppedBy(scan.failure));
        if (performance.now() - flushedAt < REPORT_INTERVAL_MS) continue;
        flushedAt = performance.now();
        await flush();
      }
      if (recorder) {
        this.end(
          recorder,
          scan,
          outdated.signal.aborted ? 'the settings changed during the scan' : 'the scan was cancelled',
        );
      }
    } catch (error) {
      if (recorder) this.abandon(recorder, files, stoppedBy(messageOf(error)));
      throw error;
    } finally {
      scanning.clear();
      if (recorder) this.show(recorder, { isUrgent: true });
      refresher.check(); // The scan may have found a model replaced.
      // Other files may hold the same texts. The small ones are worth a look.
      const others = results.logs.filter(
        ({ scanned }) => scanned.isEditable && !recorder?.logs.has(dataFileOf(scanned.uri)),
      );
      refresher.renew(others.map(({ scanned }) => scanned.uri));
      await refresher.current();
      results.publish();
    }
    return { ...resultOf(scan), isCancelled: signal.aborted };
  }

  /** A file keeps its earlier findings until this scan has some for it. */
  private begin(scanned: ScannedFile): ScanLog {
    const log = this.parts.results.draft(scanned);
    this.parts.results.put(log);
    return log;
  }

  /** A log that went stale under the scan has been rebuilt, and gets the rest through the cache. */
  private show(recorder: Recorder, urgency: { isUrgent: boolean }): void {
    const { results, refresher } = this.parts;
    const urisOf = (logs: ScanLog[]): string[] => logs.map(({ scanned }) => scanned.uri);
    const changed = recorder.takeChanged();
    results.touch(changed);
    refresher.check(urisOf(changed));
    refresher.renew(urisOf([...recorder.logs.values()].filter(({ isRemoved }) => isRemoved)), urgency);
    results.publish();
  }

  private hasOtherSettings({ jobs, remainder: [next] }: Scan): boolean {
    const job = jobs.find(({ input }) => input.file === next?.file);
    if (!job) return false;
    const changes = changesBetween(
      stampOfOptions(job.options),
      this.parts.stamps.of(URI.file(job.input.file).toString()),
    );
    return changes.some((key) => key !== 'content' && !HARMLESS.includes(key));
  }

  private end(recorder: Recorder, { remainder, discovery }: Scan, reason: string): void {
    const { results } = this.parts;
    for (const { file, passages } of remainder) {
      if (recorder.logs.has(file) || !results.of(URI.file(file).toString())) {
        recorder.logOf(file).endEarly(reason, passages);
      }
    }
    for (const file of recorder.logs.keys()) {
      if (!recorder.logOf(file).scanned.ending) recorder.logOf(file).note({ ending: 'whole' });
    }
    if (remainder.length > 0) return;
    // What earlier scans found in other files under the same paths is dropped.
    const isLeftOver = (path: string): boolean =>
      !recorder.logs.has(path) && discovery.paths.some((covered) => (path + sep).startsWith(covered + sep));
    results.remove(results.logs.filter(({ scanned }) => isLeftOver(dataFileOf(scanned.uri))));
  }

  /** The files are listed although the scan failed, so that none passes for clear. */
  private abandon(recorder: Recorder, files: readonly string[], reason: string): void {
    for (const file of files) {
      recorder.logs.get(file)?.endEarly(reason);
      this.parts.refresher.include(URI.file(file).toString(), reason);
    }
  }
}

function stoppedBy(failure: string): string {
  return `the scan stopped early. ${failure.replace(/\.$/, '')}`;
}

function resultOf(scan: Scan): Omit<ScanResult, 'isCancelled'> {
  const { tally, remainder, discovery, checkers, criteria, failure, forecast, fastOffer } = scan;
  return {
    counts: { ...tally.counts, unchecked: tally.counts.unchecked + sum(remainder, ({ passages }) => passages ?? 1) },
    skipped: discovery.skipped.map(({ file, reason }) => ({ uri: URI.file(file).toString(), reason })),
    models: [...new Set([...checkers].flatMap(namesIn))],
    rules: [...criteria.values()],
    warning: tally.warning,
    isDemonstration: [...checkers].some(({ isDemonstration }) => isDemonstration),
    ...{ failure, forecast, fastOffer },
  };
}
