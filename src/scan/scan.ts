import { sum } from 'd3-array';
import { isFailure, itemAt, Problem } from '../core/failure';
import { type Finding, passageOf, unchecked } from '../core/finding';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import { type Entry, type Passage, passagesIn, type Unreadable } from '../core/passage';
import type { Criterion } from '../core/scoring/criterion';
import type { Evidence } from '../core/scoring/detector';
import type { Forecast, Progress } from '../core/wording/progress';
import { stampOf } from '../disk/stamp';
import type { Recalled } from '../store/result-cache';
import { anchorOf, type Reviews } from '../store/reviews';
import type { Recorded } from '../store/verdict-file';
import type { Verdicts } from '../store/verdicts';
import type { Audit } from './audit/audit';
import { Batching } from './batching';
import type { Discovery } from './discovery';
import { type Checker, VictimStopped } from './engine/checker';
import type { Engine } from './engine/engine';
import { Judge } from './engine/judge';
import { fastOffer } from './fast-offer';
import { entriesIn, type Listeners, telling } from './input';
import { numbersWithoutZero } from './label-numbering';
import { LeftOut } from './left-out';
import { Meter } from './meter';
import { Tally } from './tally';
import { everything, type Job, type Sample, sampleOf, type Sampling, type Workload } from './workload';

export interface ScanParts {
  readonly engine: Pick<Engine, 'checkerFor'>;
  readonly optionsFor: (file: string) => Options;
  readonly observer: Observer;
  readonly listenersFor?: (file: string) => Listeners;
  /** Told who judges each batch of a file, before its findings are given. */
  readonly onJudge?: (file: string, checker: Checker, judge: Judge) => void;
  /** Gives the findings their reviews. */
  readonly verdicts?: Verdicts;
  /** Makes it the second half of an audit, whose patterns add their signals to the findings. */
  readonly audit?: Audit;
  /** Makes it a pilot. */
  readonly sampling?: Sampling;
  /** Lets the caller put other work ahead of a batch. */
  readonly schedule?: <T>(work: () => Promise<T>) => Promise<T>;
  /** In milliseconds, without the time that such work took. */
  readonly clock?: () => number;
  /** Awaited before each batch. */
  readonly whilePaused?: () => Promise<unknown>;
}

/** What a cancelled scan did not reach. */
export interface Remainder {
  readonly file: string;
  /** Undefined if the file had not been counted yet. */
  readonly passages: number | undefined;
}

/**
 * One pass over some files. Every row ends as a finding, in input order. Whatever is not checked, because of the row,
 * the file or the models, ends as an unchecked one. A cancellation ends it at once, and leaves a `remainder`.
 */
export class Scan {
  readonly tally = new Tally();
  readonly leftOut = new LeftOut();
  readonly checkers = new Set<Checker>();
  /** Those that were applied. Files under different configurations can add more than one. */
  readonly criteria = new Map<string, Criterion>();
  /** Why the models stopped answering. After that, the remaining rows are only counted. */
  failure: string | undefined;
  /** By file, the verdicts that no longer hold. Known only of a file that was read whole. */
  readonly lapsed = new Map<string, Recorded[]>();
  readonly jobs: readonly Job[];
  /** How many passages of each unfinished job have been reported. */
  private readonly unfinished: Map<Job, number>;
  private readonly clock = (): number => this.parts.clock?.() ?? performance.now();
  private readonly meter: Meter;
  private readonly batching = new Batching();
  private workload: Workload | undefined;
  private sample: Sample | undefined;

  /** Throws for a mistake in any file's configuration, which should show now and not hours from now. */
  constructor(
    readonly discovery: Discovery,
    private readonly parts: ScanParts,
  ) {
    this.meter = new Meter(this.clock);
    this.jobs = discovery.inputs.map((input) => {
      const listeners = { ...telling(parts.observer, input.file), ...parts.listenersFor?.(input.file) };
      const onLeftOut = (what: string): void => {
        this.leftOut.add(input.file, what);
        listeners.onLeftOut?.(what);
      };
      return { input, options: parts.optionsFor(input.file), listeners: { ...listeners, onLeftOut } };
    });
    for (const { file, reason, isProse } of discovery.skipped) {
      if (isProse) this.leftOut.add(file, `the whole file, taken for ${reason}`);
    }
    this.unfinished = new Map(this.jobs.map((job) => [job, 0]));
  }

  get audit(): Audit | undefined {
    return this.parts.audit;
  }

  get observer(): Observer {
    return this.parts.observer;
  }

  get progress(): Progress {
    const loads = this.workload?.loads;
    return this.meter.progressThrough(loads?.size === this.jobs.length ? [...loads.values()] : undefined);
  }

  get forecast(): Forecast | undefined {
    const isWhole = this.unfinished.size === 0 && this.failure === undefined;
    return this.sample && isWhole ? this.tally.forecastFrom(this.sample) : undefined;
  }

  /** Of the rest of a scan, or of the whole that a pilot predicts. */
  get fastOffer(): string | undefined {
    if (this.sample) {
      const seconds = this.forecast?.seconds ?? 0;
      return fastOffer(this.checkers, { whole: seconds, left: seconds });
    }
    const { done, total = 0, secondsLeft: left = 0 } = this.progress;
    const isSettled = this.tally.computed.seconds > SETTLING_SECONDS && done < total;
    return isSettled ? fastOffer(this.checkers, { whole: (left * total) / (total - done), left }) : undefined;
  }

  get remainder(): Remainder[] {
    return Array.from(this.unfinished, ([job, done]) => {
      const total = this.workload?.loads.get(job)?.passages;
      return { file: job.input.file, passages: total === undefined ? undefined : Math.max(0, total - done) };
    }).filter(({ passages }) => passages !== 0);
  }

  /** Throws if the first file's models cannot be opened. */
  async *run(signal: AbortSignal): AsyncGenerator<Finding[], void> {
    const counting = new AbortController();
    try {
      const { sampling } = this.parts;
      this.sample = sampling && (await this.meter.excluding(sampleOf(this.jobs, sampling, signal)));
      this.workload = this.sample ?? everything(this.jobs, counting.signal);
      for (const job of this.jobs) yield* this.runJob(job, this.workload, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      counting.abort();
    }
    yield this.counted(this.discovery.unreadable.map(unchecked));
  }

  private async *runJob(job: Job, workload: Workload, signal: AbortSignal): AsyncGenerator<Finding[], void> {
    const { file, stream, text } = job.input;
    const stamp = stampOf(file);
    const reviews = stream ? undefined : this.parts.verdicts?.reviewsIn(file);
    const isNumbered = job.options.trustLabels === true && !stream;
    const labels = isNumbered ? await numbersWithoutZero(entriesIn(job.input, job.options), signal) : undefined;
    let change: Unreadable | undefined;
    for await (const batch of this.batching.of(workload.entriesOf(job), stream !== undefined)) {
      if (this.parts.whilePaused) await this.meter.excluding(this.parts.whilePaused());
      signal.throwIfAborted();
      const findings = await this.check(batch, job, labels ?? (await numbersWithoutZero(batch, signal)), signal);
      this.unfinished.set(job, (this.unfinished.get(job) ?? 0) + batch.length);
      yield this.counted(reviews?.isEmpty === false ? findings.map((finding) => reviewed(finding, reviews)) : findings);
      if (!change && !stream && text === undefined && stampOf(file) !== stamp) {
        change = { origin: { file }, reason: CHANGED };
        this.parts.observer.notice({ kind: 'warning', message: `${file}: ${CHANGED}.` });
      }
    }
    this.unfinished.delete(job);
    const lapsed = this.sample ? undefined : reviews?.lapsed();
    if (lapsed?.size) this.lapsed.set(file, [...lapsed.values()]);
    if (change) yield this.counted([unchecked(change)]);
  }

  private async check(
    batch: readonly Entry[],
    { input, options }: Job,
    labels: readonly string[],
    signal: AbortSignal,
  ): Promise<Finding[]> {
    const passages = passagesIn(batch);
    const canCheck = passages.length > 0 && this.failure === undefined;
    const answer = canCheck ? await this.examine(passages, options, signal) : undefined;
    this.meter.record(batch, answer?.results.some(({ cached }) => !cached) ? 'fresh' : 'cached');
    const judge = answer?.checker.judgeFor(options);
    if (answer && judge) {
      judge.checkNumbering(
        labels,
        answer.results.map(({ result }) => result),
      );
      this.criteria.set(JSON.stringify(judge.criterion), judge.criterion);
      this.parts.onJudge?.(input.file, answer.checker, judge);
    }
    let next = 0;
    return batch.map((entry) => {
      if (isFailure(entry)) return unchecked(entry);
      if (answer && judge) {
        const { result } = itemAt(answer.results, next++);
        return judge.finding(
          entry,
          this.audit?.unseen.get(entry.text) ?? result,
          this.audit?.patterns.signalsAt(entry.origin),
        );
      }
      return { ...unchecked({ origin: entry.origin, reason: STOPPED_BEFORE }), passage: entry };
    });
  }

  private async examine(
    passages: readonly Passage[],
    options: Options,
    signal: AbortSignal,
  ): Promise<{ checker: Checker; results: Recalled<Evidence>[] } | undefined> {
    const { engine, schedule } = this.parts;
    try {
      const checker = await this.meter.excluding(engine.checkerFor(options, signal));
      this.checkers.add(checker);
      const work = (): Promise<Recalled<Evidence>[]> =>
        this.timed(checker, passages, checker.judgeFor(options), signal);
      return { checker, results: await (schedule ? schedule(work) : work()) };
    } catch (error) {
      if (signal.aborted || !(error instanceof Problem) || this.checkers.size === 0) throw error;
      this.failure = error.message;
      return undefined;
    }
  }

  private async timed(
    checker: Checker,
    passages: readonly Passage[],
    judge: Judge,
    signal: AbortSignal,
  ): Promise<Recalled<Evidence>[]> {
    const began = this.clock();
    const results = await checker.examine(passages, signal, judge).catch((error: unknown) => {
      if (!(error instanceof VictimStopped)) throw error;
      this.failure = error.message;
      return error.results;
    });
    const seconds = (this.clock() - began) / 1000;
    const fresh = passages.filter((_, index) => !itemAt(results, index).cached);
    this.batching.took(seconds);
    this.tally.cached += passages.length - fresh.length;
    this.tally.computed.seconds += seconds;
    this.tally.computed.characters += sum(fresh, ({ text }) => text.length);
    return results;
  }

  private counted(findings: Finding[]): Finding[] {
    this.tally.add(findings);
    this.audit?.groups.count(findings);
    return findings;
  }
}

function reviewed(finding: Finding, reviews: Reviews): Finding {
  const passage = passageOf(finding);
  const review = passage && reviews.of(anchorOf(passage));
  return review ? { ...finding, review } : finding;
}

export const STOPPED_BEFORE = 'the scan stopped before this row';

/** Before this much work, the rate is not to be trusted. */
const SETTLING_SECONDS = 10;

const CHANGED = 'the file changed during the scan, so rows may be missing or misplaced. Scan it again';
