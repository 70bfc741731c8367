/** The dataset rules hold every row in memory. */
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { Problem } from '../../core/failure';
import { count } from '../../core/wording/phrases';

const MOST_ROWS = 2_000_000;
/** The rules need about as much again as the rows. */
const MOST_SHARE_OF_HEAP = 0.55;
const REMEDY = 'Audit the data in parts, or use "rtd-guard scan", which has no limit.';

/** By default, V8 lets its heap grow to four times what is in use. This holds for the whole process. */
export function collectGarbageSooner(): void {
  setFlagsFromString('--heap-growing-percent=50');
}

/** @param rows how many there will be, with those of the test sets. */
export function checkRoomFor(rows: number): void {
  if (rows > MOST_ROWS) {
    throw new Problem(`An audit takes at most ${count(MOST_ROWS)} rows, with those of the test sets. ${REMEDY}`);
  }
  if (rows % 100 > 0) return;
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used > MOST_SHARE_OF_HEAP * limit) {
    throw new Problem(
      `After ${count(rows)} rows, the audit is running out of memory. ${REMEDY} With NODE_OPTIONS=--max-old-space-size=${Math.round(limit / 2 ** 19)}, the command may take twice as much.`,
    );
  }
}
