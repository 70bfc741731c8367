/** How much work the models are given at a time. It follows their speed, and so the device that they run on. */
import { declared } from '../core/failure';
import { BATCH_CHARACTERS, SCAN_BATCH_CHARACTERS } from '../core/scoring/batches';
import { Lookahead } from '../formats/lookahead';

/** A batch is cached when it ends, so its time is what a kill can cost, and how long a pause takes. */
const SECONDS = { quick: 2, slow: 5 };
const MOST = { batches: 4, characters: 5 * SCAN_BATCH_CHARACTERS };
/** However short a text is, it costs about as much as one of this many characters. */
const LEAST_COST = 50;
const PATIENCE_MS = 10;

export function costOf({ text }: { readonly text: string }): number {
  return Math.max(LEAST_COST, text.length);
}

/**
 * The work under way grows for as long as the models do it quickly. Once it is more than one good batch, it goes out as
 * several that overlap, so that the models have the next while the last is stored and reported.
 */
export class Batching {
  /**
   * @param mayOverlap false for a victim outside the machine's models, whose budget must go to the rows in their order.
   * @param budget the cost of all that is under way, at first.
   */
  constructor(
    private readonly mayOverlap: boolean,
    private budget = BATCH_CHARACTERS / 4,
  ) {}

  private get atOnce(): number {
    return this.mayOverlap ? Math.max(1, Math.min(MOST.batches, Math.floor(this.budget / SCAN_BATCH_CHARACTERS))) : 1;
  }

  private get size(): number {
    return this.budget / this.atOnce;
  }

  /** Each batch is cut only when it is asked for, to the size of that moment. */
  *cut<T>(items: Iterable<T>, cost: (item: T) => number): Generator<T[], void> {
    let batch: T[] = [];
    let total = 0;
    for (const item of items) {
      batch.push(item);
      if ((total += cost(item)) < this.size) continue;
      yield batch;
      [batch, total] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  }

  /** A batch that was not full cannot show that the models are quick. */
  took(cost: number, seconds: number): void {
    const most = MOST.characters * (this.mayOverlap ? MOST.batches : 1);
    if (seconds < SECONDS.quick && cost >= this.size) this.budget = Math.min(most, 2 * this.budget);
    if (seconds > SECONDS.slow) this.budget = Math.max(1, (this.budget * SECONDS.quick) / seconds);
  }

  /**
   * Starts the work on each batch as soon as there is room for it, and gives the results in order.
   * @param isStream the writer of a pipe may be waiting for results, so none waits for its next batch.
   */
  async *run<T extends object, R>(
    source: AsyncIterable<T> | Iterable<T>,
    work: (batch: T) => Promise<R>,
    isStream = false,
  ): AsyncGenerator<R, void> {
    const batches = Lookahead.of(source);
    const underWay: Promise<R>[] = [];
    try {
      for (;;) {
        const isFull =
          underWay.length >= this.atOnce || (isStream && underWay.length > 0 && (await batches.stallsFor(PATIENCE_MS)));
        const batch = isFull ? undefined : await batches.next();
        if (batch) {
          const result = work(batch);
          result.catch(() => undefined); // It is thrown in its turn.
          underWay.push(result);
        } else if (underWay.length > 0) yield await declared(underWay.shift());
        else return;
      }
    } finally {
      await batches.close();
    }
  }
}
