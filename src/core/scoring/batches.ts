/**
 * How many characters of text are checked at a time. That is about 600 tokens: enough to keep the matrix products
 * efficient, and little enough that a cancellation or a more urgent text waits about a second.
 */
export const BATCH_CHARACTERS = 2500;

/** A good batch for a scan on a CPU, since sorting more texts by length makes fuller runs. */
export const SCAN_BATCH_CHARACTERS = 8 * BATCH_CHARACTERS;

/** Consecutive items, as many as fit the budget and never fewer than one. */
export function* batchesOf<T>(items: Iterable<T>, sizeOf: (item: T) => number, budget: number): Generator<T[], void> {
  let batch: T[] = [];
  let size = 0;
  for (const item of items) {
    if (batch.length > 0 && size + sizeOf(item) > budget) {
      yield batch;
      batch = [];
      size = 0;
    }
    batch.push(item);
    size += sizeOf(item);
  }
  if (batch.length > 0) yield batch;
}

/** The first item with the highest value. */
export function maxBy<T>(items: readonly T[], valueOf: (item: T) => number): T {
  return items.reduce((best, item) => (valueOf(item) > valueOf(best) ? item : best));
}
