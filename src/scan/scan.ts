import { rulesOfScan } from '../checks';
import type { ExampleResult } from '../core/decision';
import { isFailure, itemAt } from '../core/failure';
import { type Finding, passageOf, unchecked } from '../core/finding';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import { type Entry, ExampleGatherer, passagesIn, type Unreadable } from '../core/passage';
import { merged } from '../core/merged';
import type { Criterion } from '../core/scoring/criterion';
import type { Rule } from '../core/signal';
import type { Forecast, Progress } from '../core/wording/progress';
import { stampOf } from '../disk/stamp';
import { anchorOf, type Reviews } from '../store/reviews';
import type { Recorded } from '../store/verdict-file';
import type { Verdicts } from '../store/verdicts';
import { type Audit, rowKeyOf } from './audit/audit';
import { resultOf } from './decide';
import type { Discovery } from './discovery';
import { type Checker } from './engine/checker';
import { Judge } from './engine/judge';
import { fastOffer } from './fast-offer';
import { type Batch, Feeder, type FeederParts } from './feeder';
import { entriesIn, type Listeners, telling } from './input';
import { numbersWithoutZero } from './label-numbering';
import { LeftOut } from './left-out';
import { Lottery, type SpotCheck, ticketOf } from './lottery';
import { Meter } from './meter';
import { Sources } from './sources';
import { Tally } from './tally';
import { everything, type Job, type Sample, sampleOf, type Sampling, type Workload } from './workload';

export interface ScanParts extends FeederParts {
  readonly optionsFor: (file: string) => Options;
  readonly observer: Observer;
  readonly listenersFor?: (file: string) => Listeners;
  /** Told who judges each batch of a file, before its findings are given. */
  readonly onJudge?: (file: string, checker: Checker, judge: Judge) => void;
  /** Gives the findings their reviews. */
  readonly verdicts?: Verdicts;
  /** Makes it the second half of an audit, whose patterns add their signals to the findings. */
  readonly audit?: Audit;
  /** Whether another pass of the same audit is to follow, so that this one must not count for it. */
  readonly isEarly?: true;
  /** The default is the scan's own files, as they are when it is set up. */
  readonly sources?: Sources;
  /** Makes it a pilot. */
  readonly sampling?: Sampling;
  /** How many examples a spot check wants beyond those of the stored draw. */
  readonly toDraw?: number;
  /** In milliseconds, without the time that more urgent work took. */
  readonly clock?: () => number;
}

/** What a cancelled scan did not reach. */
export interface Remainder {
  readonly file: string;
  /** Undefined if the file had not been counted yet. */
  readonly rows: number | undefined;
}

/**
 * One pass over some files. Every row ends as a result, in input order. Whatever is not checked, because of the row,
 * the file or the models, ends as an unchecked one. A cancellation ends it at once, and leaves a `remainder`.
 */
export class Scan {
  readonly tally = new Tally();
  readonly leftOut = new LeftOut();
  /** Those that were applied. Files under different configurations can add more than one. */
  readonly criteria = new Map<string, Criterion>();
  /** By file, the verdicts that no longer hold. Known only of a file that was read whole. */
  readonly lapsed = new Map<string, Recorded[]>();
  readonly jobs: readonly Job[];
  readonly sources: Sources;
  /** Undefined where verdicts cannot be kept, or only a sample is read. */
  readonly lottery: Lottery<ExampleResult> | undefined;
  /** How many rows of each unfinished job have been reported. */
  private readonly unfinished: Map<Job, number>;
  private readonly meter: Meter;
  private readonly feeder: Feeder;
  private workload: Workload | undefined;
  private sample: Sample | undefined;

  /** Throws for a mistake in any file's configuration, which should show now and not hours from now. */
  constructor(
    readonly discovery: Discovery,
    private readonly parts: ScanParts,
  ) {
    this.sources = parts.sources ?? new Sources([discovery], parts.optionsFor);
    this.meter = new Meter(parts.clock ?? (() => performance.now()));
    this.feeder = new Feeder(parts, this.meter, this.tally);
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
    const mayDraw = !parts.sampling && !discovery.inputs.some(({ stream }) => stream);
    const files = discovery.inputs.map(({ file }) => file);
    this.lottery = parts.verdicts && mayDraw ? new Lottery(files, parts.verdicts, parts.toDraw) : undefined;
  }

  get tolerance(): number | undefined {
    return this.jobs[0]?.options.tolerance;
  }

  /** Known only of a dataset that was read whole. */
  get spotCheck(): SpotCheck<ExampleResult> | undefined {
    return this.unfinished.size === 0 ? this.lottery?.spotCheck(this.tolerance) : undefined;
  }

  get checkers(): ReadonlySet<Checker> {
    return this.feeder.checkers;
  }

  get failure(): string | undefined {
    return this.feeder.failure;
  }

  get audit(): Audit | undefined {
    return this.parts.audit;
  }

  /** Those that it applies, the gravest first. */
  get rules(): readonly Rule[] {
    return this.audit?.rules ?? rulesOfScan(this.jobs.map(({ options }) => options));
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
    return Array.from(this.unfinished.keys(), (job) => ({ file: job.input.file, rows: this.rowsLeftOf(job) })).filter(
      ({ rows }) => rows !== 0,
    );
  }

  /** Undefined if the file has not been counted yet. */
  rowsLeftOf(job: Job): number | undefined {
    const [done, total] = [this.unfinished.get(job), this.workload?.loads.get(job)?.rows];
    if (done === undefined) return 0;
    return total === undefined ? undefined : Math.max(0, total - done);
  }

  /** Throws if the first file's models cannot be opened. */
  async *run(signal: AbortSignal): AsyncGenerator<ExampleResult[], void> {
    const counting = new AbortController();
    try {
      const { sampling } = this.parts;
      this.sample = sampling && (await this.meter.excluding(sampleOf(this.jobs, sampling, signal)));
      this.workload = this.sample ?? everything(this.jobs, counting.signal);
      for (const job of this.jobs) yield* this.runJob(job, this.workload, signal);
      if (this.audit) this.sources.checkUnchanged();
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      counting.abort();
    }
    yield this.counted(this.discovery.unreadable.map((fault) => resultOf([unchecked(fault)])));
  }

  private async *runJob(job: Job, workload: Workload, signal: AbortSignal): AsyncGenerator<ExampleResult[], void> {
    const { file, stream, text } = job.input;
    const stamp = stampOf(file);
    const reviews = stream ? undefined : this.parts.verdicts?.reviewsIn(file);
    const labelsIn = (entries: AsyncIterable<Entry> | Iterable<Entry>): Promise<string[]> | string[] =>
      job.options.trustLabels ? numbersWithoutZero(entries, signal) : [];
    const labels = stream ? undefined : await labelsIn(entriesIn(job.input, job.options));
    const gatherer = new ExampleGatherer<Finding>();
    let change: Unreadable | undefined;
    for await (const batch of this.feeder.examine(job, workload, signal)) {
      if (this.audit) this.sources.checkUnchanged(job.input);
      const findings = this.judged(batch, file, labels ?? (await labelsIn(batch.entries)));
      const results = findings.flatMap((finding, index) => {
        const part = reviews?.isEmpty === false ? reviewed(finding, reviews) : finding;
        const parts = gatherer.add(itemAt(batch.entries, index), part);
        return parts ? resultOf(parts) : [];
      });
      this.unfinished.set(job, (this.unfinished.get(job) ?? 0) + results.length);
      yield this.counted(results);
      if (!change && !stream && text === undefined && stampOf(file) !== stamp) {
        change = { origin: { file }, reason: CHANGED };
        this.parts.observer.notice({ kind: 'warning', message: `${file}: ${CHANGED}.` });
      }
    }
    this.unfinished.delete(job);
    const lapsed = this.sample ? undefined : reviews?.lapsed();
    if (lapsed?.length) this.lapsed.set(file, lapsed);
    if (change) yield this.counted([resultOf([unchecked(change)])]);
  }

  private judged({ entries, examiner }: Batch, file: string, labels: readonly string[]): Finding[] {
    const results = passagesIn(entries).flatMap((passage) => examiner?.results.get(passage) ?? []);
    const cached = results.filter((result) => result.cached).length;
    this.tally.cached += cached;
    this.meter.record(entries, cached < results.length ? 'fresh' : 'cached');
    if (examiner && results.length > 0) {
      const { checker, judge } = examiner;
      judge.checkNumbering(
        labels,
        results.map(({ result }) => result),
      );
      this.criteria.set(JSON.stringify(judge.criterion), judge.criterion);
      this.parts.onJudge?.(file, checker, judge);
    }
    return entries.map((read) => {
      if (isFailure(read)) return unchecked(read);
      const result = examiner?.results.get(read)?.result;
      const consensus = this.audit?.consensus.size ? this.audit.consensus.get(rowKeyOf(read.origin)) : undefined;
      const entry = consensus ? merged(read, { consensus }) : read;
      if (!examiner || !result) {
        return { passage: entry, ...unchecked({ origin: entry.origin, reason: STOPPED_BEFORE }) };
      }
      const { unseen, patterns } = this.audit ?? {};
      const failure = unseen?.size ? unseen.get(rowKeyOf(entry.origin)) : undefined;
      return examiner.judge.finding(entry, failure ?? result, patterns?.signalsAt(entry.origin));
    });
  }

  private counted(results: ExampleResult[]): ExampleResult[] {
    for (const result of results) this.tally.add(result);
    if (!this.parts.isEarly) this.audit?.groups.count(results);
    for (const result of this.lottery?.isIdle === false ? results : []) {
      const ticket = ticketOf(result);
      if (ticket) this.lottery?.add(ticket, result);
    }
    return results;
  }
}

function reviewed(finding: Finding, reviews: Reviews): Finding {
  const passage = passageOf(finding);
  const review = passage && reviews.of(anchorOf(passage));
  return review ? { review, ...finding } : finding;
}

export const STOPPED_BEFORE = 'the scan stopped before this row';

/** Before this much work, the rate is not to be trusted. */
const SETTLING_SECONDS = 10;

const CHANGED = 'the file changed during the scan, so rows may be missing or misplaced. Scan it again';
