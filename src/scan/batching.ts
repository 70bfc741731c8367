import { isFailure } from '../core/failure';
import type { Entry } from '../core/passage';
import { BATCH_CHARACTERS, SCAN_BATCH_CHARACTERS } from '../core/scoring/batches';
import { Lookahead } from '../formats/lookahead';

/** Unreadable rows need no model, but a batch of them must still end. */
const MOST_ENTRIES = 256;
/** A batch is cached when it ends, so its time is what a kill can cost. */
const SECONDS = { quick: 2, slow: 5 };
const PATIENCE_MS = 50;

/** Cuts a stream into batches. They start small, and grow only while the models answer quickly. */
export class Batching {
  private budget = BATCH_CHARACTERS / 4;

  /** @param isStream a pipe's batch ends also when its writer pauses, since that may be waiting for the results. */
  async *of(source: AsyncIterable<Entry> | Iterable<Entry>, isStream = false): AsyncGenerator<Entry[], void> {
    const entries = Lookahead.of(source);
    let batch: Entry[] = [];
    let characters = 0;
    for await (const entry of entries.rest()) {
      batch.push(entry);
      characters += isFailure(entry) ? 0 : entry.text.length;
      const isFull = characters >= this.budget || batch.length === MOST_ENTRIES;
      if (isFull || (isStream && (await entries.stallsFor(PATIENCE_MS)))) {
        yield batch;
        [batch, characters] = [[], 0];
      }
    }
    if (batch.length > 0) yield batch;
  }

  took(seconds: number): void {
    if (seconds < SECONDS.quick) this.budget = Math.min(SCAN_BATCH_CHARACTERS, 2 * this.budget);
    if (seconds > SECONDS.slow) this.budget = Math.max(1, (this.budget * SECONDS.quick) / seconds);
  }
}
