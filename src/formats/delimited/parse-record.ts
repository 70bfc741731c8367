/** RFC 4180, with the place of every character. CSV libraries give the place of a record at best. */
import type { Attempt } from '../../core/failure';
import { type MappedText, MappedTextBuilder, type Place, type SourceRange } from '../../core/source-map';
import type { Line } from '../text/lines';

export interface Dialect {
  readonly delimiter: string;
  /** Whether a backslash escapes a quote, as Spark writes it. */
  readonly hasBackslashes?: boolean;
  /** Whether spaces follow each delimiter, and are no part of the cell. */
  readonly isSpaced?: boolean;
}

/** Its range is without its quotes. */
export interface Cell extends MappedText, SourceRange {
  readonly isQuoted: boolean;
}

export class RecordParser {
  private readonly cells: Cell[] = [];
  /** The cell whose quote is open. */
  private quoted: { readonly content: MappedTextBuilder; readonly start: Place } | undefined;

  constructor(private readonly dialect: Dialect) {}

  /** Undefined while a quoted cell goes on in the next line. */
  feed(line: Line): Attempt<Cell[]> | undefined {
    const [{ text }, { dialect }] = [line, this];
    for (let at = 0; at <= text.length; at++) {
      const opening = this.quoted ? null : /^ *"/.exec(text.slice(at, at + 8));
      if (!this.quoted && !opening) {
        const end = indexOrEnd(text, dialect.delimiter, at);
        this.cells.push(cellOf(line, at, end, dialect));
        at = end;
        continue;
      }
      const from = at + (opening?.[0].length ?? 0);
      const { content, start } = (this.quoted ??= {
        content: new MappedTextBuilder(),
        start: { line: line.number, column: from + 1 },
      });
      const closing = readQuoted(line, from, content, dialect);
      if (closing === undefined) return undefined;
      at = indexOrEnd(text, dialect.delimiter, closing);
      if (text.slice(closing + 1, at).trim() !== '') {
        return {
          reason: `a quoted cell goes on after its closing quote, on line ${line.number} at column ${closing + 1}`,
        };
      }
      const end = { line: line.number, column: closing + 1 };
      this.cells.push(Object.assign(content.build(), { start, end, isQuoted: true }));
      this.quoted = undefined;
    }
    return this.cells;
  }
}

/** The cells of a line in which a quote means nothing. */
export function literalCells(line: Line, dialect: Dialect): Cell[] {
  let start = 0;
  return line.text
    .split(dialect.delimiter)
    .map(({ length }) => cellOf(line, start, (start += length + 1) - 1, dialect));
}

const QUOTE_OR_ESCAPE = { doubled: /""?/g, backslashed: /\\["\\]|"/g };

/** Gives the place of the closing quote, if the line has it. */
function readQuoted(
  { text, number }: Line,
  start: number,
  cell: MappedTextBuilder,
  dialect: Dialect,
): number | undefined {
  const marks = QUOTE_OR_ESCAPE[dialect.hasBackslashes ? 'backslashed' : 'doubled'];
  for (let at = (marks.lastIndex = start); ; at = marks.lastIndex) {
    const mark = marks.exec(text);
    cell.append(mark ? text.slice(at, mark.index) : `${text.slice(at)}\n`, { line: number, column: at + 1 });
    if (mark?.[0].length !== 2) return mark?.index;
    cell.append(mark[0].slice(1), { line: number, column: mark.index + 1 }, 2);
  }
}

function cellOf({ text, number }: Line, start: number, end: number, { isSpaced }: Dialect): Cell {
  const cell = new MappedTextBuilder();
  const content = isSpaced ? text.slice(start, end).trimStart() : text.slice(start, end);
  const from = { line: number, column: end - content.length + 1 };
  cell.append(content, from);
  return Object.assign(cell.build(), { start: from, end: { line: number, column: end + 1 }, isQuoted: false });
}

/** What stands in a cell's range if it holds another text. */
export function sourceOf(text: string, { isQuoted }: Cell, { delimiter, hasBackslashes }: Dialect): string {
  const escaped = hasBackslashes ? text.replace(/["\\]/g, '\\$&') : text.replaceAll('"', '""');
  if (isQuoted) return escaped;
  return /["\r\n]/.test(text) || text.includes(delimiter) ? `"${escaped}"` : text;
}

function indexOrEnd(text: string, sought: string, from: number): number {
  const index = text.indexOf(sought, from);
  return index < 0 ? text.length : index;
}
