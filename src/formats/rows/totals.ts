import { isNumber } from './header';

const TOTAL = /^((grand |sub-?)?totals?|sum|average|mean|count|gesamt|summe)\b:?( \(?\d+( \p{L}+)?\)?)?$/iu;
const AMOUNT = /^\d[\d.,]* \p{L}+$/u;
const MOST_TOTALS = 5;

/** Whether a row only sums up others, as the last of a spreadsheet often does. */
function isTotal(cells: readonly string[]): boolean {
  const [name, ...more] = cells
    .map((cell) => cell.trim())
    .filter((cell) => cell && !isNumber(cell) && !AMOUNT.test(cell));
  return name !== undefined && more.length === 0 && TOTAL.test(name);
}

/** A table's rows without the totals under them. Anywhere else, such a row is an example like any other. */
export async function* withoutTotals<T>(
  rows: AsyncIterable<T>,
  cellsOf: (row: T) => readonly string[],
  onTotal: (row: T) => void,
): AsyncGenerator<T, void> {
  const held: T[] = [];
  let hasRows = false;
  for await (const row of rows) {
    if (hasRows && held.length < MOST_TOTALS && isTotal(cellsOf(row))) {
      held.push(row);
      continue;
    }
    hasRows = true;
    yield* held.splice(0);
    yield row;
  }
  held.forEach((row) => onTotal(row));
}
