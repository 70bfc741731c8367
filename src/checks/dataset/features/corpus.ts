import { setImmediate as nextTick } from 'node:timers/promises';
import type { Passage } from '../../../core/passage';
import type { Query } from '../../../core/query';
import { type Split, SPLITS } from '../../../core/splits';
import { Example } from './example';
import { Vocabulary } from './tokens';

/** The models that dataset rules use. Each is opened when it is first asked for. */
export interface CorpusModels {
  /** Vectors of whole numbers, of which only the direction counts. Undefined for a text that could not be embedded. */
  readonly embed: (queries: readonly Query[]) => Promise<(Int8Array | undefined)[]>;
  /** The ISO 639-1 codes of those that the encoder reads. Undefined where that is not known. */
  readonly encoderLanguages: () => Promise<readonly string[] | undefined>;
  readonly dictionary: () => Promise<Dictionary>;
}

export interface Dictionary {
  knows(word: string): boolean;
  /** How many meanings it has. The commoner a word, the more. */
  meaningsOf(word: string): number;
  /** In most of its meanings. */
  isNoun(word: string): boolean;
  /** Whether they have a meaning in common. */
  areSynonyms(word: string, other: string): boolean;
}

/** How long a computation may keep the thread, on which an editor's hovers are answered too. */
const STRETCH_MS = 30;

/** All the examples of an audit, and what its rules share, which is computed once. */
export class Corpus {
  readonly rows: Example[] = [];
  /** Those of the test sets, which are compared with the others, and not audited. */
  readonly against: Example[] = [];
  readonly vocabulary = new Vocabulary();
  private readonly features = new Map<unknown, Promise<unknown>>();
  private pausedAt = performance.now();
  private partCount = 0;

  constructor(
    readonly models: CorpusModels,
    private readonly signal: AbortSignal,
    /** Told whenever a long computation lets other work in. */
    private readonly onPause: () => void = () => undefined,
  ) {}

  /** @param passages those of one row, which counts as a training row unless it has a split. */
  add(passages: readonly Passage[], split: Split = 'train'): void {
    this.rows.push(this.exampleOf(passages, SPLITS.indexOf(split)));
  }

  addTestRow(passages: readonly Passage[]): void {
    this.against.push(this.exampleOf(passages, SPLITS.length));
  }

  private exampleOf(passages: readonly Passage[], rank: number): Example {
    const example = new Example(passages, rank, this.partCount, this.vocabulary);
    this.partCount += example.parts.length;
    return example;
  }

  shared<T>(compute: (corpus: Corpus) => Promise<T>): Promise<T> {
    if (!this.features.has(compute)) this.features.set(compute, compute(this));
    return this.features.get(compute) as Promise<T>;
  }

  /** Undefined unless a rule has asked for it. */
  async computed<T>(compute: (corpus: Corpus) => Promise<T>): Promise<T | undefined> {
    return this.features.has(compute) ? this.shared(compute) : undefined;
  }

  /** A loop that can be cancelled, and lets other work in. */
  async each<T>(items: Iterable<T>, step: (item: T, index: number) => unknown): Promise<void> {
    let index = 0;
    for (const item of items) {
      step(item, index++);
      if (performance.now() - this.pausedAt > STRETCH_MS) await this.pause();
    }
  }

  async pause(): Promise<void> {
    this.onPause();
    await nextTick(undefined, { signal: this.signal });
    this.pausedAt = performance.now();
  }
}
