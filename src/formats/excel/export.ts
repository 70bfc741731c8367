import { checkCount, type Piece, type Plan, sideAt, SIDES } from '../export-plan';
import type { ExportContext } from '../format';
import { cellOf, type Change, Literal } from '../labels/change';
import { cannotRelabel, revisionsFor } from '../labels/revision';
import { Lookahead } from '../lookahead';
import type { Value } from '../rows/row';
import { drain } from '../text/bytes';
import type { Cell, Workbook } from './workbook';
import { workbookOf, type WrittenCell } from './write';

export interface SheetRow {
  readonly table: string;
  readonly header: readonly Cell[] | undefined;
  readonly cells: readonly Cell[];
  readonly values: readonly Value[];
}

/**
 * Two new workbooks, with the values and styles of the cells. Formulas, comments, charts and the table of shared texts
 * are not carried over: they would point at other rows than before, or hold the texts of the other side.
 */
export async function* splitWorkbook(
  source: Workbook,
  read: () => AsyncGenerator<SheetRow, void>,
  plan: Plan,
  context: ExportContext,
): AsyncGenerator<Piece, void> {
  const { byRow } = await revisionsFor(plan, context);
  const names = (await source.sheets()).map(({ name }) => name).filter((name) => plan.tables.has(name));
  async function* examples(): AsyncGenerator<SheetRow, void> {
    for await (const row of read()) {
      if (plan.tables.has(row.table)) yield row;
      else context.onLeftOut(`"${row.table}", which seems to hold no rows to check`);
    }
  }

  for (const side of SIDES) {
    const rows = new Lookahead(examples());
    let count = 0;
    async function* rowsOf(name: string): AsyncGenerator<readonly WrittenCell[], void> {
      const first = count;
      for await (const row of rows.while(({ table }) => table === name)) {
        if (count === first && row.header) yield row.header;
        const cells = withChanges(row, byRow.get(count)?.changes ?? []);
        if (!cells) throw cannotRelabel(plan, count);
        if (sideAt(plan, count++) === side) yield cells;
      }
    }
    const sheets = names.map((name) => ({ name, rows: () => rowsOf(name) }));
    for await (const bytes of workbookOf(sheets, source)) yield { side, bytes };
    await drain(rows.rest());
    checkCount(plan, count);
  }
}

function withChanges({ cells, values }: SheetRow, changes: readonly Change[]): readonly WrittenCell[] | undefined {
  if (changes.length === 0) return cells;
  const byColumn = new Map<string, WrittenCell>(cells.map((cell) => [cell.column, cell]));
  for (const { path, to } of changes) {
    const column = values.find((value) => value.path === path)?.cell?.replace(/\d+$/, '');
    if (column === undefined) return undefined;
    const text = cellOf(to);
    const type = to instanceof Literal ? (/^(true|false)$/i.test(text) ? 'boolean' : 'number') : 'string';
    byColumn.set(column, { column, type, text, style: byColumn.get(column)?.style });
  }
  return [...byColumn.values()].sort((a, b) => byLetters(a.column, b.column));
}

export function byLetters(a: string, b: string): number {
  return a.length - b.length || a.localeCompare(b);
}
