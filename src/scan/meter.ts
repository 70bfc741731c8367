import { sum } from 'd3-array';
import { isFailure } from '../core/failure';
import type { Entry } from '../core/passage';
import type { Progress } from '../core/wording/progress';

/** An amount of work. Its time goes by the characters. */
export class Load {
  rows = 0;
  passages = 0;
  characters = 0;
  /** Of the row that is being counted. */
  private partsLeft = 0;

  add(entries: Iterable<Entry>): this {
    for (const entry of entries) {
      this.partsLeft = (this.partsLeft || (entry.example?.parts ?? 1)) - 1;
      if (this.partsLeft === 0) this.rows++;
      this.passages++;
      this.characters += isFailure(entry) ? 0 : entry.text.length;
    }
    return this;
  }
}

/** The rate follows about this many of the last seconds. */
const MEMORY_SECONDS = 30;

/** Times a scan. Cached passages are timed apart, or a resumed scan would promise their speed for the rest. */
export class Meter {
  readonly done = new Load();
  private readonly recent = { fresh: noWork(), cached: noWork() };
  private latest = this.recent.fresh;
  private markedAt: number;

  constructor(readonly clock: () => number) {
    this.markedAt = clock();
  }

  /** A wait that says nothing of the rate, such as a pause or the opening of the models. */
  async excluding<T>(wait: Promise<T>): Promise<T> {
    const began = this.clock();
    return wait.finally(() => (this.markedAt += this.clock() - began));
  }

  record(batch: readonly Entry[], kind: keyof Meter['recent']): void {
    const seconds = (this.clock() - this.markedAt) / 1000;
    this.markedAt = this.clock();
    const before = { rows: this.done.rows, characters: this.done.characters };
    const { rows, characters } = this.done.add(batch);
    const work = (this.latest = this.recent[kind]);
    const kept = Math.exp(-seconds / MEMORY_SECONDS);
    work.seconds = kept * work.seconds + seconds;
    work.rows = kept * work.rows + rows - before.rows;
    work.characters = kept * work.characters + characters - before.characters;
  }

  progressThrough(loads: readonly Load[] | undefined): Progress {
    const { seconds, rows, characters } = this.latest;
    const left = loads && Math.max(0, sum(loads, (load) => load.characters) - this.done.characters);
    return {
      done: this.done.rows,
      total: loads && sum(loads, (load) => load.rows),
      rate: seconds > 0 ? rows / seconds : undefined,
      secondsLeft: left !== undefined && characters > 0 ? (left * seconds) / characters : undefined,
    };
  }
}

function noWork(): { seconds: number; rows: number; characters: number } {
  return { seconds: 0, rows: 0, characters: 0 };
}
