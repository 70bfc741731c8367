import { EventEmitter, once } from 'node:events';
import { sep } from 'node:path';
import { sum } from 'd3-array';
import { URI } from 'vscode-uri';
import { noCounts } from '../../core/counts';
import { declared, messageOf } from '../../core/failure';
import { implausibilityOf, sumOf } from '../../core/totals';
import type { Progress } from '../../core/wording/progress';
import { auditOf } from '../../operations/audit';
import type { Context } from '../../operations/context';
import { findInputs, scanOf } from '../../operations/scan';
import type { ScanProgress, ScanRequest, ScanResult } from '../../protocol';
import type { Discovery } from '../../scan/discovery';
import type { Input } from '../../scan/input';
import { Scan } from '../../scan/scan';
import { suggestedThresholdFor } from '../../scan/tally';
import { contextOf } from '../commands';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { namesIn } from './recorder';
import { Recording } from './recording';
import { Refresher } from './refresher';
import type { Results } from './results';
import type { AuditFacts } from './scan-log';

/** Each report redraws the tree, the desk and the progress bar, on the same cores that run the models. */
const REPORT_INTERVAL_MS = 3000;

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

  async run({ paths, against, sample }: ScanRequest, cancellation: AbortSignal): Promise<ScanResult> {
    const { stamps, results, refresher } = this.parts;
    this.isPaused = false;
    const outdated = new AbortController();
    const context = contextOf(this.parts, AbortSignal.any([cancellation, outdated.signal]));
    await refresher.current();
    const discovery = stamps.asShown(await findInputs(paths, { isLenient: paths.length > 1 }, context));
    const scans: Scan[] = [];
    try {
      for (const [part, audit] of sample === undefined ? this.partsOf(discovery, against) : [[discovery] as const]) {
        // A pilot's findings are only counted, so that they never pass for those of the whole.
        const recording =
          sample === undefined ? new Recording(this.parts, part, audit, () => outdated.abort()) : undefined;
        if (!context.signal.aborted) scans.push(...(await this.runPart(part, context, recording, sample)));
      }
      if (sample === undefined && !context.signal.aborted) this.dropOthers(discovery);
    } finally {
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

  /** Each file that is to be audited stands alone, and the others are scanned together. */
  private partsOf(discovery: Discovery, against: readonly string[] | undefined): [Discovery, AuditFacts?][] {
    const testSetsOf = ({ file }: Input): readonly string[] | undefined =>
      against ?? this.parts.results.of(URI.file(file).toString())?.scanned.audit?.against;
    const audits = discovery.inputs.flatMap((input): [Discovery, AuditFacts][] => {
      const own = testSetsOf(input);
      return own ? [[{ ...discovery, inputs: [input], unreadable: [] }, { against: own }]] : [];
    });
    return [[{ ...discovery, inputs: discovery.inputs.filter((input) => !testSetsOf(input)) }], ...audits];
  }

  /** Gives no scan if an audit is cancelled before its dataset rules have run. */
  private async runPart(part: Discovery, context: Context, recording?: Recording, sample?: number): Promise<Scan[]> {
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
      if (this.isPaused) {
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
      onProgress: (stage, done, total) => void tell({ stage, counts: noCounts(), progress: progressOf(done, total) }),
      schedule: (work) => whilePaused().then(() => declared(context.schedule)(work)),
    };
    try {
      const scan = recording?.audit
        ? await auditOf(part, recording.audit, preparing, { ...extras, schedule: context.schedule })
        : scanOf(part, context, extras);
      recording?.begin(scan);
      reportedAt = undefined;
      for await (const findings of scan.run(signal)) {
        recording?.add(findings);
        await tell({ counts: scan.tally.counts, progress: scan.progress, fastOffer: scan.fastOffer });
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
    const isLeftOver = (path: string): boolean =>
      !found.has(path) && paths.some((covered) => (path + sep).startsWith(covered + sep));
    results.remove(results.logs.filter(({ scanned }) => isLeftOver(dataFileOf(scanned.uri))));
  }
}

function progressOf(done: number, total?: number): Progress {
  return { done, total, rate: undefined, secondsLeft: undefined };
}

function resultOf(scans: readonly Scan[], { skipped }: Discovery, isCancelled: boolean): ScanResult {
  const totals = sumOf(scans.map(({ tally }) => tally.totals));
  const unreached = sum(
    scans.flatMap(({ remainder }) => remainder),
    ({ passages }) => passages ?? 1,
  );
  const checkers = scans.flatMap((scan) => [...scan.checkers]);
  return {
    counts: { ...totals.counts, unchecked: totals.counts.unchecked + unreached },
    skipped: skipped.map(({ file, reason }) => ({ uri: URI.file(file).toString(), reason })),
    models: [...new Set(checkers.flatMap(namesIn))],
    rules: scans.flatMap(({ criteria }) => [...criteria.values()]),
    warning: implausibilityOf(totals),
    suggestedThreshold: suggestedThresholdFor(scans.map(({ tally }) => tally)),
    isDemonstration: checkers.some(({ isDemonstration }) => isDemonstration),
    isCancelled,
    failure: scans.find(({ failure }) => failure !== undefined)?.failure,
    forecast: scans[0]?.forecast,
    fastOffer: scans.at(-1)?.fastOffer,
  };
}
