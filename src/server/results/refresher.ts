import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Dataset } from '../../core/dataset';
import { messageOf } from '../../core/failure';
import { dataFileOf } from '../paths';
import type { Services } from '../services';
import { rebuild, rejudge } from './rebuild';
import { Results } from './results';
import { ScanLog, type ScannedFile } from './scan-log';
import { changesBetween, describeChanges, type Stamp, watchContent } from './stamps';

/** How long the views may lag behind a change. If its results are not rebuilt by then, the file shows as unchecked. */
const GRACE_MS = 1000;

/** While a file's results keep coming in, at most this share of the time goes to rebuilding them. */
const RENEWAL_SHARE = 0.1;

const THRESHOLD_OPTIONS = ['threshold', 'calibration'];

interface Job {
  /** What it is to replace. If the file has another log by now, a scan has overtaken the job. */
  log: ScanLog;
  readonly stamp: Stamp;
  readonly controller: AbortController;
  /** Resolves once the views are true, which may be before the job has ended. */
  shown: Promise<unknown>;
  ended: Promise<unknown>;
  /** Whether the cache has gained results since the job began. */
  isBehind: boolean;
}

/** Keeps the results true. When a file or a setting changes, they are rebuilt from the cache, and what that lacks is unchecked. */
export class Refresher {
  private readonly jobs = new Map<string, Job>();
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly durations = new Map<string, number>();
  /** By `subjectOf`, whether the files have changed since they were last checked. */
  private readonly hasChanged = new Map<string, () => boolean>();
  /** Of what must end before any view is true. */
  ready: Promise<unknown>;

  /** @param onGone told of each scanned file that is no longer there. */
  constructor(
    private readonly parts: Services & { readonly results: Results },
    private readonly onGone: (scanned: ScannedFile) => void,
  ) {
    this.ready = parts.results.load().then(() => this.check());
  }

  /** Compares the stamps of some files, or of all, with those of their results. */
  check(uris?: readonly string[], delayMs = 0): void {
    const { results, stamps, engine } = this.parts;
    for (const log of this.logsOf(uris)) {
      const { uri, needsScan, audit } = log.scanned;
      if (!existsSync(dataFileOf(uri))) {
        results.remove([log]);
        this.onGone(log.scanned);
        continue;
      }
      this.hasChanged.set(subjectOf(log), watchContent(uri, audit?.dataset));
      const [stamp, job] = [stamps.of(uri, audit?.dataset), this.jobOn(log)];
      const changes = changesBetween(job?.stamp ?? log.scanned.stamp, stamp);
      if (changes.includes('models')) engine.refresh();
      // What an edit adds to rows that await a scan already is not worth a reason of its own.
      const isMinor = changes.every((key) => key === 'content' || THRESHOLD_OPTIONS.includes(key));
      if (!job && stamp.fault === undefined && this.hasOtherModels(log)) changes.push('models');
      if (changes.length === 0) continue;
      const reason =
        (isMinor ? needsScan : undefined) ??
        describeChanges([...new Set(changesBetween(log.scanned.stamp, stamp).concat(changes))]);
      this.start(log, stamp, reason, { delayMs, isStale: true });
    }
  }

  /** To be called when the cache may have gained what some files, or any, still lack. */
  renew(uris?: readonly string[], { isUrgent = true } = {}): void {
    for (const log of this.logsOf(uris)) {
      const [{ uri, stamp, needsScan }, job] = [log.scanned, this.jobOn(log)];
      if (job) job.isBehind = true;
      else if (needsScan !== undefined && !log.isPreview) {
        this.start(log, stamp, needsScan, { delayMs: isUrgent ? 0 : (this.durations.get(uri) ?? 0) / RENEWAL_SHARE });
      }
    }
  }

  /** Lists a file with what the cache has of it. Results that it has already, and that are whole, stay. */
  include(uri: string, reason: string, dataset?: Dataset): void {
    const { results, stamps } = this.parts;
    const known = results.of(uri);
    if (known && known.scanned.needsScan === undefined && !this.jobOn(known)) return;
    const stamp = stamps.of(uri, known ? known.scanned.audit?.dataset : dataset);
    const log = known ?? results.draft({ uri, audit: dataset && { dataset }, stamp: {}, isEditable: false });
    if (!known) {
      log.endEarly(reason);
      results.put(log);
    }
    this.start(log, stamp, reason, { isStale: true });
  }

  /**
   * Resolves once no view shows what no longer holds.
   * @param until `ended` waits also for what the cache has.
   */
  async current(until: 'shown' | 'ended' = 'shown'): Promise<void> {
    await this.ready;
    // Nobody may have been watching the files.
    const suspect = this.parts.results.logs.filter((log) => this.hasChanged.get(subjectOf(log))?.() ?? true);
    this.check(suspect.map(({ scanned }) => scanned.uri));
    for (const seen = new Set<Job>(); ;) {
      const jobs = [...this.jobs.values()].filter((job) => !seen.has(job));
      if (jobs.length === 0) return;
      for (const job of jobs) seen.add(job);
      await Promise.all(jobs.map((job) => job[until]));
    }
  }

  waitFor(work: Promise<unknown>): void {
    this.ready = Promise.all([this.ready, work]);
  }

  close(): void {
    for (const { controller } of this.jobs.values()) controller.abort();
  }

  private logsOf(uris: readonly string[] | undefined): ScanLog[] {
    const { results } = this.parts;
    return uris?.flatMap((uri) => results.of(uri) ?? []) ?? results.logs;
  }

  private jobOn(log: ScanLog): Job | undefined {
    const job = this.jobs.get(log.scanned.uri);
    return job?.log === log ? job : undefined;
  }

  private hasOtherModels({ scanned: { uri, identity } }: ScanLog): boolean {
    const { engine, optionsOf } = this.parts;
    return identity !== undefined && identity !== (engine.lastIdentityFor(optionsOf(uri)) ?? identity);
  }

  private start(log: ScanLog, stamp: Stamp, reason: string, { delayMs = 0, isStale = false }): void {
    const { uri } = log.scanned;
    const [controller, nothing] = [new AbortController(), Promise.resolve()];
    const { signal } = controller;
    const job: Job = { log, stamp, controller, shown: nothing, ended: nothing, isBehind: false };
    this.jobs.get(uri)?.controller.abort();
    this.jobs.set(uri, job);
    job.ended = sleep(delayMs, undefined, { signal })
      .then(() => this.queue.add(() => this.run(job, reason, signal)))
      .catch((error: unknown) => signal.aborted || this.showUnchecked(job, messageOf(error).replace(/\.$/, '')))
      .finally(() => {
        controller.abort();
        if (this.jobs.get(uri) !== job) return;
        this.jobs.delete(uri);
        if (job.isBehind) this.renew([uri], { isUrgent: false });
      });
    if (!isStale) return;
    job.shown = sleep(delayMs + GRACE_MS, undefined, { signal }).then(
      () => this.showUnchecked(job, reason),
      () => undefined,
    );
  }

  private async run(job: Job, reason: string, signal: AbortSignal): Promise<void> {
    const { results } = this.parts;
    const { uri, stamp, audit } = job.log.scanned;
    signal.throwIfAborted();
    if (results.of(uri) !== job.log) return;
    job.isBehind = false;
    const changes = changesBetween(stamp, job.stamp);
    // A calibration also decides which rows an audit warns of, and a log holds that as it was.
    const movable = audit ? ['threshold'] : THRESHOLD_OPTIONS;
    const isThresholdOnly = changes.length > 0 && changes.every((key) => movable.includes(key));
    const { log: before } = job;
    if (isThresholdOnly && (await rejudge(before, job.stamp, this.parts, signal)) && job.log === before) {
      return results.touch([before]);
    }
    const began = performance.now();
    const earlier = new Set(results.logs);
    const logs = await rebuild(job.log.scanned, reason, this.parts, signal);
    this.durations.set(uri, performance.now() - began);
    const isOvertaken = results.of(uri) !== job.log;
    /** Unless a scan has come to that file meanwhile, or it has been audited with other files. */
    const isWanted = (log: ScanLog, known = results.of(log.scanned.uri)): boolean =>
      !known || (subjectOf(known) === subjectOf(log) && (earlier.has(known) || this.jobOn(known) !== undefined));
    for (const log of logs) {
      if (!isOvertaken && isWanted(log)) results.put(log);
      else log.remove();
    }
    if (results.of(uri) === job.log) results.remove([job.log]);
  }

  private showUnchecked(job: Job, reason: string): void {
    const { results } = this.parts;
    if (results.of(job.log.scanned.uri) === job.log) results.show((job.log = job.log.voided(reason, job.stamp)));
  }
}

/** A file and the dataset that it is audited in, which stay the same when its log is rebuilt. */
function subjectOf({ scanned: { uri, audit } }: ScanLog): string {
  return JSON.stringify([uri, audit?.dataset]);
}
