/** RFC 4180, with the place of every character. CSV libraries give the place of a record at best. */
import type { Attempt } from '../../core/failure';
import { type MappedText, MappedTextBuilder } from '../../core/source-map';
import type { Line } from '../text/lines';

export class RecordParser {
  private readonly cells: MappedText[] = [];
  /** The cell whose quote is open. */
  private quoted: MappedTextBuilder | undefined;

  constructor(private readonly delimiter: string) {}

  /** Undefined while a quoted cell goes on in the next line. */
  feed(line: Line): Attempt<MappedText[]> | undefined {
    const { text } = line;
    for (let at = 0; at <= text.length; at++) {
      const opening = this.quoted ? null : /^ *"/.exec(text.slice(at, at + 8));
      if (!this.quoted && !opening) {
        const end = indexOrEnd(text, this.delimiter, at);
        this.cells.push(cellOf(line, at, end));
        at = end;
        continue;
      }
      this.quoted ??= new MappedTextBuilder();
      const closing = readQuoted(line, at + (opening?.[0].length ?? 0), this.quoted);
      if (closing === undefined) return undefined;
      at = indexOrEnd(text, this.delimiter, closing);
      if (text.slice(closing + 1, at).trim() !== '') {
        return {
          reason: `a quoted cell goes on after its closing quote, on line ${line.number} at column ${closing + 1}`,
        };
      }
      this.cells.push(this.quoted.build());
      this.quoted = undefined;
    }
    return this.cells;
  }
}

/** The cells of a line in which a quote means nothing. */
export function literalCells(line: Line, delimiter: string): MappedText[] {
  let start = 0;
  return line.text.split(delimiter).map(({ length }) => cellOf(line, start, (start += length + 1) - 1));
}

/** Gives the place of the closing quote, if the line has it. */
function readQuoted({ text, number }: Line, start: number, cell: MappedTextBuilder): number | undefined {
  for (let at = start; ;) {
    const quote = indexOrEnd(text, '"', at);
    const isLineEnd = quote === text.length;
    cell.append(text.slice(at, quote) + (isLineEnd ? '\n' : ''), { line: number, column: at + 1 });
    if (isLineEnd) return undefined;
    if (text[quote + 1] !== '"') return quote;
    cell.append('"', { line: number, column: quote + 1 }, 2);
    at = quote + 2;
  }
}

function cellOf({ text, number }: Line, start: number, end: number): MappedText {
  const cell = new MappedTextBuilder();
  cell.append(text.slice(start, end), { line: number, column: start + 1 });
  return cell.build();
}

function indexOrEnd(text: string, sought: string, from: number): number {
  const index = text.indexOf(sought, from);
  return index < 0 ? text.length : index;
}
