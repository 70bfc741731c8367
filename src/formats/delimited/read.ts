/** CSV and TSV, whose first row names the columns. */
import { type Attempt, isFailure, itemAt, mapSuccess, Problem } from '../../core/failure';
import { maxBy } from '../../core/scoring/batches';
import type { MappedText } from '../../core/source-map';
import { plural } from '../../core/wording/phrases';
import type { TextFormat } from '../format';
import { MOST_ROW_CHARACTERS } from '../limits';
import { Lookahead } from '../lookahead';
import { entriesOfRows } from '../rows/entries';
import { namesText } from '../rows/fields';
import { indexOfHeader, isMissing, namesIn, TOP_ROWS } from '../rows/header';
import type { Row, Value } from '../rows/row';
import { atRowLines, splitText } from '../text/export';
import { editorLines, type Line, type Lines, wholeLines } from '../text/lines';
import { literalCells, RecordParser } from './parse-record';

export const csv = delimited('csv', [',', ';', '\t', '|']);
export const tsv = delimited('tsv', ['\t']);

function delimited(name: string, delimiters: readonly string[]): TextFormat {
  return {
    name,
    title: name.toUpperCase(),
    extensions: [`.${name}`],
    read: (lines, context) =>
      entriesOfRows(
        rowsOfTable(lines, delimiters, (column) => namesText(column, context.options), context.onNote),
        context,
        { hasColumns: true },
      ),
    split: splitText(atRowLines),
  };
}

/** @param delimiters the one that the header has most of is taken. */
export async function* rowsOfTable(
  source: Lines,
  delimiters: readonly string[],
  isColumn: (name: string) => boolean,
  onNote: (message: string) => void,
): AsyncGenerator<Row, void> {
  const lines = new Lookahead(wholeLines(editorLines(source)));
  try {
    const top = await lines.peek(({ length }) => length === TOP_ROWS);
    const first =
      top[
        indexOfHeader(
          top.map((line) => roughCells(line, delimiters)),
          isColumn,
        )
      ];
    if (!first) return;
    for (let line; (line = await lines.next()) && line !== first;) {
      if (!isBlank(line)) onNote(`took line ${line.number} for a title, and passed over it`);
    }
    const delimiter = delimiterOf(first, delimiters);
    const header = await readRecord(first, lines, delimiter, undefined);
    if (isFailure(header)) throw new Problem(`the header cannot be read: ${header.reason}`);
    const names = namesIn(header.map(({ text }) => text));
    if (isFailure(names)) throw new Problem(names.reason);
    if (names.length === 1 && /[,;]/.test(first.text) && first.text.split(/[,;]/).some(isColumn)) {
      throw new Problem('its header is parted by commas or semicolons, and not by tabs. Give it the extension .csv');
    }
    for (let line; (line = await lines.next());) {
      if (isBlank(line)) continue;
      const cells = await readRecord(line, lines, delimiter, names.length);
      const values = mapSuccess(cells, (all) => all.map((cell, column) => valueOf(cell, itemAt(names, column))));
      yield { line: line.number, values };
    }
  } finally {
    await lines.close();
  }
}

function valueOf(cell: MappedText, field: string): Value {
  return {
    path: field,
    field,
    type: isMissing(cell.text) ? 'null' : 'string',
    spelling: cell.text,
    decode: () => cell,
  };
}

function isBlank({ text }: Line): boolean {
  return /^[\s,;]*$/.test(text);
}

/** Good enough to tell a header from a title, before the delimiter is known. */
function roughCells(line: Line, delimiters: readonly string[]): string[] {
  const delimiter = delimiterOf(line, delimiters);
  return line.text.replace(/"([^"]*)"/g, (_, inside: string) => inside.replaceAll(delimiter, ' ')).split(delimiter);
}

function delimiterOf({ text }: Line, delimiters: readonly string[]): string {
  const unquoted = text.replace(/"[^"]*"/g, '');
  return maxBy(delimiters, (candidate) => unquoted.split(candidate).length);
}

/** A quote that is still open after this many lines was never meant as one. */
const MOST_LINES = 10_000;

/** A bad record costs only its first line. The others are read again, since a stray quote may have swallowed them. */
async function readRecord(
  first: Line,
  lines: Lookahead<Line>,
  delimiter: string,
  width: number | undefined,
): Promise<Attempt<MappedText[]>> {
  const parser = new RecordParser(delimiter);
  const taken: Line[] = [];
  let cells = parser.feed(first);
  for (let length = 0; cells === undefined; length += taken.at(-1)?.text.length ?? 0) {
    const line = taken.length < MOST_LINES && length < MOST_ROW_CHARACTERS ? await lines.next() : undefined;
    if (line) taken.push(line);
    cells = line ? parser.feed(line) : { reason: 'a quote is never closed' };
  }
  if (!isFailure(cells) && cells.length !== (width ?? cells.length)) {
    cells = { reason: `the row has ${plural(cells.length, 'cell')}, and the header has ${width ?? 0}` };
  }

  // Many TSV files, such as GLUE's, quote nothing, so a text may start with a quotation mark.
  const isWholeRow = (line: Line): boolean => delimiter === '\t' && literalCells(line, delimiter).length === width;
  const isLiteral =
    isWholeRow(first) && (isFailure(cells) || (taken.length > 0 && width !== 1 && taken.every(isWholeRow)));
  if (isLiteral || isFailure(cells)) lines.rewind(taken.splice(0));
  const reason = [first, ...taken].find(({ fault }) => fault !== undefined)?.fault;
  if (reason !== undefined) return { reason };
  return isLiteral ? literalCells(first, delimiter) : cells;
}
