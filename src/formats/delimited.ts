/** CSV and TSV, whose first row names the columns. */
import { maxBy } from '../core/batches';
import { type Attempt, isFailure, itemAt, mapSuccess, Problem } from '../core/failure';
import { excerpt, plural } from '../core/phrases';
import type { MappedText } from '../core/source-map';
import { literalCells, RecordParser } from './delimited-record';
import { namesText } from './fields';
import type { Format } from './format';
import { type Line, type Lines, editorLines } from './lines';
import { entriesOfRows, type Row } from './rows';

export const csv = delimited('csv', [',', ';', '\t']);
export const tsv = delimited('tsv', ['\t']);

function delimited(name: string, delimiters: readonly string[]): Format {
  return {
    name,
    extensions: [`.${name}`],
    read: (lines, context) =>
      entriesOfRows(
        rowsOfTable(lines, delimiters, (column) => namesText(column, context)),
        context,
      ),
  };
}

/**
 * @param delimiters the one that the header has most of is taken.
 * @param isColumn knows a name by which the header can be told from a title above it.
 */
export async function* rowsOfTable(
  source: Lines,
  delimiters: readonly string[],
  isColumn: (name: string) => boolean,
): AsyncGenerator<Row, void> {
  const lines = new Rewindable(editorLines(source));
  try {
    const top = await findHeader(lines, delimiters, isColumn);
    if (!top) return;
    const delimiter = delimiterOf(top, delimiters);
    const names = namesIn(await readRecord(top, lines, delimiter, undefined));
    for (let line; (line = await lines.nextFilled());) {
      const cells = await readRecord(line, lines, delimiter, names.length);
      const values = mapSuccess(cells, (all) =>
        all.map((cell, column) => {
          const field = itemAt(names, column);
          return {
            path: field,
            field,
            type: cell.text === '' ? 'null' : 'string',
            spelling: cell.text,
            decode: () => cell,
          };
        }),
      );
      yield { line: line.number, values };
    }
  } finally {
    await lines.close();
  }
}

const MOST_TITLE_LINES = 10;

/** Lines above the header are passed over only if they have fewer cells, so that no row of data can be. */
async function findHeader(
  lines: Rewindable,
  delimiters: readonly string[],
  isColumn: (name: string) => boolean,
): Promise<Line | undefined> {
  const namesOf = (line: Line): string[] =>
    line.text
      .split(delimiterOf(line, delimiters))
      .map((cell) => cell.replaceAll('"', '').trim())
      .filter(Boolean);
  const taken: Line[] = [];
  for (let line; taken.length <= MOST_TITLE_LINES && (line = await lines.next()); taken.push(line)) {
    const names = namesOf(line);
    if (names.some(isColumn) && taken.every((title) => namesOf(title).length < names.length)) return line;
  }
  lines.rewind(taken);
  return lines.nextFilled();
}

function delimiterOf({ text }: Line, delimiters: readonly string[]): string {
  const unquoted = text.replace(/"[^"]*"/g, '');
  return maxBy(delimiters, (candidate) => unquoted.split(candidate).length);
}

/** A first row of data, taken for a header, would go unchecked without a word. */
function namesIn(header: Attempt<MappedText[]>): string[] {
  if (isFailure(header)) throw new Problem(`the header cannot be read: ${header.reason}`);
  const names = header.map(({ text }) => text.trim());
  const prose = names.find((name) => /(\S+\s+){5}|\s.*[.!]$/.test(name) && !name.endsWith('?'));
  if (prose !== undefined || (names.some((name) => /^\d+$/.test(name)) && names.some((name) => name.includes(' ')))) {
    throw new Problem(`the first row must name the columns, but it holds "${excerpt(prose ?? names.join(), 60)}"`);
  }
  return names;
}

/** A quote that is still open after this many lines was never meant as one. */
const MOST_LINES = 10_000;

/** A bad record costs only its first line. The others are read again, since a stray quote may have swallowed them. */
async function readRecord(
  first: Line,
  lines: Rewindable,
  delimiter: string,
  width: number | undefined,
): Promise<Attempt<MappedText[]>> {
  const parser = new RecordParser(delimiter);
  const taken: Line[] = [];
  let cells = parser.feed(first);
  while (cells === undefined) {
    const line = taken.length < MOST_LINES ? await lines.next() : undefined;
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

class Rewindable {
  /** The next one is last. */
  private readonly returned: Line[] = [];

  constructor(private readonly source: AsyncGenerator<Line, void>) {}

  async next(): Promise<Line | undefined> {
    return this.returned.pop() ?? (await this.source.next()).value ?? undefined;
  }

  async nextFilled(): Promise<Line | undefined> {
    let line = await this.next();
    while (line && /^[\s,;]*$/.test(line.text)) line = await this.next();
    return line;
  }

  rewind(lines: readonly Line[]): void {
    this.returned.push(...lines.toReversed());
  }

  async close(): Promise<void> {
    await this.source.return();
  }
}
