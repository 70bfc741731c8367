import { setImmediate as nextTick } from 'node:timers/promises';
import { URI } from 'vscode-uri';
import { UNREACHED } from '../../core/finding';
import { SILENT } from '../../core/observer';
import type { EarlyPass } from '../../operations/audit';
import type { Recorder } from './recorder';
import type { Refresher } from './refresher';
import type { Results } from './results';
import type { ScanLog } from './scan-log';

/** While the detector runs, at most this share of the time goes to showing what it has found. */
const SHARE_OF_TIME = 0.05;

/**
 * What the views show while a large audit runs: every row with what is known of it so far. A log only grows at its end,
 * so the audit's own would hide the early findings of all the rows that it has yet to reach. That stays a draft until it is whole.
 */
export class Preview {
  private logs: readonly ScanLog[] = [];
  /** The pass to repeat, and when that is due. */
  private next: { readonly pass: EarlyPass; readonly at: number } | undefined;
  /** A pass that opens the models takes longer than the next will. */
  private quickestMs = Infinity;
  private readonly ending = new AbortController();

  /** @param recorder that of the audit itself. */
  constructor(
    private readonly parts: { readonly results: Results; readonly refresher: Refresher },
    private readonly recorder: Recorder,
  ) {}

  get isShown(): boolean {
    return this.logs.length > 0;
  }

  /** Whether a change has had its files rebuilt from the cache, by settings that the audit did not begin with. */
  get isOvertaken(): boolean {
    return this.logs.some(({ isRemoved }) => isRemoved);
  }

  get uris(): string[] {
    return this.logs.map(({ scanned }) => scanned.uri);
  }

  /** Unless the files show as much already, from an earlier audit. */
  async offer(pass: EarlyPass, before: 'encoder' | 'detector', signal: AbortSignal): Promise<void> {
    const { files, dataset } = this.recorder;
    const showsEnough = (file: string): boolean => {
      const { audit, needsScan } = this.parts.results.of(URI.file(file).toString())?.scanned ?? {};
      const isAudited = audit?.overrides !== undefined && JSON.stringify(audit.dataset) === JSON.stringify(dataset);
      return isAudited && (before === 'encoder' || needsScan === undefined);
    };
    if (!this.isShown && files.every(showsEnough)) return;
    await (before === 'detector' ? this.showAndRepeat(pass, signal) : this.show(pass, signal));
  }

  /** Brings in what the detector has found since, if that is due. It does not hold up the audit. */
  renew(): void {
    const { next } = this;
    if (!next || this.isOvertaken || performance.now() < next.at) return;
    // The audit's own pass meets the same fault, and reports it.
    this.showAndRepeat(next.pass, this.ending.signal).catch(() => undefined);
  }

  /** Its logs stay until others take their place. */
  end(): void {
    this.ending.abort();
    for (const log of this.logs) log.isPreview = false;
    this.parts.results.touch(this.logs.filter(({ isRemoved }) => !isRemoved));
  }

  private async showAndRepeat(pass: EarlyPass, signal: AbortSignal): Promise<void> {
    this.next = undefined;
    await this.show(pass, signal);
    this.next = { pass, at: performance.now() + this.quickestMs / SHARE_OF_TIME };
  }

  private async show(pass: EarlyPass, signal: AbortSignal): Promise<void> {
    const [{ results, refresher }, began] = [this.parts, performance.now()];
    const recorder = this.recorder.anew((scanned) => results.draft(scanned));
    const scan = pass({ ...recorder.scanParts, observer: SILENT, verdicts: undefined, whilePaused: () => nextTick() });
    const logs = await recorder.recordFromCache(scan, UNREACHED, signal);
    if (this.isOvertaken) return logs.forEach((log) => log.remove());
    for (const log of (this.logs = logs)) {
      log.isPreview = true;
      results.put(log);
    }
    refresher.check(this.uris);
    results.publish();
    this.quickestMs = Math.min(this.quickestMs, performance.now() - began);
  }
}
