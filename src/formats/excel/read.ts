import { itemAt, messageOf, Problem } from '../../core/failure';
import { SAMPLE_ROWS } from '../fields/sample';
import type { BinaryFormat, ReadingContext } from '../format';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import { indexOfHeader } from '../rows/header';
import { isMissing, type Row, type Value } from '../rows/row';
import { withoutTotals } from '../rows/totals';
import { byLetters, type SheetRow, splitWorkbook } from './export';
import { type Cell, Workbook } from './workbook';

/** Each sheet is a table. */
export const excel: BinaryFormat = {
  name: 'excel',
  title: 'Excel',
  extensions: ['.xlsx', '.xlsm'],
  readFile(context) {
    const rows = withWorkbook(context.file, async function* (workbook) {
      if (!context.isGlimpse) await workbook.verify();
      yield* rowsOf(workbook, context);
    });
    return entriesOfRows(rows, context, { hasColumns: true });
  },
  split: (plan, context) =>
    withWorkbook(context.file, (workbook) =>
      splitWorkbook(workbook, () => rowsOf(workbook, { ...context, onNote: () => undefined }), plan, context),
    ),
  writtenAs: '.xlsx',
};

async function* withWorkbook<T>(file: string, use: (workbook: Workbook) => AsyncIterable<T>): AsyncGenerator<T, void> {
  const workbook = await Workbook.open(file);
  try {
    yield* use(workbook);
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem(`it is damaged, or not an .xlsx workbook (${messageOf(error)})`);
  } finally {
    workbook.close();
  }
}

async function* rowsOf(workbook: Workbook, context: ReadingContext): AsyncGenerator<Row & SheetRow, void> {
  for (const { name, rows } of await workbook.sheets()) {
    yield* rowsOfSheet(name, new Lookahead(filled(rows())), context);
  }
}

async function* rowsOfSheet(
  table: string,
  rows: Lookahead<Cell[]>,
  context: ReadingContext,
): AsyncGenerator<Row & SheetRow, void> {
  const top = await rows.peek(({ length }) => length === SAMPLE_ROWS);
  const letters = [...new Set(top.flat().map(({ column }) => column))].sort(byLetters);
  const aligned = top.map((cells) => ({
    number: itemAt(cells, 0).row,
    cells: letters.map((letter) => cells.find(({ column }) => column === letter)?.text ?? ''),
  }));
  const describe = (row: number): string => `row ${row} of "${table}"`;
  const header = (await rows.take((indexOfHeader(aligned, context, describe) ?? -1) + 1)).at(-1);
  const names = new Map(
    header?.map(({ column, text }) => [column, text.trim()]) ?? letters.map((letter) => [letter, letter]),
  );
  for await (const cells of withoutTotals(
    rows.rest(),
    (some) => some.map(({ text }) => text),
    (some) => context.onLeftOut(`${describe(itemAt(some, 0).row)}, taken for a row of totals`),
  )) {
    yield { table, values: valuesOf(cells, names), header, cells };
  }
}

/** A column without a name goes by its letter. */
function valuesOf(cells: readonly Cell[], names: ReadonlyMap<string, string>): Value[] {
  const byColumn = new Map(cells.map((cell) => [cell.column, cell]));
  return [...new Set([...names.keys(), ...byColumn.keys()])].map((column) => {
    const { type = 'null', text = '' } = byColumn.get(column) ?? {};
    const field = names.get(column) ?? column;
    const cell = `${column}${cells[0]?.row ?? ''}`;
    return {
      path: field,
      field,
      cell,
      type: isMissing(text) ? 'null' : type,
      spelling: text,
      decode: () => ({ text, map: [] }),
    };
  });
}

async function* filled(rows: AsyncIterable<Cell[]>): AsyncGenerator<Cell[], void> {
  for await (const cells of rows) if (cells.some(({ text }) => text.trim() !== '')) yield cells;
}
