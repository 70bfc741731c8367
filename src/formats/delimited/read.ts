/** CSV and TSV. */
import { mode } from 'd3-array';
import { type Attempt, isFailure, itemAt, mapSuccess, Problem } from '../../core/failure';
import { isTextName, namesText } from '../fields/names';
import { SAMPLE_ROWS } from '../fields/sample';
import type { ReadingContext, TextFormat } from '../format';
import { refuseMarkup } from '../impostors';
import { cellOf, type Change, type Splice } from '../labels/change';
import { layoutOf } from '../layouts';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import { indexOfHeader, TOP_ROWS } from '../rows/header';
import { isMissing, type Row, type Value } from '../rows/row';
import { withoutTotals } from '../rows/totals';
import { drain } from '../text/bytes';
import { atRowLines, splitText } from '../text/export';
import { editorLines, type Line, type Lines, wholeLines } from '../text/lines';
import { dialectOf, isBlank, isSpaced, recordsIn } from './dialect';
import { type Cell, type Dialect, literalCells, sourceOf } from './parse-record';
import { type Columns, readRecord } from './records';

export const csv = delimited('csv', [',', ';', '\t', '|']);
export const tsv = delimited('tsv', ['\t']);

function delimited(name: string, delimiters: readonly string[]): TextFormat {
  return {
    name,
    title: name.toUpperCase(),
    extensions: [`.${name}`],
    read: (lines, context) => entriesOfRows(rowsOfTable(lines, delimiters, context), context, { hasColumns: true }),
    // The totals would be true of neither file, and be loaded as an example.
    split: splitText(async function* (source, plan, context) {
      let totals = Infinity;
      const rows = rowsOfTable(
        context.reread(),
        delimiters,
        { ...context, onNote: () => undefined },
        (line) => (totals = Math.min(totals, line)),
      );
      await drain(rows);
      const lines = new Lookahead(source);
      yield* atRowLines(
        lines.while(({ number }) => number < totals),
        plan,
      );
      await lines.close();
    }),
  };
}

type Context = Pick<ReadingContext, 'options' | 'onNote' | 'onLeftOut' | 'isStream'>;

/** @param delimiters the one that fits the first lines best is taken. */
export async function* rowsOfTable(
  source: Lines,
  delimiters: readonly string[],
  context: Context,
  onTotals = (line: number): unknown => context.onLeftOut(`line ${line}, taken for a row of totals`),
): AsyncGenerator<Row, void> {
  const lines = new Lookahead(wholeLines(editorLines(source)));
  try {
    refuseMarkup((await lines.peek((some) => some.some((line) => !isBlank(line)))).at(-1)?.text ?? '');
    const table = await readHeading(lines, delimiters, context);
    if (!table) return;
    const { dialect, names, columns } = table;
    const records = async function* (): AsyncGenerator<{ line: Line; cells: Attempt<Cell[]> }, void> {
      for (let line; (line = await lines.next());) {
        if (!isBlank(line)) yield { line, cells: await readRecord(line, lines, dialect, columns) };
      }
    };
    for await (const { line, cells } of withoutTotals(
      records(),
      ({ line, cells }) => (isFailure(cells) ? literalCells(line, dialect) : cells).map(({ text }) => text),
      ({ line }) => onTotals(line.number),
    )) {
      const values = mapSuccess(cells, (all) =>
        all.map((cell, column) => new CellValue(cell, itemAt(names, column), dialect)),
      );
      yield { line: line.number, values };
    }
  } finally {
    await lines.close();
  }
}

/** Takes any title and header off the lines. Undefined if there is no line. */
async function readHeading(
  lines: Lookahead<Line>,
  delimiters: readonly string[],
  context: Context,
): Promise<{ dialect: Dialect; names: string[]; columns: Columns } | undefined> {
  const top = await lines.peek(({ length }) => length === (context.isStream ? TOP_ROWS : SAMPLE_ROWS));
  const found = dialectOf(top, delimiters, (name) => namesText(name, context.options));
  const rows = recordsIn(top, found);
  if (rows.length === 0) return undefined;
  const header = rows[indexOfHeader(rows, context, (number) => `line ${number}`) ?? -1];
  const body = top.filter(({ number }) => number >= (header?.number ?? 0));
  const dialect = { ...found, isSpaced: isSpaced(body, found) };
  if (!header) {
    const width = mode(rows, ({ cells }) => cells.length);
    const names = Array.from({ length: width }, (_, column) => String(column));
    return { dialect, names, columns: { width, source: 'the first rows have' } };
  }

  const first = itemAt(await lines.take(top.length - body.length + 1), top.length - body.length);
  const cells = await readRecord(first, lines, dialect);
  if (isFailure(cells)) throw new Problem(`the header cannot be read: ${cells.reason}`);
  const names = cells.map(({ text }) => text.trim());
  const columns = { width: names.length, source: 'the header has', hasShortRows: layoutOf(names)?.hasShortRows };
  if (names.length > 1) return { dialect, names, columns };
  if (/[,;]/.test(first.text) && first.text.split(/[,;]/).some(isTextName)) {
    throw new Problem('its header is parted by commas or semicolons, and not by tabs. Give it the extension .csv');
  }
  return { dialect: { ...dialect, delimiter: itemAt(delimiters, 0) }, names, columns };
}

class CellValue implements Value {
  readonly path: string;
  readonly type: string;
  readonly spelling: string;

  constructor(
    private readonly source: Cell,
    readonly field: string,
    private readonly dialect: Dialect,
  ) {
    this.path = field;
    this.type = isMissing(source.text) ? 'null' : 'string';
    this.spelling = source.text;
  }

  decode(): Cell {
    return this.source;
  }

  spliceFor({ path, to }: Change): Splice | undefined {
    const { start, end } = this.source;
    return path === this.path
      ? { start, end, replacement: sourceOf(cellOf(to), this.source, this.dialect) }
      : undefined;
  }
}
