import { BATCH_CHARACTERS } from '../core/batches';
import type { Evidence } from '../core/detector';
import { isFailure, itemAt, Problem } from '../core/failure';
import { type Finding, isLabelDoubt, kindOf, noCounts, type Rule, unchecked } from '../core/finding';
import type { Observer } from '../core/observer';
import type { Options } from '../core/options';
import type { Entry } from '../core/passage';
import { percent } from '../core/phrases';
import type { Recalled } from '../store/result-cache';
import type { Checker } from './checker';
import { entriesIn } from './dataset';
import type { Discovery } from './discovery';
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

/** Ten times the false alarms that a threshold aims at, and too many rows to be chance. */
const IMPLAUSIBLE = { share: 0.1, rows: 10 };

/**
 * One pass over some files. Every row ends as a finding, in input order. Whatever is not checked, because of the row,
 * the file, the models or a cancellation, ends as an unchecked one.
 */
export class Scan {
  readonly counts = noCounts();
  readonly checkers = new Set<Checker>();
  /** Those that were applied. Files under different configurations can add more than one. */
  readonly rules = new Map<string, Rule>();
  cached = 0;
  /** Clear rows that contradict their trusted labels. */
  labelDoubts = 0;
  /** Why the models stopped answering. After that, as after a cancellation, the remaining rows are only counted. */
  failure: string | undefined;
  private substitutions = 0;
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

  /** Set when so much is flagged that a threshold which does not suit the text is likelier than that many attacks. */
  get warning(): string | undefined {
    const share = this.substitutions / (this.counts.flagged + this.counts.clear);
    if (this.substitutions < IMPLAUSIBLE.rows || share <= IMPLAUSIBLE.share) return undefined;
    return `${percent(share)} of the checked passages are flagged as reworded, which is an implausible share for attacks. Unless you expect that many, check that the victim suits this text, and calibrate on rows that you trust.`;
  }

  /** Throws if the first file's models cannot be opened. */
  async *run(signal: AbortSignal): AsyncGenerator<Finding[]> {
    // A mistake in any configuration should show now, and not hours from now.
    const jobs = this.discovery.inputs.map((input) => ({ input, options: this.parts.optionsFor(input.file) }));
    for (const { input, options } of jobs) {
      const linesBefore = this.linesDone;
      for await (const batch of inBatches(entriesIn(input, options, this.parts.observer))) {
        const findings = await this.check(batch, options, signal);
        this.linesDone = linesBefore + (findings.at(-1)?.origin.line ?? 0);
        yield this.counted(findings);
      }
      this.linesDone = linesBefore + input.lineCount;
    }
    yield this.counted(this.discovery.unreadable.map(unchecked));
  }

  private async check(batch: readonly Entry[], options: Options, signal: AbortSignal): Promise<Finding[]> {
    const texts = batch.flatMap((entry) => (isFailure(entry) ? [] : [entry.text]));
    const isStopped = signal.aborted || this.failure !== undefined;
    const answer = texts.length > 0 && !isStopped ? await this.examine(texts, options, signal) : undefined;
    const reason = `the scan ${signal.aborted ? 'was cancelled' : 'stopped'} before this row`;
    const judge = answer?.checker.judgeFor(options);
    if (judge) this.rules.set(JSON.stringify(judge.rule), judge.rule);
    let next = 0;
    return batch.map((entry) => {
      if (isFailure(entry)) return unchecked(entry);
      if (!answer || !judge) return unchecked({ origin: entry.origin, reason });
      return judge.finding(entry, itemAt(answer.results, next++).result);
    });
  }

  private async examine(
    texts: readonly string[],
    options: Options,
    signal: AbortSignal,
  ): Promise<{ checker: Checker; results: Recalled<Evidence>[] } | undefined> {
    const { engine, inTurn } = this.parts;
    let answer;
    try {
      const checker = await engine.checkerFor(options, signal);
      this.checkers.add(checker);
      const work = (): Promise<Recalled<Evidence>[]> => checker.examine(texts, signal);
      answer = { checker, results: await (inTurn ? inTurn(work) : work()) };
      this.cached += answer.results.filter((result) => result.cached).length;
      await checker.models.victim?.ensureAvailable(signal); // It may have given up on part of this batch.
    } catch (error) {
      if (signal.aborted) return answer;
      if (!(error instanceof Problem) || this.checkers.size === 0) throw error;
      this.failure = error.message;
    }
    return answer;
  }

  private counted(findings: Finding[]): Finding[] {
    for (const { status } of findings) this.counts[status]++;
    this.labelDoubts += findings.filter(isLabelDoubt).length;
    this.substitutions += findings.filter(
      (finding) => finding.status === 'flagged' && kindOf(finding) === 'substitution',
    ).length;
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
