import {
  type ColumnMetaData,
  type ParquetScan,
  parquetScan,
  parquetSchema,
  type RowGroup,
  type SchemaTree,
} from 'hyparquet';
import { itemAt } from '../../core/failure';
import { isLabelName, plainName } from '../fields/names';
import { isProse } from '../fields/prose';
import { SAMPLE_ROWS } from '../fields/sample';
import type { BinaryFormat, ReadingContext } from '../format';
import { revisionsFor } from '../labels/revision';
import { entriesOfRows } from '../rows/entries';
import type { Row } from '../rows/row';
import { type Features, featuresIn, namesOnlyColumns, valuesIn } from '../rows/typed-values';
import { splitParquet } from './export';
import { checkSize, type ParquetFile, withParquet } from './file';
import { checkedPages } from './pages';

export const parquet: BinaryFormat = {
  name: 'parquet',
  title: 'Parquet',
  extensions: ['.parquet', '.pq'],
  readFile(context) {
    // Once the fields are known, another column is read only if it is small and will be shown, or may yet hold prose.
    let fields: readonly (string | undefined)[] | undefined;
    let withProse: readonly string[] = [];
    const onFields: ReadingContext['onFields'] = (chosen, sample) => {
      const { text, pair, id, label, annotator, item, gold, layout } = chosen;
      if (text.length > 0 && !layout) fields = [...text, pair, id, label, annotator, item, gold, 'system'];
      withProse = [...sample].flatMap(([name, values]) =>
        values.some(({ spelling }) => isProse(spelling)) ? name : [],
      );
      context.onFields?.(chosen, sample);
    };
    const isWanted = (column: SchemaTree, group: RowGroup): boolean =>
      (fields?.some((field) => field?.startsWith(column.element.name)) ?? true) ||
      (holdsText(column) && (context.wantsUnread === true || !withProse.includes(column.element.name))) ||
      (context.wantsCells === true && bytesOf(group, [column]) < SHOWN_BYTES * Number(group.num_rows));
    const isLabel = ({ element: { name } }: SchemaTree): boolean =>
      isLabelName(name) || plainName(name) === plainName(context.options.labelField?.replace(/[.[].*/, '') ?? '');
    const rows = withParquet(context.file, (opened) => rowsOf(opened, isLabel, isWanted));
    return entriesOfRows(rows, { ...context, onFields }, { hasColumns: namesOnlyColumns(context.options) });
  },
  async *split(plan, context) {
    const revisions = await revisionsFor(plan, context);
    yield* withParquet(context.file, (opened) => splitParquet(opened, plan, revisions));
  },
};

/** How much of a row group is decoded at a time. */
const SLICE = { bytes: 4e6, rows: 10_000 };
/** For each row. */
const SHOWN_BYTES = 1000;

async function* rowsOf(
  opened: ParquetFile,
  isLabel: (column: SchemaTree) => boolean,
  isWanted: (column: SchemaTree, group: RowGroup) => boolean,
): AsyncGenerator<Row, void> {
  const columns = parquetSchema(opened.metadata).children.filter((column) => mayMatter(column) || isLabel(column));
  const features = featuresIn(opened.metadata.key_value_metadata?.find(({ key }) => key === 'huggingface')?.value);
  let groupStart = 0;
  for (const group of opened.metadata.row_groups) {
    opened.file.forget();
    // An index of pages could lead the library to bytes that were not checked.
    const scan = await parquetScan({ ...opened, utf8: false, useOffsetIndex: false });
    const checked = new Set<ColumnMetaData>();
    const groupEnd = groupStart + Number(group.num_rows);
    for (let rowStart = groupStart, rowEnd; rowStart < groupEnd; rowStart = rowEnd) {
      const wanted = columns.filter((column) => isWanted(column, group));
      rowEnd = Math.min(groupEnd, rowStart + (rowStart === 0 ? SAMPLE_ROWS : sliceOf(group, wanted)));
      for (const chunk of chunksOf(group, wanted)) {
        if (!checked.has(chunk)) await checkedPages(opened, chunk);
        checked.add(chunk);
      }
      yield* await readSlice(scan, wanted, features, { rowStart, rowEnd }, { rowStart: groupStart, rowEnd: groupEnd });
    }
    groupStart = groupEnd;
  }
}

interface Rows {
  readonly rowStart: number;
  readonly rowEnd: number;
}

async function readSlice(
  scan: ParquetScan,
  columns: readonly SchemaTree[],
  features: Features,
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
      yield { values: cells.flatMap(([name, data]) => valuesIn(data[row], name, name, features)) };
    }
  })();
}

function sliceOf(group: RowGroup, columns: readonly SchemaTree[]): number {
  const bytes = bytesOf(group, columns);
  checkSize(bytes);
  return Math.max(1, Math.min(SLICE.rows, Math.floor((Number(group.num_rows) * SLICE.bytes) / bytes)));
}

function bytesOf(group: RowGroup, columns: readonly SchemaTree[]): number {
  return chunksOf(group, columns).reduce((sum, chunk) => sum + Number(chunk.total_uncompressed_size), 1);
}

function chunksOf(group: RowGroup, columns: readonly SchemaTree[]): ColumnMetaData[] {
  return group.columns
    .flatMap(({ meta_data: chunk }) => chunk ?? [])
    .filter((chunk) => columns.some(({ element }) => element.name === itemAt(chunk.path_in_schema, 0)));
}

/** Lists of numbers, such as embeddings, are large, and hold no text or id. */
function mayMatter({ element, children }: SchemaTree): boolean {
  if (element.type === 'BYTE_ARRAY') return true;
  if (element.repetition_type === 'REPEATED') return children.some(holdsStrings);
  return children.length === 0 || children.some(mayMatter);
}

function holdsStrings({ element, children }: SchemaTree): boolean {
  return element.type === 'BYTE_ARRAY' || children.some(holdsStrings);
}

/** Unlike the bytes of a picture. */
function holdsText({ element, children }: SchemaTree): boolean {
  return element.converted_type === 'UTF8' || element.logical_type?.type === 'STRING' || children.some(holdsText);
}
