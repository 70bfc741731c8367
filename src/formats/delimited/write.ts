/** CSV in which a user's text stays text when a spreadsheet opens it. */
import { stringify } from 'csv-stringify/sync';

/** Where a spreadsheet would start a formula. In many countries it also starts a cell at a semicolon. */
const FORMULA = /^(?=\s*[=+\-@])|(?<=;)(?=[\s"]*[=@]|[+-])/g;
const NUMBER = /^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** An apostrophe keeps it text. csv-stringify's own escape misses a formula after a space or a semicolon, and spoils "-1". */
function withoutFormulas(cell: string): string {
  return NUMBER.test(cell) ? cell : cell.replace(FORMULA, "'");
}

export function csvLine(cells: readonly string[]): string {
  return stringify([cells.map(withoutFormulas)], { record_delimiter: 'windows', quoted_match: /[;\s]/ });
}
