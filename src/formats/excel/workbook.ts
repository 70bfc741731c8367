/**
 * The cells of an .xlsx file, as a stream. exceljs's streaming reader garbles a character that straddles two chunks and
 * copies sheets to temporary files, and the other libraries hold a whole sheet in memory.
 */
import { posix } from 'node:path';
import { SaxesParser } from 'saxes';
import type { Entry } from 'yauzl';
import { Problem } from '../../core/failure';
import { megabytes } from '../../core/wording/phrases';
import { MOST_NESTING, MOST_TABLE_BYTES } from '../limits';
import { type Bytes, drain } from '../text/bytes';
import { Archive } from '../zip/archive';

export interface Cell {
  /** Such as "B" and 7. */
  readonly column: string;
  readonly row: number;
  readonly type: 'string' | 'number' | 'date' | 'boolean' | 'formula error';
  readonly text: string;
  /** The number of its style, and for a date its number of days. */
  readonly style?: string;
  readonly days?: string;
}

interface Sheet {
  readonly name: string;
  readonly rows: () => AsyncGenerator<Cell[], void>;
}

export class Workbook {
  /** Whether its dates count from 1904, as an old Mac's do. */
  is1904 = false;
  /** The part that the styles of its cells are in. */
  styles: string | undefined;
  /** End to end as bytes, which take half the room and hold on to no chunk of XML. */
  private strings = Buffer.alloc(0);
  private readonly stringBounds = [0];
  /** By the number of a cell's style. */
  private dateStyles: boolean[] = [];
  private listed: Promise<Sheet[]> | undefined;
  private readonly parts: ReadonlyMap<string, Entry>;

  private constructor(private readonly archive: Archive) {
    this.parts = new Map(archive.files.map((entry) => [`/${entry.fileName.toLowerCase()}`, entry]));
  }

  static async open(path: string): Promise<Workbook> {
    return new Workbook(await Archive.open(path, 'an .xlsx workbook without a password'));
  }

  /** A checksum shows only at the end of its part, after the rows that it is about. */
  async verify(): Promise<void> {
    for (const part of this.parts.keys()) if (part.endsWith('.xml')) await drain(this.bytesOf(part));
  }

  bytesOf(part: string): Bytes {
    const entry = this.parts.get(part.toLowerCase());
    if (!entry) throw new Error(`it lacks ${part}`);
    return this.archive.bytesOf(entry);
  }

  /** Hidden ones too. */
  sheets(): Promise<Sheet[]> {
    return (this.listed ??= this.readIndex());
  }

  close(): void {
    this.archive.close();
  }

  private async readIndex(): Promise<Sheet[]> {
    const links = new Map<string | undefined, string>();
    for await (const { attributes } of this.elements('/xl/_rels/workbook.xml.rels', 'Relationship')) {
      const part = posix.resolve('/xl', attributes.Target ?? '');
      if (attributes.Type?.endsWith('/worksheet')) links.set(attributes.Id, part);
      if (attributes.Type?.endsWith('/sharedStrings')) await this.readStrings(part);
      if (attributes.Type?.endsWith('/styles')) await this.readStyles((this.styles = part));
    }
    for await (const { attributes } of this.elements('/xl/workbook.xml', 'workbookPr')) {
      this.is1904 = ['1', 'true'].includes(attributes.date1904 ?? '');
    }
    const sheets: Sheet[] = [];
    for await (const { attributes } of this.elements('/xl/workbook.xml', 'sheet')) {
      const part = links.get(Object.entries(attributes).find(([name]) => name.endsWith(':id'))?.[1]);
      if (part !== undefined) sheets.push({ name: attributes.name ?? '', rows: () => this.rowsIn(part) });
    }
    return sheets;
  }

  private async readStrings(part: string): Promise<void> {
    const size = this.parts.get(part.toLowerCase())?.uncompressedSize ?? 0;
    if (size > MOST_TABLE_BYTES) {
      throw new Problem(`its texts unpack to more than ${megabytes(MOST_TABLE_BYTES)}. Save it as CSV`);
    }
    this.strings = Buffer.allocUnsafe(size);
    let end = 0;
    for await (const item of this.elements(part, 'si')) {
      const text = textIn(item);
      if (end + Buffer.byteLength(text) > size) throw new Error('its texts are not UTF-8');
      this.stringBounds.push((end += this.strings.write(text, end)));
    }
  }

  private stringAt(index: number): string | undefined {
    const [start, end] = [this.stringBounds[index], this.stringBounds[index + 1]];
    return start === undefined || end === undefined ? undefined : this.strings.toString('utf8', start, end);
  }

  /** A date is a number of days, which only its style tells from any other number. */
  private async readStyles(part: string): Promise<void> {
    const dateFormats = new Set(BUILT_IN_DATE_FORMATS);
    for await (const { attributes } of this.elements(part, 'numFmt')) {
      const code = attributes.formatCode?.replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, '') ?? '';
      if (/[dyh]|mm/i.test(code) && !attributes.formatCode?.includes('[h')) {
        dateFormats.add(Number(attributes.numFmtId));
      }
    }
    for await (const { children } of this.elements(part, 'cellXfs')) {
      this.dateStyles = children.map(({ attributes }) => dateFormats.has(Number(attributes.numFmtId)));
    }
  }

  /** Only the cells that hold something. */
  private async *rowsIn(part: string): AsyncGenerator<Cell[], void> {
    let row = 0;
    for await (const { attributes, children } of this.elements(part, 'row')) {
      row = Number(attributes.r ?? row + 1);
      const cells = children.filter(({ name }) => name === 'c').map((cell, index) => this.cellOf(cell, row, index));
      yield cells.filter(({ text }) => text !== '');
    }
  }

  private cellOf(cell: Element, row: number, index: number): Cell {
    const { t: kind = 'n', r: address, s: style } = cell.attributes;
    const place = { column: address?.replace(/\d+$/, '') ?? columnAt(index), row, style };
    const text = textIn(cell);
    if (kind === 'b') return { ...place, type: 'boolean', text: text === '1' ? 'TRUE' : 'FALSE' };
    const date = kind === 'n' && this.dateStyles[Number(style)] ? dateOf(parseFloat(text), this.is1904) : undefined;
    if (date !== undefined) return { ...place, type: 'date', text: date, days: text };
    if (kind === 'n' || kind === 'e') return { ...place, type: kind === 'n' ? 'number' : 'formula error', text };
    const shared = kind === 's' && text !== '' ? this.stringAt(Number(text)) : text;
    if (shared === undefined) throw new Error(`${place.column}${row} points at no text`);
    return { ...place, type: 'string', text: shared };
  }

  /** Each element of that name, with all that is in it. */
  private async *elements(part: string, wanted: string): AsyncGenerator<Element, void> {
    const [open, done]: [Element[], Element[]] = [[], []];
    const parser = new SaxesParser();
    const onText = (text: string): void => {
      const element = open.at(-1);
      if (element) element.text += text;
    };
    parser.on('opentag', ({ name, attributes }) => {
      const element = { name: name.slice(name.indexOf(':') + 1), attributes, text: '', children: [] };
      open.at(-1)?.children.push(element);
      if (open.length > 0 || element.name === wanted) open.push(element);
      if (open.length > MOST_NESTING) throw new Error(`it is nested more than ${MOST_NESTING} levels deep`);
    });
    parser.on('closetag', () => {
      const element = open.pop();
      if (element && open.length === 0) done.push(element);
    });
    parser.on('text', onText);
    parser.on('cdata', onText);
    const decoder = new TextDecoder();
    for await (const chunk of this.bytesOf(part)) {
      parser.write(decoder.decode(chunk, { stream: true }));
      yield* done.splice(0);
    }
    parser.close();
  }
}

interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: Element[];
  text: string;
}

/** A value or the runs of a text, without a formula or a phonetic guide. `_x000D_` is how Excel writes a control character. */
function textIn({ name, text, children }: Element): string {
  if (name === 't' || name === 'v') {
    return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
  }
  return name === 'rPh' ? '' : children.map(textIn).join('');
}

const BUILT_IN_DATE_FORMATS = [14, 15, 16, 17, 18, 19, 20, 21, 22, 45, 47];

/** As ISO 8601 writes a date, a time of day, or both. */
function dateOf(days: number, is1904: boolean): string | undefined {
  const epoch = is1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  const date = new Date(epoch + Math.round(days * 86_400_000));
  if (Number.isNaN(date.getTime())) return undefined;
  const text = date.toISOString().replace(/(\.000)?Z$/, '');
  return days < 1 ? text.slice(11) : text.replace('T00:00:00', '').replace('T', ' ');
}

function columnAt(index: number): string {
  return (index < 26 ? '' : columnAt(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}
