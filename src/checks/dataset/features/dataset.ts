import { setImmediate as nextTick } from 'node:timers/promises';
import type { Passage } from '../../../core/passage';
import type { Query } from '../../../core/query';
import { Row } from './row';
import { Vocabulary } from './tokens';

/** The models that dataset rules use. Each is opened when it is first asked for. */
export interface DatasetModels {
  /** Vectors of whole numbers, of which only the direction counts. Undefined for a text that could not be embedded. */
  readonly embed: (queries: readonly Query[]) => Promise<(Int8Array | undefined)[]>;
  readonly dictionary: () => Promise<Dictionary>;
}

export interface Dictionary {
  knows(word: string): boolean;
}

/** How long a computation may keep the thread, on which an editor's hovers are answered too. */
const STRETCH_MS = 30;

/** All the rows of an audit, and what its rules share, which is computed once. */
export class Dataset {
  readonly rows: Row[] = [];
  /** Those of the test sets, which are compared with the others, and not audited. */
  readonly against: Row[] = [];
  readonly vocabulary = new Vocabulary();
  private readonly features = new Map<unknown, Promise<unknown>>();
  private pausedAt = performance.now();

  constructor(
    readonly models: DatasetModels,
    private readonly signal: AbortSignal,
  ) {}

  /** @param passages those of one row. */
  add(passages: readonly Passage[], into: Row[] = this.rows): void {
    into.push(new Row(passages, this.vocabulary));
  }

  shared<T>(compute: (dataset: Dataset) => Promise<T>): Promise<T> {
    if (!this.features.has(compute)) this.features.set(compute, compute(this));
    return this.features.get(compute) as Promise<T>;
  }

  /** Undefined unless a rule has asked for it. */
  async computed<T>(compute: (dataset: Dataset) => Promise<T>): Promise<T | undefined> {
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
    await nextTick(undefined, { signal: this.signal });
    this.pausedAt = performance.now();
  }
}
