import { isFailure } from '../core/failure';
import type { Entry } from '../core/passage';
import { BATCH_CHARACTERS } from '../core/scoring/batches';
import { Lookahead } from '../formats/lookahead';

/** Opening the cache costs as much as a hundred lookups. Larger chunks would hold up a hover, or a cancellation. */
const MOST = { entries: 1000, characters: 200_000 };
const PATIENCE_MS = 50;

/**
 * Cuts a stream into as much as is looked up in the cache at once. The first chunks are small, so that a finding comes soon.
 * @param isStream a pipe's chunk ends also when its writer pauses, since that may be waiting for the results.
 */
export async function* chunksOf(
  source: AsyncIterable<Entry> | Iterable<Entry>,
  isStream: boolean,
): AsyncGenerator<Entry[], void> {
  const entries = Lookahead.of(source);
  let chunk: Entry[] = [];
  let [characters, budget] = [0, 4 * BATCH_CHARACTERS];
  try {
    for (let entry; (entry = await entries.next());) {
      chunk.push(entry);
      characters += isFailure(entry) ? 0 : entry.text.length;
      if (
        characters >= budget ||
        chunk.length === MOST.entries ||
        (isStream && (await entries.stallsFor(PATIENCE_MS)))
      ) {
        yield chunk;
        [chunk, characters, budget] = [[], 0, Math.min(MOST.characters, 4 * budget)];
      }
    }
    if (chunk.length > 0) yield chunk;
  } finally {
    await entries.close();
  }
}
