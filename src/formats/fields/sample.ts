import { rollup } from 'd3-array';
import type { RowValues, Value } from '../rows/row';
import { isTextName, keyIn } from './names';
import { isSentence } from './prose';

export type Sampled = Pick<Value, 'field' | 'type' | 'spelling'>;

/** The fields of a table's first rows, each with the values that it held. */
export type FieldSample = ReadonlyMap<string, readonly Sampled[]>;

/** How many rows are read before the fields are guessed. */
export const SAMPLE_ROWS = 100;

/** It is kept for as long as its table is read, and one chat may have any number of messages. */
const MOST_VALUES = 2000;

export function sampleOf(rows: readonly RowValues[]): FieldSample {
  return rollup(
    rows.flatMap(({ all }) => all),
    (same) => same.slice(0, MOST_VALUES),
    ({ field }) => field,
  );
}

export function isString({ type }: Sampled): boolean {
  return type === 'string';
}

/** Whether it may be the text of an example, by its field's name or by itself. */
export function mayBeText({ field, type, spelling }: Sampled): boolean {
  return type === 'string' && (isSentence(spelling) || (isTextName(keyIn(field)) && spelling.trim() !== ''));
}
