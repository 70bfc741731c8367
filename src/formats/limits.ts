/** Each lies far above real use. Past it, a damaged or hostile file is refused before it takes all time or memory. */
import { type Failure, Problem } from '../core/failure';

export const MOST_ROW_CHARACTERS = 10e6;
export const MOST_NESTING = 100;
/** These two are held in memory. */
export const MOST_MARKDOWN_CHARACTERS = 5e6;
export const MOST_TABLE_BYTES = 2e9;

export const TOO_LONG: Failure = { reason: `the row is longer than ${MOST_ROW_CHARACTERS / 1e6} million characters` };
export const TOO_DEEP: Failure = { reason: `the row is nested more than ${MOST_NESTING} levels deep` };

/** Text shrinks 3 to 20 times, copies of one row about 400 times, and nothing in gzip more than 1,032 times. */
const MOST_EXPANSION = 600;
const HARMLESS_BYTES = 8e6;

export function checkExpansion(packed: number, unpacked: number): void {
  if (unpacked > HARMLESS_BYTES && unpacked > MOST_EXPANSION * packed) {
    throw new Problem(`it unpacks to more than ${MOST_EXPANSION} times its size, as a decompression bomb does`);
  }
}
