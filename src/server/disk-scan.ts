import { EventEmitter, once } from 'node:events';
import { URI } from 'vscode-uri';
import type { Options } from '../core/options';
import type { ScanProgress, ScanRequest, ScanResult } from '../protocol';
import type { Checker } from '../scan/checker';
import { discover } from '../scan/discovery';
import { Scan } from '../scan/scan';
import { Listings } from './listings';
import type { Services } from './services';

/** Each report redraws the tree and the progress bar, on the same cores that run the models. */
const REPORT_INTERVAL_MS = 3000;

/** Scans from disk and not from the editor, which hides files above 50 MB from extensions. */
export class DiskScans {
  private isPaused = false;
  private readonly events = new EventEmitter();

  constructor(
    private readonly services: Services,
    private readonly report: (progress: ScanProgress) => Promise<void>,
  ) {}

  /** It takes effect after the batch that is under way. */
  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    if (!isPaused) this.events.emit('resume');
  }

  async run({ paths, sample }: ScanRequest, signal: AbortSignal): Promise<ScanResult> {
    const { engine, workspace, turns, observer } = this.services;
    this.isPaused = false;
    engine.refresh();
    const optionsFor = (file: string): Options => workspace.optionsFor(URI.file(file).toString());
    const discovery = await discover(paths, signal, { optionsFor });
    const listings = new Listings();
    const flush = (): Promise<void> =>
      this.report({ updates: listings.takeUpdates(), counts: scan.tally.counts, progress: scan.progress });
    const scan = new Scan(discovery, {
      engine,
      observer,
      optionsFor,
      listenersFor: (file) => listings.listenersFor(file),
      sampling: sample === undefined ? undefined : { rows: sample, seed: 0 },
      inTurn: (work) => turns.take('workspace', signal, work),
      whilePaused: async () => {
        if (this.isPaused) await Promise.all([once(this.events, 'resume', { signal }), flush()]);
      },
    });
    let flushedAt = -Infinity;
    for await (const findings of scan.run(signal)) {
      listings.add(findings);
      if (performance.now() - flushedAt < REPORT_INTERVAL_MS) continue;
      flushedAt = performance.now();
      await flush();
    }
    const counts = { ...scan.tally.counts };
    for (const remainder of scan.remainder) counts.unchecked += listings.addRemainder(remainder);
    await flush();
    return {
      counts,
      skipped: discovery.skipped.map(({ file, reason }) => ({ uri: URI.file(file).toString(), reason })),
      models: [...new Set([...scan.checkers].flatMap(namesIn))],
      rules: [...scan.rules.values()],
      warning: scan.tally.warning,
      isCancelled: signal.aborted,
      failure: scan.failure,
      forecast: scan.forecast,
    };
  }
}

function namesIn({ detector, models }: Checker): string[] {
  const parts = Object.entries({ Detector: detector, Victim: models.victim, Discriminator: models.discriminator });
  return parts.flatMap(([role, part]) => (part ? [`${role}: ${part.name}`] : []));
}
