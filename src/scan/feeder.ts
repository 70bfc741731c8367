/** From the entries of a file to their evidence, in such a way that the models never wait for the rest of a scan. */
import { sum } from 'd3-array';
import { isFailure, itemAt, Problem } from '../core/failure';
import type { Options } from '../core/options';
import { type Entry, type Passage, passagesIn } from '../core/passage';
import { isOutside } from '../core/python/reference';
import { keyOf } from '../core/query';
import type { Evidence } from '../core/scoring/detector';
import type { Recalled } from '../store/result-cache';
import { Batching, costOf } from './batching';
import { chunksOf } from './chunks';
import { type Checker, VictimStopped } from './engine/checker';
import type { Engine } from './engine/engine';
import type { Judge } from './engine/judge';
import type { Meter } from './meter';
import { AT_ONCE, type Schedule } from './pace';
import type { Tally } from './tally';
import type { Job, Workload } from './workload';

export interface FeederParts {
  readonly engine: Pick<Engine, 'checkerFor'>;
  readonly schedule?: Schedule;
  /** Awaited before each batch. */
  readonly whilePaused?: () => Promise<unknown>;
}

export interface Batch {
  readonly entries: readonly Entry[];
  /** Absent if there is no passage, or the models had stopped. */
  readonly examiner: Examiner | undefined;
}

export interface Examiner {
  readonly checker: Checker;
  readonly judge: Judge;
  /** It lacks the passages that the models did not get to. */
  readonly results: Map<Passage, Recalled<Evidence>>;
}

export class Feeder {
  readonly checkers = new Set<Checker>();
  /** Why the models stopped answering. After that, the remaining rows are only counted. */
  failure: string | undefined;
  private readonly batchings = { local: new Batching(true), outside: new Batching(false) };
  /** The keys of the texts that the models are working on. */
  private readonly underWay = new Set<string>();
  private lastEnded = -Infinity;

  constructor(
    private readonly parts: FeederParts,
    private readonly meter: Meter,
    private readonly tally: Tally,
  ) {}

  /** In the order of the file. Throws if the first file's models cannot be opened. */
  async *examine(job: Job, workload: Workload, signal: AbortSignal): AsyncGenerator<Batch, void> {
    const batching = this.batchings[isOutside(job.options.victim) ? 'outside' : 'local'];
    const begin = async (batch: Batch): Promise<Batch> => {
      const passages = lackingIn(batch).filter((passage) => !this.underWay.has(keyOf(passage)));
      if (passages.length > 0 && batch.examiner?.checker.asksModels) workload.count();
      const keys = passages.map(keyOf);
      for (const key of keys) this.underWay.add(key);
      await this.ask(passages, batch, batching, signal);
      for (const key of keys) this.underWay.delete(key);
      return batch;
    };
    const batches = this.batchesOf(job, workload, batching, signal);
    for await (const batch of batching.run(batches, begin, job.input.stream !== undefined)) {
      // What an earlier batch was working on is in the cache by now.
      await this.ask(lackingIn(batch), batch, batching, signal);
      yield batch;
    }
  }

  /** What the cache has costs nothing, so a batch is as much work for the models however much of a file is known. */
  private async *batchesOf(
    job: Job,
    workload: Workload,
    batching: Batching,
    signal: AbortSignal,
  ): AsyncGenerator<Batch> {
    for await (const chunk of chunksOf(workload.entriesOf(job), job.input.stream !== undefined)) {
      signal.throwIfAborted();
      const examiner = await this.examinerOf(passagesIn(chunk), job.options, signal);
      const cost = (entry: Entry): number =>
        isFailure(entry) || examiner?.results.has(entry) !== false ? 0 : costOf(entry);
      for (const entries of batching.cut(chunk, cost)) {
        if (this.parts.whilePaused) await this.meter.excluding(this.parts.whilePaused());
        signal.throwIfAborted();
        yield { entries, examiner: this.failure === undefined ? examiner : undefined };
      }
    }
  }

  private async examinerOf(
    passages: readonly Passage[],
    options: Options,
    signal: AbortSignal,
  ): Promise<Examiner | undefined> {
    if (passages.length === 0 || this.failure !== undefined) return undefined;
    const opening = this.meter.excluding(this.parts.engine.checkerFor(options, signal));
    const checker = await opening.catch((error: unknown) => this.stop(error, signal));
    if (!checker) return undefined;
    this.checkers.add(checker);
    const judge = checker.judgeFor(options);
    return { checker, judge, results: checker.settled(passages) };
  }

  private async ask(
    passages: readonly Passage[],
    { examiner }: Batch,
    batching: Batching,
    signal: AbortSignal,
  ): Promise<void> {
    if (!examiner || passages.length === 0) return;
    const { schedule = AT_ONCE } = this.parts;
    const { clock } = this.meter;
    const queued = clock();
    const work = async (): Promise<void> => {
      if (this.failure !== undefined) return;
      const began = clock();
      const results = await examiner.checker.examine(passages, signal).catch((error: unknown) => {
        if (!(error instanceof VictimStopped)) throw error;
        this.failure = error.message;
        return error.results;
      });
      for (const [index, passage] of passages.entries()) examiner.results.set(passage, itemAt(results, index));
      const [fresh, ended] = [passages.filter((_, index) => !itemAt(results, index).cached), clock()];
      batching.took(sum(fresh, costOf), (ended - queued) / 1000);
      this.tally.computed.seconds += (ended - Math.max(began, this.lastEnded)) / 1000;
      this.tally.computed.characters += sum(fresh, ({ text }) => text.length);
      this.lastEnded = ended;
    };
    await schedule(work).catch((error: unknown) => this.stop(error, signal));
  }

  private stop(error: unknown, signal: AbortSignal): undefined {
    if (signal.aborted || !(error instanceof Problem) || this.checkers.size === 0) throw error;
    this.failure ??= error.message;
    return undefined;
  }
}

function lackingIn({ entries, examiner }: Batch): Passage[] {
  return examiner ? passagesIn(entries).filter((passage) => !examiner.results.has(passage)) : [];
}
