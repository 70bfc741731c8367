import { isUtf8 } from 'node:buffer';
import { type FileHandle, open } from 'node:fs/promises';
import type { AsyncBuffer, Compressors, ParquetScan, RowGroup, SchemaTree } from 'hyparquet';
import { codeOf, itemAt, messageOf, Problem } from '../core/failure';
import { megabytes } from '../core/phrases';
import type { BinaryFormat, ReadingContext } from './format';
import { MOST_TABLE_BYTES } from './limits';
import { entriesOfRows, type Row, SAMPLE_ROWS, type Value } from './rows';

export const parquet: BinaryFormat = {
  name: 'parquet',
  extensions: ['.parquet', '.pq'],
  readFile(context) {
    // Once the fields are known, no other column is read.
    let fields: readonly (string | undefined)[] | undefined;
    const onFields: ReadingContext['onFields'] = (chosen, sample) => {
      fields = [...chosen.text, chosen.pair, chosen.id, chosen.label];
      context.onFields?.(chosen, sample);
    };
    const isWanted = (column: string): boolean => fields?.some((field) => field?.startsWith(column)) ?? true;
    // What lies within a list or a struct may be missing from the first rows.
    const hasColumns = !context.options.field?.some((field) => /[.[]/.test(field));
    return entriesOfRows(rowsOf(context.file, isWanted), { ...context, onFields }, { hasColumns });
  },
};

/** How much of a row group is decoded at a time. */
const SLICE = { bytes: 4e6, rows: 10_000 };

async function* rowsOf(path: string, isWanted: (column: string) => boolean): AsyncGenerator<Row, void> {
  const [{ parquetMetadataAsync, parquetScan, parquetSchema }, { compressors }] = await Promise.all([
    import('hyparquet'),
    import('hyparquet-compressors'),
  ]);
  const handle = await open(path);
  try {
    const file = await ColumnFile.of(handle);
    const metadata = await parquetMetadataAsync(file);
    const columns = parquetSchema(metadata).children.filter(mayMatter);
    let groupStart = 0;
    for (const group of metadata.row_groups) {
      file.forget();
      const scan = await parquetScan({ file, metadata, compressors: guarded(compressors), utf8: false });
      const groupEnd = groupStart + Number(group.num_rows);
      for (let rowStart = groupStart, rowEnd; rowStart < groupEnd; rowStart = rowEnd) {
        const wanted = columns.filter(({ element }) => isWanted(element.name));
        rowEnd = Math.min(groupEnd, rowStart + (rowStart === 0 ? SAMPLE_ROWS : sliceOf(group, wanted)));
        yield* await readSlice(scan, wanted, { rowStart, rowEnd }, { rowStart: groupStart, rowEnd: groupEnd });
      }
      groupStart = groupEnd;
    }
  } catch (error) {
    if (error instanceof Problem || codeOf(error) === 'EACCES') throw error;
    throw new Problem(`it is damaged, or not a Parquet file (${messageOf(error)})`);
  } finally {
    await handle.close();
  }
}

interface Rows {
  readonly rowStart: number;
  readonly rowEnd: number;
}

async function readSlice(
  scan: ParquetScan,
  columns: readonly SchemaTree[],
  slice: Rows,
  group: Rows,
): Promise<Iterable<Row>> {
  const cells: (readonly [string, ArrayLike<unknown>])[] = [];
  for (const { element, children } of columns) {
    const column = element.name;
    // The pages of a nested column cannot be skipped. It is decoded once, and the scan keeps it.
    if (children.length > 0) await scan.readColumn({ column, ...group });
    const data = await scan.readColumn({ column, ...slice });
    if (data.length !== slice.rowEnd - slice.rowStart) throw new Error(`"${column}" lacks some rows`);
    cells.push([column, data]);
  }
  return (function* () {
    for (let row = 0; row < slice.rowEnd - slice.rowStart; row++) {
      yield { values: cells.flatMap(([name, data]) => valuesIn(data[row], name, name)) };
    }
  })();
}

function sliceOf(group: RowGroup, columns: readonly SchemaTree[]): number {
  const bytes = group.columns
    .flatMap(({ meta_data: chunk }) => chunk ?? [])
    .filter((chunk) => columns.some(({ element }) => element.name === itemAt(chunk.path_in_schema, 0)))
    .reduce((sum, chunk) => sum + Number(chunk.total_uncompressed_size), 1);
  checkSize(bytes);
  return Math.max(1, Math.min(SLICE.rows, Math.floor((Number(group.num_rows) * SLICE.bytes) / bytes)));
}

/** Lists of numbers, such as embeddings, are large, and hold no text, id or label. */
function mayMatter({ element, children }: SchemaTree): boolean {
  if (element.type === 'BYTE_ARRAY') return true;
  if (element.repetition_type === 'REPEATED') return children.some(holdsStrings);
  return children.length === 0 || children.some(mayMatter);
}

function holdsStrings({ element, children }: SchemaTree): boolean {
  return element.type === 'BYTE_ARRAY' || children.some(holdsStrings);
}

function valuesIn(cell: unknown, path: string, field: string): Value[] {
  const valueOf = (type: string, spelling: string): Value[] => [
    { path, field, type, spelling, decode: () => ({ text: spelling, map: [] }) },
  ];
  if (typeof cell === 'string') return valueOf('string', cell);
  if (typeof cell === 'boolean') return valueOf('boolean', String(cell));
  if (typeof cell === 'number' || typeof cell === 'bigint') {
    return valueOf(Number.isNaN(cell) ? 'null' : 'number', String(cell));
  }
  if (typeof cell !== 'object' || cell === null) return valueOf('null', 'null');
  if (cell instanceof Date) return valueOf('date', JSON.stringify(cell).replaceAll('"', ''));
  if (cell instanceof Uint8Array) {
    const bytes = Buffer.from(cell.buffer, cell.byteOffset, cell.length);
    return isUtf8(bytes) ? valueOf('string', bytes.toString()) : valueOf('run of bytes', bytes.toString('hex', 0, 32));
  }
  if (Array.isArray(cell)) return cell.flatMap((item, index) => valuesIn(item, `${path}[${index}]`, `${field}[]`));
  return Object.entries(cell).flatMap(([key, value]) => valuesIn(value, `${path}.${key}`, `${field}.${key}`));
}

/** A page says how large it unpacks, and a decompressor believes it. */
function guarded(compressors: Compressors): Compressors {
  return Object.fromEntries(
    Object.entries(compressors).map(([codec, unpack]) => [
      codec,
      (input: Uint8Array, length: number) => {
        checkSize(4 * length);
        return unpack(input, length);
      },
    ]),
  );
}

function checkSize(bytes: number): void {
  if (bytes > MOST_TABLE_BYTES) {
    throw new Problem(
      `a row group unpacks to more than ${megabytes(MOST_TABLE_BYTES)}, or a page to a quarter of that. Write it with smaller row groups`,
    );
  }
}

/** Keeps the compressed columns of one row group, which every slice of it asks for again. */
class ColumnFile implements AsyncBuffer {
  private readonly kept = new Map<string, Promise<ArrayBuffer>>();

  private constructor(
    private readonly handle: FileHandle,
    readonly byteLength: number,
  ) {}

  static async of(handle: FileHandle): Promise<ColumnFile> {
    return new ColumnFile(handle, (await handle.stat()).size);
  }

  readonly slice = (start: number, end = this.byteLength): Promise<ArrayBuffer> => {
    const bytes = this.kept.get(`${start} ${end}`) ?? this.read(start, end);
    // With an index of pages, each slice asks for bytes of its own, which are few.
    if (end - start > 2 * SLICE.bytes) this.kept.set(`${start} ${end}`, bytes);
    return bytes;
  };

  forget(): void {
    this.kept.clear();
  }

  private async read(start: number, end: number): Promise<ArrayBuffer> {
    if (!(start >= 0 && start <= end && end <= this.byteLength)) throw new Error('it points outside itself');
    checkSize(end - start);
    const bytes = new Uint8Array(end - start);
    await this.handle.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  }
}
