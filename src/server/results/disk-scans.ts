import { EventEmitter, once } from 'node:events';
import { resolve } from 'node:path';
import { sum } from 'd3-array';
import { URI } from 'vscode-uri';
import { noCounts } from '../../core/counts';
import { type Dataset, withPaths } from '../../core/dataset';
import { declared, messageOf } from '../../core/failure';
import { surgeIn } from '../../core/surge';
import { sumOf } from '../../core/totals';
import { progressOf } from '../../core/wording/progress';
import { areWithin } from '../../disk/paths';
import { passOver } from '../../operations/audit';
import type { Context } from '../../operations/context';
import { findDataset, type Found } from '../../operations/dataset';
import { warnOfForeignVerdicts } from '../../operations/foreign-verdicts';
import { datasetToAudit, remember } from '../../operations/recall';
import { firstFileIn } from '../../operations/scan';
import type { ScanProgress, ScanRequest, ScanResult } from '../../protocol';
import type { Discovery } from '../../scan/discovery';
import { Scan } from '../../scan/scan';
import { contextOf } from '../commands';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { namesIn } from './recorder';
import { Recording } from './recording';
import { Refresher } from './refresher';
import type { Results } from './results';

/** Each report redraws the tree, the desk and the progress bar, on the same cores that run the models. */
const REPORT_INTERVAL_MS = 3000;

/** Scans from disk, since the editor hides files above 50 MB from extensions. Only a file that is open is read from there. */
export class DiskScans {
  private readonly events = new EventEmitter();

  constructor(
    private readonly parts: Services & { readonly results: Results; readonly refresher: Refresher },
    private readonly report: (progress: ScanProgress) => Promise<void>,
  ) {}

  /** It takes effect after the batch that is under way. */
  setPaused(isPaused: boolean): void {
    this.parts.scanning.isPaused = isPaused;
    if (!isPaused) this.events.emit('resume');
  }

  async run({ paths, against, sample }: ScanRequest, cancellation: AbortSignal): Promise<ScanResult> {
    const { stamps, results, refresher, workspace, lastRuns } = this.parts;
    this.setPaused(false);
    const outdated = new AbortController();
    const context = contextOf(this.parts, AbortSignal.any([cancellation, outdated.signal]));
    await refresher.current();
    const seeking = { isLenient: paths.length > 1, asShown: stamps.asShown };
    const plan = { against: against?.length ? against : undefined };
    const asked: Dataset = against ? datasetToAudit(paths, plan, workspace.configurations) : { method: 'scan', paths };
    const all = await findDataset(
      withPaths(asked, (path) => resolve(path)),
      seeking,
      context,
    );
    if (against) warnOfForeignVerdicts(all, context, lastRuns);
    const discovery = all.whole;
    const scans: Scan[] = [];
    try {
      for await (const found of against || sample !== undefined ? [all] : this.partsOf(all, context)) {
        if (context.signal.aborted) break;
        // A pilot's findings are only counted, so that they never pass for those of the whole.
        const recording = sample === undefined ? new Recording(this.parts, found, () => outdated.abort()) : undefined;
        const ran = await this.runPart(found, context, recording, sample);
        scans.push(...ran);
        if (recording && ran.length > 0 && found.whole.inputs.length > 0) {
          const options = workspace.settingsInForceFor(firstFileIn(found.whole));
          remember(found, { ...(against ? plan : found.dataset), options }, lastRuns);
        }
      }
      if (sample === undefined && !context.signal.aborted) this.dropOthers(discovery);
    } finally {
      this.setPaused(false);
      refresher.check(); // The scan may have found a model replaced.
      // Other files may hold the same texts. The small ones are worth a look.
      const files = new Set(discovery.inputs.map(({ file }) => file));
      const others = results.logs.filter(({ scanned }) => scanned.isEditable && !files.has(dataFileOf(scanned.uri)));
      refresher.renew(others.map(({ scanned }) => scanned.uri));
      await refresher.current();
      results.publish();
    }
    return resultOf(scans, discovery, context.signal.aborted);
  }

  /** What has been audited is audited again, each dataset by itself. The other files are scanned together. */
  private async *partsOf(all: Found, context: Context): AsyncGenerator<Found, void> {
    const { results, stamps } = this.parts;
    const datasetOf = (file: string): Dataset | undefined =>
      results.of(URI.file(file).toString())?.scanned.audit?.dataset;
    const datasets = new Map(
      all.whole.inputs
        .flatMap(({ file }) => datasetOf(file) ?? [])
        .map((dataset) => [JSON.stringify(dataset), dataset]),
    );
    const isAudited = (file: string): boolean => [...datasets.values()].some(({ paths }) => areWithin([file], paths));
    const rest = {
      ...all.whole,
      inputs: all.whole.inputs.filter(({ file }) => !isAudited(file)),
      unreadable: all.whole.unreadable.filter(({ origin }) => !isAudited(origin.file)),
    };
    yield { ...all, whole: rest, chosen: rest };
    for (const dataset of datasets.values()) yield await findDataset(dataset, { asShown: stamps.asShown }, context);
  }

  /** Gives no scan if an audit is cancelled before its dataset rules have run. */
  private async runPart(found: Found, context: Context, recording?: Recording, sample?: number): Promise<Scan[]> {
    const { signal } = context;
    let [latest, reportedAt]: [Omit<ScanProgress, 'isPaused'>?, number?] = [];
    const tell = async (progress: typeof latest, isPaused = false): Promise<void> => {
      latest = progress;
      if (!progress || (!isPaused && performance.now() - (reportedAt ?? -Infinity) < REPORT_INTERVAL_MS)) return;
      reportedAt = performance.now();
      recording?.show();
      await this.report({ ...progress, isPaused });
    };
    const whilePaused = async (): Promise<void> => {
      if (this.parts.scanning.isPaused) {
        await Promise.all([
          once(this.events, 'resume', { signal }),
          tell(latest ?? { counts: noCounts(), progress: progressOf(0) }, true),
        ]);
      }
    };
    const sampling = sample === undefined ? undefined : { rows: sample, seed: 0 };
    const extras = { ...recording?.recorder.scanParts, sampling, clock: this.parts.scheduler.clock, whilePaused };
    const preparing: Context = {
      ...context,
      onProgress: (stage, progress) => void tell({ stage, counts: noCounts(), progress }),
      schedule: (work) => whilePaused().then(() => declared(context.schedule)(work)),
    };
    try {
      const scan = await passOver(found, preparing, {
        ...extras,
        schedule: context.schedule,
        onEarly: recording && ((pass, before) => recording.preview.offer(pass, before, signal)),
      });
      recording?.begin(scan);
      reportedAt = undefined;
      for await (const results of scan.run(signal)) {
        recording?.add(results);
        // A preview counts all the rows, and would disagree with counts of those that the pass has reached.
        const counts = recording?.preview.isShown ? noCounts() : scan.tally.counts;
        await tell({ counts, progress: scan.progress, fastOffer: scan.fastOffer });
      }
      recording?.end();
      return [scan];
    } catch (error) {
      recording?.abandon(signal.aborted ? undefined : messageOf(error));
      if (signal.aborted) return [];
      throw error;
    }
  }

  /** What earlier scans found in other files under the same paths. */
  private dropOthers({ paths, inputs, unreadable }: Discovery): void {
    const { results } = this.parts;
    const found = new Set([...inputs, ...unreadable.map(({ origin }) => origin)].map(({ file }) => file));
    const isLeftOver = (path: string): boolean => !found.has(path) && areWithin([path], paths);
    results.remove(results.logs.filter(({ scanned }) => isLeftOver(dataFileOf(scanned.uri))));
  }
}

function resultOf(scans: readonly Scan[], { skipped }: Discovery, isCancelled: boolean): ScanResult {
  const totals = sumOf(scans.map(({ tally }) => tally.totals));
  const unreached = sum(
    scans.flatMap(({ remainder }) => remainder),
    ({ rows }) => rows ?? 1,
  );
  const checkers = scans.flatMap((scan) => [...scan.checkers]);
  return {
    counts: { ...totals.counts, unchecked: totals.counts.unchecked + unreached },
    skipped: skipped.map(({ file, reason }) => ({ uri: URI.file(file).toString(), reason })),
    models: [...new Set(checkers.flatMap(namesIn))],
    rules: scans.flatMap(({ criteria }) => [...criteria.values()]),
    surge: surgeIn(totals),
    isDemonstration: checkers.some(({ isDemonstration }) => isDemonstration),
    isCancelled,
    failure: scans.find(({ failure }) => failure !== undefined)?.failure,
    forecast: scans[0]?.forecast,
    fastOffer: scans.at(-1)?.fastOffer,
  };
}
