/**
 * hyparquet believes the lengths in a page, so one damaged byte can keep it busy for ever or fill the memory. No
 * release of it bounds them, so the pages of a column are checked here before it decodes them.
 */
import { crc32 } from 'node:zlib';
import type { ColumnMetaData, DataReader, PageHeader, SchemaTree } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import type { ParquetFile } from './file';

/** Writers pad the last run of a page, by far fewer values than this. */
const MOST_PADDING = 1e5;

/** Gives the bytes of one column of one row group, or throws. */
export async function checkedPages(opened: ParquetFile, chunk: ColumnMetaData): Promise<DataReader> {
  const start = Number(chunk.dictionary_page_offset) || Number(chunk.data_page_offset);
  const bytes = new Uint8Array(await opened.file.slice(start, start + Number(chunk.total_compressed_size)));
  const path = getSchemaPath(opened.metadata.schema, chunk.path_in_schema);
  const unpack = (packed: Uint8Array, size: number): Uint8Array =>
    decompressPage(packed, size, chunk.codec, opened.compressors);
  for (const reader = readerOf(bytes); reader.offset < bytes.length - 1;) {
    const header = parquetHeader(reader);
    const end = reader.offset + within(header.compressed_page_size, bytes.length);
    const page = bytes.subarray(reader.offset, end);
    // Spark writes checksums, and pyarrow when it is asked to.
    if (header.crc !== undefined && crc32(page) !== header.crc >>> 0) throw new Error('a page fails its checksum');
    checkPage(page, header, { chunk, path, unpack });
    reader.offset = end;
  }
  return readerOf(bytes);
}

interface Column {
  readonly chunk: ColumnMetaData;
  readonly path: SchemaTree[];
  readonly unpack: (packed: Uint8Array, size: number) => Uint8Array;
}

/** A page holds two kinds of nesting levels, and then its values. In version 2, only the values are compressed. */
function checkPage(packed: Uint8Array, header: PageHeader, { chunk, path, unpack }: Column): void {
  const v2 = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
  const facts = header.type === 'DATA_PAGE' ? header.data_page_header : v2;
  if (!facts) return;
  const count = within(facts.num_values, Number(chunk.num_values));
  let rest = v2 ? packed : unpack(packed, header.uncompressed_page_size);
  for (const [deepest, declared] of [
    [getMaxRepetitionLevel(path), v2?.repetition_levels_byte_length],
    [getMaxDefinitionLevel(path), v2?.definition_levels_byte_length],
  ] as const) {
    if (!v2 && deepest === 0) continue;
    const [start, length] = v2 ? [0, declared] : [4, readerOf(rest).view.getUint32(0, true)];
    if (deepest > 0) checkRuns(rest.subarray(start), 32 - Math.clz32(deepest), count);
    rest = rest.subarray(start + within(length, rest.length));
  }
  if (!facts.encoding.includes('RLE') && !facts.encoding.includes('DICTIONARY')) return;
  if (v2) {
    within(v2.num_nulls, count);
    const size = header.uncompressed_page_size - (packed.length - rest.length);
    if (v2.is_compressed !== false && size !== 0) rest = unpack(rest, size);
  }
  if (v2 ? v2.encoding === 'RLE' : chunk.type === 'BOOLEAN') checkRuns(rest.subarray(4), 1, count);
  else checkRuns(rest.subarray(1), rest[0] ?? 0, count);
}

/** Steps over Parquet's hybrid of repeated and bit-packed runs, as hyparquet will. */
function checkRuns(bytes: Uint8Array, bitWidth: number, count: number): void {
  const reader = readerOf(bytes);
  for (let seen = 0; seen < count && reader.offset < bytes.length;) {
    const header = readVarInt(reader);
    const [length, isPacked] = [header >>> 1, (header & 1) === 1];
    seen += within(isPacked ? 8 * length : length, count + MOST_PADDING);
    reader.offset += isPacked ? Math.max(1, length * bitWidth) : Math.ceil(bitWidth / 8);
  }
}

function within(length: number | undefined, most: number): number {
  if (Number.isInteger(length) && length !== undefined && length >= 0 && length <= most) return length;
  throw new Error('a page claims more than it can hold');
}

function readerOf(bytes: Uint8Array): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}
