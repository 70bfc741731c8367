/** Files that are not what their names say. Each is known by its first bytes, read as Latin-1. */
import { Problem } from '../core/failure';

/* eslint-disable no-control-regex */
/** By the names of the formats that we read. */
export const BINARY_FORMATS = { parquet: /^PAR1/, arrow: /^(ARROW1|\xff{4})/, zip: /^PK\x03\x04/ };

const BINARY: readonly (readonly [RegExp, string])[] = [
  [BINARY_FORMATS.zip, 'a zip file or an Excel workbook'],
  [BINARY_FORMATS.parquet, 'a Parquet file'],
  [BINARY_FORMATS.arrow, 'an Arrow file'],
  [/^\xd0\xcf\x11\xe0/, 'an old or encrypted Excel workbook'],
  [/^%PDF-/, 'a PDF file'],
  [/^\{\\rtf/, 'an RTF document'],
  [/^SQLite format/, 'an SQLite database'],
  [/^(7z\xbc\xaf|Rar!\x1a|\x04"M\x18)/, 'packed with 7-Zip, RAR or LZ4'],
];
/* eslint-enable no-control-regex */

export function refuseBinary(start: string): void {
  const what = BINARY.find(([sign]) => sign.test(start))?.[1];
  if (what !== undefined) throw new Problem(`it is ${what}, and not text. Give it the right extension`);
}

/** What a failed download leaves, and what some programs call a spreadsheet. */
export function refuseMarkup(firstLine: string): void {
  if (/^\s*<(!doctype html|html[\s>]|\?xml )/i.test(firstLine)) {
    throw new Problem('it is a web page or XML, and not a table. Download or save it again');
  }
}
