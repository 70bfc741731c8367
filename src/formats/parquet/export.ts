/**
 * Copies each column's stored values and nesting levels, a page at a time, under the file's own schema. Read as rows, a
 * decimal would become a float, a timestamp would lose its nanoseconds, and a map's keys would become strings.
 */
import type {
  ColumnChunk,
  ColumnMetaData,
  ConvertedType,
  KeyValue,
  RowGroup,
  SchemaElement,
  SchemaTree,
} from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeDataPageV2 } from 'hyparquet-writer/src/datapage.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { declared, itemAt } from '../../core/failure';
import { checkCount, type Piece, type Plan, type Side, SIDES } from '../export-plan';
import type { Change } from '../labels/change';
import { cannotRelabel, type Revisions } from '../labels/revision';
import type { ParquetFile } from './file';
import { checkedPages } from './pages';
import { type LeafValue, leavesOf, pathOf } from './relabel';

const MAGIC = Buffer.from('PAR1');
const PAGE_BYTES = 1e6;

export async function* splitParquet(
  opened: ParquetFile,
  plan: Plan,
  { byRow }: Revisions,
): AsyncGenerator<Piece, void> {
  const { metadata } = opened;
  const made = new Set<Change>();
  checkCount(plan, Number(metadata.num_rows));
  const schema = metadata.schema.map(asStored);
  const outputs = { kept: new Output('kept'), quarantine: new Output('quarantine') };
  yield { side: 'both', bytes: MAGIC };
  let start = 0;
  for (const group of metadata.row_groups) {
    const first = start;
    const sides = plan.sides.slice(start, (start += Number(group.num_rows)));
    for (const { meta_data: stored } of sides.length > 0 ? group.columns : []) {
      const chunk = declared(stored);
      const path = getSchemaPath(schema, chunk.path_in_schema);
      const writers = {
        kept: new ChunkWriter(outputs.kept, chunk, path),
        quarantine: new ChunkWriter(outputs.quarantine, chunk, path),
      };
      const name = pathOf(path);
      let row = -1;
      for await (const page of pagesOf(opened, chunk, path)) {
        for (const entry of page) {
          if (entry.repetition === 0) row++;
          const side = itemAt(sides, row);
          const change = byRow.get(first + row)?.changes.find((own) => own.path === name);
          const leaves = change && leavesOf(change.to, path);
          if (side === 'neither' || (leaves && entry.repetition > 0)) continue;
          if (leaves) made.add(change);
          for (const leaf of leaves ?? [entry]) {
            const full = writers[side].add(leaf);
            if (full) yield full;
          }
        }
      }
      if (row + 1 !== sides.length) throw new Error(`"${chunk.path_in_schema.join('.')}" lacks some rows`);
      for (const side of SIDES) yield writers[side].finish();
    }
    for (const side of SIDES) outputs[side].endGroup(sides.filter((other) => other === side).length);
  }
  for (const [row, { changes }] of byRow) {
    if (!changes.every((change) => made.has(change))) throw cannotRelabel(plan, row);
  }
  for (const side of SIDES) yield outputs[side].footer(metadata.schema.map(asWritten), metadata.key_value_metadata);
}

/** Without what would make the library convert its values. A legacy timestamp is twelve bytes like any others. */
function asStored({ name, type, type_length, repetition_type, num_children }: SchemaElement): SchemaElement {
  const physical =
    type === 'INT96' ? ({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12 } as const) : { type, type_length };
  return { name, repetition_type, num_children, ...physical };
}

/** The library writes the width of an integer in a form that Arrow rejects. The older annotation says the same. */
function asWritten(element: SchemaElement): SchemaElement {
  if (element.logical_type?.type !== 'INTEGER') return element;
  const { isSigned, bitWidth } = element.logical_type;
  const converted = `${isSigned ? '' : 'U'}INT_${bitWidth}` as ConvertedType;
  return { ...element, logical_type: undefined, converted_type: converted };
}

async function* pagesOf(
  opened: ParquetFile,
  chunk: ColumnMetaData,
  schemaPath: SchemaTree[],
): AsyncGenerator<LeafValue[], void> {
  const { element } = itemAt(schemaPath, schemaPath.length - 1);
  const deepest = getMaxDefinitionLevel(schemaPath);
  const decoder = {
    pathInSchema: chunk.path_in_schema,
    type: declared(element.type),
    element,
    schemaPath,
    codec: chunk.codec,
    parsers: DEFAULT_PARSERS,
    compressors: opened.compressors,
    utf8: false,
  };
  opened.file.forget();
  const reader = await checkedPages(opened, chunk);
  let dictionary;
  while (reader.offset < reader.view.byteLength - 1) {
    const header = parquetHeader(reader);
    const { data = [], definitionLevels, repetitionLevels } = readPage(reader, header, decoder, dictionary, 0);
    const values: ArrayLike<unknown> = data;
    let next = 0;
    if (header.type === 'DICTIONARY_PAGE') dictionary = data;
    else if (definitionLevels?.length) {
      yield Array.from(definitionLevels, (definition, index) => ({
        value: definition === deepest ? values[next++] : null,
        definition,
        repetition: repetitionLevels?.[index] ?? 0,
      }));
    } else yield Array.from(values, (value) => ({ value, definition: value === null ? 0 : deepest, repetition: 0 }));
  }
}

/** What the footer of one file will have to say. */
class Output {
  offset = MAGIC.length;
  readonly columns: ColumnChunk[] = [];
  private readonly groups: RowGroup[] = [];

  constructor(readonly side: Side) {}

  endGroup(rows: number): void {
    const columns = this.columns.splice(0);
    const bytes = columns.reduce((sum, { meta_data: chunk }) => sum + (chunk?.total_uncompressed_size ?? 0n), 0n);
    if (rows > 0) this.groups.push({ columns, num_rows: BigInt(rows), total_byte_size: bytes });
  }

  footer(schema: SchemaElement[], keyValues: KeyValue[] | undefined): Piece {
    const writer = new ByteWriter();
    const rows = this.groups.reduce((sum, group) => sum + group.num_rows, 0n);
    writeMetadata(writer, {
      version: 2,
      created_by: 'rtd-guard',
      schema,
      num_rows: rows,
      row_groups: this.groups,
      key_value_metadata: keyValues,
      metadata_length: 0,
    });
    writer.appendBytes(MAGIC);
    return { side: this.side, bytes: writer.getBytes() };
  }
}

/** One column of one row group. */
class ChunkWriter {
  private readonly start: number;
  private readonly page: LeafValue[] = [];
  private pageBytes = 0;
  private readonly totals = { entries: 0, unpacked: 0 };

  constructor(
    private readonly output: Output,
    private readonly original: ColumnMetaData,
    private readonly path: SchemaTree[],
  ) {
    this.start = output.offset;
  }

  /** Gives a page when one is full. It must end with a row. */
  add(entry: LeafValue): Piece | undefined {
    const full = entry.repetition === 0 && this.pageBytes > PAGE_BYTES ? this.writePage() : undefined;
    this.page.push(entry);
    this.pageBytes += 8 + (entry.value instanceof Uint8Array ? entry.value.length : 0);
    return full;
  }

  finish(): Piece {
    const { output, original, start, totals } = this;
    const last = this.writePage();
    output.columns.push({
      file_offset: BigInt(start),
      meta_data: {
        type: original.type,
        path_in_schema: original.path_in_schema,
        encodings: ['PLAIN', 'RLE'],
        codec: 'SNAPPY',
        num_values: BigInt(totals.entries),
        total_uncompressed_size: BigInt(totals.unpacked),
        total_compressed_size: BigInt(output.offset - start),
        data_page_offset: BigInt(start),
      },
    });
    return last;
  }

  private writePage(): Piece {
    const { output, path, totals } = this;
    const [writer, entries] = [new ByteWriter(), this.page.splice(0)];
    const schemaPath = path.map(({ element }) => element);
    // The writer refuses a repeated leaf by its element, although it takes the levels from the path.
    const element = { ...itemAt(schemaPath, path.length - 1), repetition_type: undefined };
    const column = { columnName: element.name, element, schemaPath, ...PLAIN_PAGES };
    const pageData = {
      values: entries.map(({ value }) => value),
      definitionLevels: entries.map(({ definition }) => definition),
      repetitionLevels: getMaxRepetitionLevel(path) > 0 ? entries.map(({ repetition }) => repetition) : [],
      maxDefinitionLevel: getMaxDefinitionLevel(path),
    };
    if (entries.length > 0) totals.unpacked += writeDataPageV2({ writer, column, encoding: 'PLAIN', pageData });
    totals.entries += entries.length;
    output.offset += writer.offset;
    this.pageBytes = 0;
    return { side: output.side, bytes: writer.getBytes() };
  }
}

const PLAIN_PAGES = {
  codec: 'SNAPPY',
  compressors: { SNAPPY: snappyCompress },
  stats: false,
  pageSize: PAGE_BYTES,
  columnIndex: false,
  offsetIndex: false,
} as const;
