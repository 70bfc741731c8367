import { codeOf, isFailure, messageOf, Problem } from '../../core/failure';
import type { BinaryFormat, ReadingContext } from '../format';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import { namesText } from '../rows/fields';
import { indexOfHeader, isMissing, namesIn, TOP_ROWS } from '../rows/header';
import type { Row, Value } from '../rows/row';
import { type SheetRow, sheetsAsCsv } from './export';
import { type Cell, Workbook } from './workbook';

/** Each sheet is a table with a header. */
export const excel: BinaryFormat = {
  name: 'excel',
  title: 'Excel',
  extensions: ['.xlsx', '.xlsm'],
  readFile: (context) => entriesOfRows(rowsOf(context), context, { hasColumns: true }),
  split: (plan, context) => sheetsAsCsv(() => rowsOf({ ...context, onNote: () => undefined }), plan, context),
  splitsInto: 'csv',
};

async function* rowsOf(context: ReadingContext): AsyncGenerator<Row & SheetRow, void> {
  let workbook;
  try {
    workbook = await Workbook.open(context.file);
    for await (const { name, rows } of workbook.sheets()) {
      yield* rowsOfSheet(name, new Lookahead(filled(rows)), context);
    }
  } catch (error) {
    if (error instanceof Problem || codeOf(error) === 'EACCES') throw error;
    throw new Problem(`it is damaged, has a password, or is not an .xlsx workbook (${messageOf(error)})`);
  } finally {
    workbook?.close();
  }
}

async function* rowsOfSheet(
  table: string,
  rows: Lookahead<Cell[]>,
  context: ReadingContext,
): AsyncGenerator<Row & SheetRow, void> {
  const top = await rows.peek(({ length }) => length === TOP_ROWS);
  const texts = top.map((cells) => cells.map(({ text }) => text));
  const titles = indexOfHeader(texts, (name) => namesText(name, context.options));
  const names = namesIn(texts[titles] ?? []);
  if (isFailure(names)) {
    const values = { reason: `the sheet is not read, as ${names.reason}` };
    for await (const cells of rows.rest()) yield { table, values, cells: valuesOf(cells, new Map()) };
    return;
  }
  if (titles > 0) {
    context.onNote(`in "${table}", took what stands above row ${top[titles]?.[0]?.row ?? 0} for a title`);
  }
  const columns = new Map(top[titles]?.map(({ column }, index) => [column, names[index] ?? column]));
  let passed = 0;
  for await (const cells of rows.rest()) {
    if (passed++ <= titles) continue;
    const values = valuesOf(cells, columns);
    yield { table, values, cells: values };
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
