/** An .xlsx file, as a stream. A text is written as a text, so none can become a formula. */
import type { Bytes } from '../text/bytes';
import { type Packed, zipped } from '../zip/write';
import type { Cell, Workbook } from './workbook';

export type WrittenCell = Omit<Cell, 'row'>;

export interface Sheet {
  readonly name: string;
  readonly rows: () => AsyncIterable<readonly WrittenCell[]>;
}

const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

interface Part extends Packed {
  readonly kind: 'worksheet' | 'styles';
}

/** @param model the workbook whose styles the cells name. */
export function workbookOf(sheets: readonly Sheet[], model: Workbook): Bytes {
  const { styles, is1904 } = model;
  const parts = sheets.map(({ rows }, index): Part => {
    return { name: `xl/worksheets/sheet${index + 1}.xml`, kind: 'worksheet', content: () => sheetOf(rows()) };
  });
  if (styles !== undefined) parts.push({ name: 'xl/styles.xml', kind: 'styles', content: () => model.bytesOf(styles) });
  const book = { name: 'xl/workbook.xml', kind: 'sheet.main' };
  const types = [book, ...parts].map(
    ({ name, kind }) =>
      `<Override PartName="/${name}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`,
  );
  const tabs = sheets.map(
    ({ name }, index) => `<sheet name="${escaped(name)}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  const indexes = {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${types.join('')}</Types>`,
    '_rels/.rels': linksTo([{ ...book, kind: 'officeDocument' }], ''),
    [book.name]: `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><workbookPr date1904="${Number(is1904)}"/><sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': linksTo(parts, 'xl/'),
  };
  return zipped([
    ...Object.entries(indexes).map(([name, xml]) => ({ name, content: () => [DECLARATION, xml] })),
    ...parts,
  ]);
}

function linksTo(parts: readonly { name: string; kind: string }[], folder: string): string {
  const links = parts.map(
    ({ name, kind }, index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${kind}" Target="${name.slice(folder.length)}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links.join('')}</Relationships>`;
}

/** Each write to the compressor costs a trip to another thread. */
const WRITE_CHARACTERS = 2 ** 16;

async function* sheetOf(rows: AsyncIterable<readonly WrittenCell[]>): AsyncGenerator<string, void> {
  let xml = `${DECLARATION}<worksheet xmlns="${MAIN}"><sheetData>`;
  let row = 0;
  for await (const cells of rows) {
    row++;
    xml += `<row r="${row}">${cells.map((cell) => xmlOf(cell, row)).join('')}</row>`;
    if (xml.length < WRITE_CHARACTERS) continue;
    yield xml;
    xml = '';
  }
  yield `${xml}</sheetData></worksheet>`;
}

function xmlOf({ column, type, text, style, days }: WrittenCell, row: number): string {
  const start = `<c r="${escaped(column)}${row}"${style === undefined ? '' : ` s="${escaped(style)}"`}`;
  if (type === 'string') return `${start} t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is></c>`;
  if (type === 'boolean') return `${start} t="b"><v>${Number(/^true$/i.test(text))}</v></c>`;
  return `${start}${type === 'formula error' ? ' t="e"' : ''}><v>${escaped(days ?? text)}</v></c>`;
}

/** What XML cannot hold is written as Excel writes it, and so is an underscore that would pass for such a code. */
function escaped(text: string): string {
  const asCode = (character: string): string =>
    `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
  return text
    .replace(/_(?=x[\da-fA-F]{4}_)|[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, asCode)
    .replace(/[&<>"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
