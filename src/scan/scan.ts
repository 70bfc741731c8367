import { BATCH_CHARACTERS } from '../core/batches';
import { isFailure, itemAt, Problem } from '../core/failure';
import { type Finding, judge, noCounts, unchecked } from '../core/finding';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import type { Entry } from '../core/passage';
import { linesOfBytes } from '../formats/lines';
import type { Checker, Examined } from './checker';
import { describeFileError, type Discovery, type Input } from './discovery';
import type { Engine } from './engine';

export interface ScanParts {
  readonly engine: Pick<Engine, 'checkerFor'>;
  readonly optionsFor: (file: string) => Options;
  readonly observer: Observer;
  /** Lets the caller put other work ahead of a batch. */
  readonly inTurn?: <T>(work: () => Promise<T>) => Promise<T>;
}

/** Unreadable rows need no model, but a batch of them must still end. */
const MOST_ENTRIES = 256;

/**
 * One pass over some files. Every row ends as a finding, in input order. Whatever is not checked, because of the row,
 * the file, the models or a cancellation, ends as an unchecked one.
 */
export class Scan {
  readonly counts = noCounts();
  readonly checkers = new Set<Checker>();
  cached = 0;
  /** Why the models stopped answering. After that, as after a cancellation, the remaining rows are only counted. */
  failure: string | undefined;
  private linesDone = 0;
  private readonly lineCount: number;

  constructor(
    private readonly discovery: Discovery,
    private readonly parts: ScanParts,
  ) {
    this.lineCount = discovery.inputs.reduce((sum, input) => sum + input.lineCount, 0);
  }

  /** From 0 to 1. Undefined for a stream. */
  get progress(): number | undefined {
    return this.lineCount > 0 ? Math.min(1, this.linesDone / this.lineCount) : undefined;
  }

  /** Throws if the first file's models cannot be opened. */
  async *run(signal: AbortSignal): AsyncGenerator<Finding[]> {
    // A mistake in any configuration should show now, and not hours from now.
    const jobs = this.discovery.inputs.map((input) => ({ input, options: this.parts.optionsFor(input.file) }));
    for (const { input, options } of jobs) {
      const linesBefore = this.linesDone;
      for await (const batch of inBatches(this.read(input, options))) {
        const findings = await this.check(batch, options, signal);
        this.linesDone = linesBefore + (findings.at(-1)?.origin.line ?? 0);
        yield this.counted(findings);
      }
      this.linesDone = linesBefore + input.lineCount;
    }
    yield this.counted(this.discovery.unreadable.map(unchecked));
  }

  private async *read(input: Input, options: Options): AsyncGenerator<Entry> {
    const { file } = input;
    const onGuess = (message: string): void =>
      this.parts.observer.notice({ kind: 'info', message: `${file}: ${message}.` });
    try {
      yield* input.format.read(linesOfBytes(input.open()), { file, options, onGuess });
    } catch (error) {
      yield { origin: { file }, reason: describeFileError(error) };
    }
  }

  private async check(batch: readonly Entry[], options: Options, signal: AbortSignal): Promise<Finding[]> {
    const texts = batch.flatMap((entry) => (isFailure(entry) ? [] : [entry.text]));
    const isStopped = signal.aborted || this.failure !== undefined;
    const answer = texts.length > 0 && !isStopped ? await this.examine(texts, options, signal) : undefined;
    const reason = `the scan ${signal.aborted ? 'was cancelled' : 'stopped'} before this row`;
    let next = 0;
    return batch.map((entry) => {
      if (isFailure(entry)) return unchecked(entry);
      if (!answer) return unchecked({ origin: entry.origin, reason });
      return judge(entry, itemAt(answer.results, next++).evidence, answer.checker.ruleFor(options));
    });
  }

  private async examine(
    texts: readonly string[],
    options: Options,
    signal: AbortSignal,
  ): Promise<{ checker: Checker; results: Examined[] } | undefined> {
    const { engine, inTurn } = this.parts;
    let answer;
    try {
      const checker = await engine.checkerFor(options, signal);
      this.checkers.add(checker);
      const work = (): Promise<Examined[]> => checker.examine(texts, signal);
      answer = { checker, results: await (inTurn ? inTurn(work) : work()) };
      this.cached += answer.results.filter((result) => result.cached).length;
      await checker.victim.ensureAvailable(signal); // It may have given up on part of this batch.
    } catch (error) {
      if (signal.aborted) return answer;
      if (!(error instanceof Problem) || this.checkers.size === 0) throw error;
      this.failure = error.message;
    }
    return answer;
  }

  private counted(findings: Finding[]): Finding[] {
    for (const { status } of findings) this.counts[status]++;
    return findings;
  }
}

async function* inBatches(entries: AsyncIterable<Entry>): AsyncGenerator<Entry[]> {
  let batch: Entry[] = [];
  let characters = 0;
  for await (const entry of entries) {
    batch.push(entry);
    characters += isFailure(entry) ? 0 : entry.text.length;
    if (characters >= BATCH_CHARACTERS || batch.length === MOST_ENTRIES) {
      yield batch;
      batch = [];
      characters = 0;
    }
  }
  if (batch.length > 0) yield batch;
}
