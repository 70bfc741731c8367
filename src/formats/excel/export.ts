import { plural } from '../../core/wording/phrases';
import { csvLine, withoutFormulas } from '../delimited/write';
import { checkCount, type Piece, type Plan, sideAt } from '../export-plan';
import type { ExportContext } from '../format';
import { cellOf } from '../labels/change';
import { revisionsFor } from '../labels/revision';
import type { Value } from '../rows/row';

export interface SheetRow {
  readonly table: string;
  readonly cells: readonly Value[];
}

/** As CSV that Excel opens. Several sheets share one header, and a first column names the sheet. */
export async function* sheetsAsCsv(
  read: () => AsyncIterable<SheetRow>,
  plan: Plan,
  context: ExportContext,
): AsyncGenerator<Piece, void> {
  const { onNote, onLeftOut } = context;
  const { byRow } = await revisionsFor(plan, context);
  const names = new Map<string, string>();
  for await (const { table, cells } of read()) {
    if (plan.tables.has(table)) for (const [column, { field }] of byColumn(cells)) names.set(column, field);
    else onLeftOut(`"${table}", which seems to hold no examples`);
  }
  const lineOf = (sheet: string, cells: Iterable<string>): string =>
    csvLine([...(plan.tables.size > 1 ? [sheet] : []), ...cells]);
  yield { side: 'both', bytes: Buffer.from(`\uFEFF${lineOf('sheet', names.values())}`) };

  let [rows, guarded] = [0, 0];
  for await (const { table, cells } of read()) {
    if (!plan.tables.has(table)) continue;
    const values = byColumn(cells);
    const texts = Array.from(names.keys(), (column) => {
      const change = byRow.get(rows)?.changes.find(({ path }) => path === column);
      return change ? cellOf(change.to) : (values.get(column)?.spelling ?? '');
    });
    guarded += texts.filter((text) => withoutFormulas(text) !== text).length;
    yield { side: sideAt(plan, rows++), bytes: Buffer.from(lineOf(table, texts)) };
  }
  checkCount(plan, rows);
  if (guarded > 0) {
    onNote(`put an apostrophe in ${plural(guarded, 'cell')} that a spreadsheet would take for a formula`);
  }
}

/** Two columns of one name stay apart. */
function byColumn(cells: readonly Value[]): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const cell of cells) {
    let column = cell.field;
    while (values.has(column)) column += '\0';
    values.set(column, cell);
  }
  return values;
}
