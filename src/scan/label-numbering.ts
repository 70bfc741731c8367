import { isFailure } from '../core/failure';
import type { Entry } from '../core/passage';
import { numberIn } from '../core/scoring/labels';

/** More different numbers than this are no classes. */
const MOST_CLASSES = 1000;

/**
 * The labels of all of a file, if they may count from 1: each is a number, and none is 0. Files are often sorted by
 * label, so the first rows cannot show that they do, but they usually show that they do not.
 */
export async function numbersWithoutZero(
  entries: AsyncIterable<Entry> | Iterable<Entry>,
  signal: AbortSignal,
): Promise<string[]> {
  const labels = new Set<string>();
  for await (const entry of entries) {
    signal.throwIfAborted();
    if (isFailure(entry) || entry.label === undefined) continue;
    if (!numberIn(entry.label) && !entry.label.startsWith('-')) return [];
    if (labels.add(entry.label).size > MOST_CLASSES) return [];
  }
  return [...labels];
}
