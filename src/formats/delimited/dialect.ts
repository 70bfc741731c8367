/** How a CSV file parts and quotes its cells, as its first lines show. */
import { mode, sum } from 'd3-array';
import { isFailure, itemAt } from '../../core/failure';
import { maxBy } from '../../core/scoring/batches';
import type { TopRow } from '../rows/header';
import type { Line } from '../text/lines';
import { type Dialect, literalCells, RecordParser } from './parse-record';

export function dialectOf(
  top: readonly Line[],
  delimiters: readonly string[],
  isColumn: (name: string) => boolean,
): Dialect {
  const candidates = delimiters.map((delimiter) => {
    const [plain, spark] = [{ delimiter }, { delimiter, hasBackslashes: true }];
    return faultsIn(top, spark) < faultsIn(top, plain) ? spark : plain;
  });
  return maxBy(candidates, (dialect) => {
    const rows = recordsIn(top, dialect);
    const names = rows.find(({ cells }) => cells.some((cell) => isColumn(cell.trim())));
    if (names && names.cells.length > 1) return top.length + names.cells.length;
    const usual = mode(rows, ({ cells }) => cells.length);
    const alike = usual > 1 ? rows.filter(({ cells }) => cells.length === usual).length : 0;
    // Where the rows do not agree, the first one decides.
    return 2 * alike > rows.length ? alike : 1 - 1 / (rows[0]?.cells.length ?? 1);
  });
}

/** Whether a space follows each delimiter, as some people type them. */
export function isSpaced(top: readonly Line[], { delimiter }: Dialect): boolean {
  const lines = top
    .map(({ text }) => text.replace(/"[^"]*"/g, '"').split(delimiter))
    .filter(({ length }) => length > 1);
  const spaced = lines.filter(
    ([, ...cells]) => cells.every((cell) => /^( |"|$)/.test(cell)) && cells.some((cell) => cell.startsWith(' ')),
  );
  return 2 * spaced.length > lines.length;
}

/** Without blank ones. A line that starts no sound record is cut as if it had no quotes. */
export function recordsIn(lines: readonly Line[], dialect: Dialect): (TopRow & { readonly isSound: boolean })[] {
  const records = [];
  for (let first = 0, next = 0; first < lines.length; first = next) {
    const [line, parser] = [itemAt(lines, first), new RecordParser(dialect)];
    let cells;
    while (!cells && next < lines.length) cells = parser.feed(itemAt(lines, next++));
    const sound = cells && !isFailure(cells) ? cells : undefined;
    if (!sound) next = first + 1;
    const texts = (sound ?? literalCells(line, dialect)).map(({ text }) => text);
    if (!isBlank(line)) records.push({ number: line.number, cells: texts, isSound: sound !== undefined });
  }
  return records;
}

/** Or only the hint at the delimiter that Excel reads. */
export function isBlank({ text }: Line): boolean {
  return /^((sep=.)?[\s,;|]*|""([,;|\t]"")+\s*)$/.test(text);
}

function faultsIn(lines: readonly Line[], dialect: Dialect): number {
  return sum(recordsIn(lines, dialect), ({ isSound }) => Number(!isSound));
}
