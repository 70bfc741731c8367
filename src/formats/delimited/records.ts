/** Reads a CSV file's records, so that a bad one costs no more than it must. */
import { type Attempt, type Failure, isFailure } from '../../core/failure';
import { plural } from '../../core/wording/phrases';
import { isProse } from '../fields/prose';
import { MOST_ROW_CHARACTERS } from '../limits';
import type { Lookahead } from '../lookahead';
import type { Line } from '../text/lines';
import { type Cell, type Dialect, literalCells, RecordParser } from './parse-record';

/** A quote that is still open after this many lines was never meant as one. */
const MOST_LINES = 10_000;

export interface Columns {
  readonly width: number;
  /** What says so, for a message. */
  readonly source: string;
  readonly hasShortRows?: boolean;
}

interface Reading {
  readonly cells: Attempt<Cell[]>;
  /** The lines after its first. */
  readonly taken: Line[];
}

/** A bad record costs only its first line. The others are read again, since a stray quote may have swallowed them. */
export async function readRecord(
  first: Line,
  lines: Lookahead<Line>,
  dialect: Dialect,
  columns?: Columns,
): Promise<Attempt<Cell[]>> {
  let { cells, taken } = await parse(first, lines, dialect, columns);
  // Spark's first escaped quote may come long after the lines that showed the dialect.
  if (isFailure(cells) && [first, ...taken].some(({ text }) => text.includes('\\"'))) {
    lines.rewind(taken);
    const other = await parse(first, lines, { ...dialect, hasBackslashes: !dialect.hasBackslashes }, columns);
    [cells, taken] = [isFailure(other.cells) ? cells : other.cells, other.taken];
  }

  // Many TSV files, such as GLUE's, quote nothing, so a text may start with a quotation mark.
  const isWholeRow = (line: Line): boolean =>
    dialect.delimiter === '\t' && literalCells(line, dialect).length === columns?.width;
  const isLiteral =
    isWholeRow(first) && (isFailure(cells) || (taken.length > 0 && columns?.width !== 1 && taken.every(isWholeRow)));
  if (isLiteral || isFailure(cells)) lines.rewind(taken.splice(0));
  const reason = [first, ...taken].find(({ fault }) => fault !== undefined)?.fault;
  if (reason !== undefined) return { reason };
  if (isLiteral) return literalCells(first, dialect);
  return (columns && swallowed(first, taken, dialect, columns)) ?? cells;
}

async function parse(first: Line, lines: Lookahead<Line>, dialect: Dialect, columns?: Columns): Promise<Reading> {
  const parser = new RecordParser(dialect);
  const taken: Line[] = [];
  let cells = parser.feed(first);
  for (let length = 0; cells === undefined; length += taken.at(-1)?.text.length ?? 0) {
    const line = taken.length < MOST_LINES && length < MOST_ROW_CHARACTERS ? await lines.next() : undefined;
    if (line) taken.push(line);
    cells = line ? parser.feed(line) : { reason: 'a quote is never closed' };
  }
  if (isFailure(cells) || !columns) return { cells, taken };
  const { width, source, hasShortRows } = columns;
  const fits = cells.length === width || (hasShortRows === true && cells.length < width);
  return {
    cells: fits ? cells : { reason: `the row has ${plural(cells.length, 'cell')}, and ${source} ${width}` },
    taken,
  };
}

/** Two stray quotes make one sound cell of all the rows between them. In prose, unlike a row, a space follows a comma. */
function swallowed(first: Line, taken: readonly Line[], dialect: Dialect, { width }: Columns): Failure | undefined {
  if (taken.length === 0 || width === 1) return undefined;
  const cellsOf = (line: Line): string[] =>
    line.text.split(dialect.isSpaced ? dialect.delimiter : new RegExp(`[${dialect.delimiter}](?! )`));
  const rows = taken.map(cellsOf).filter(({ length }) => length === width);
  const filled = taken.filter(({ text }) => text.trim() !== '');
  if (cellsOf(first).length !== width || 2 * rows.length <= filled.length || !rows.flat().some(isProse)) {
    return undefined;
  }
  const last = taken.at(-1)?.number ?? first.number;
  return {
    reason: `a quoted cell runs to line ${last}, and seems to have swallowed rows. Mend the quotes at its ends`,
  };
}
