import { EventEmitter, once } from 'node:events';
import { sum } from 'd3-array';
import { URI } from 'vscode-uri';
import { DEFAULT_VICTIM } from '../../core/options';
import { findInputs, scanOf } from '../../operations/scan';
import type { ScanProgress, ScanRequest, ScanResult } from '../../protocol';
import type { Checker } from '../../scan/engine/checker';
import { contextOf } from '../commands';
import type { Services } from '../services';
import { Recorder } from './recorder';
import type { Results } from './results';

/** Each report redraws the tree, the desk and the progress bar, on the same cores that run the models. */
const REPORT_INTERVAL_MS = 3000;

/** Scans from disk and not from the editor, which hides files above 50 MB from extensions. */
export class DiskScans {
  private isPaused = false;
  private readonly events = new EventEmitter();

  constructor(
    private readonly services: Services,
    private readonly results: Results,
    private readonly report: (progress: ScanProgress) => Promise<void>,
  ) {}

  /** It takes effect after the batch that is under way. */
  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    if (!isPaused) this.events.emit('resume');
  }

  async run({ paths, sample }: ScanRequest, signal: AbortSignal): Promise<ScanResult> {
    const { scheduler, scanning } = this.services;
    this.isPaused = false;
    const context = contextOf(this.services, signal);
    const discovery = await findInputs(paths, undefined, context);
    await this.results.loaded;
    // A pilot's findings are only counted, so that they never pass for those of the whole.
    const recorder = sample === undefined ? new Recorder(this.results) : undefined;
    const flush = (isPaused = false): Promise<void> => {
      recorder?.flush();
      return this.report({ counts: scan.tally.counts, progress: scan.progress, fastOffer: scan.fastOffer, isPaused });
    };
    const scan = scanOf(discovery, context, {
      listenersFor: (file) => recorder?.listenersFor(file) ?? {},
      sampling: sample === undefined ? undefined : { rows: sample, seed: 0 },
      clock: scheduler.clock,
      whilePaused: async () => {
        if (this.isPaused) await Promise.all([once(this.events, 'resume', { signal }), flush(true)]);
      },
    });
    let flushedAt = -Infinity;
    let hasBegun = false;
    for (const { file } of recorder ? discovery.inputs : []) scanning.add(file);
    try {
      for await (const findings of scan.run(signal)) {
        hasBegun = true;
        recorder?.add(findings);
        if (performance.now() - flushedAt < REPORT_INTERVAL_MS) continue;
        flushedAt = performance.now();
        await flush();
      }
    } finally {
      scanning.clear();
      if (hasBegun) recorder?.end(scan.remainder, scan.remainder.length === 0 ? paths : []);
    }
    const { counts: seen } = scan.tally;
    const counts = { ...seen, unchecked: seen.unchecked + sum(scan.remainder, ({ passages }) => passages ?? 1) };
    return {
      counts,
      skipped: discovery.skipped.map(({ file, reason }) => ({ uri: URI.file(file).toString(), reason })),
      models: [...new Set([...scan.checkers].flatMap(namesIn))],
      rules: [...scan.criteria.values()],
      warning: scan.tally.warning,
      isDemonstration: [...scan.checkers].some(({ models }) => models.victim?.name.startsWith(`${DEFAULT_VICTIM}@`)),
      isCancelled: signal.aborted,
      failure: scan.failure,
      forecast: scan.forecast,
      fastOffer: scan.fastOffer,
    };
  }
}

function namesIn({ detector, models }: Checker): string[] {
  const parts = Object.entries({ Detector: detector, Victim: models.victim, Discriminator: models.discriminator });
  return parts.flatMap(([role, part]) => (part ? [`${role}: ${part.name}`] : []));
}
