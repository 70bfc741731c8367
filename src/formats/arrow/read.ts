import type { DataType, RecordBatch } from 'apache-arrow';
import type { BinaryFormat } from '../format';
import { entriesOfRows } from '../rows/entries';
import type { Row } from '../rows/row';
import { featuresIn, namesOnlyColumns, valuesIn } from '../rows/typed-values';
import { type Library, withBatches } from './batches';
import { splitArrow } from './export';

/** What `save_to_disk` of `datasets` writes, and `to_feather` of pandas. */
export const arrow: BinaryFormat = {
  name: 'arrow',
  title: 'Arrow',
  extensions: ['.arrow', '.feather'],
  readFile: (context) =>
    entriesOfRows(withBatches(context.file, rowsOf), context, { hasColumns: namesOnlyColumns(context.options) }),
  split: splitArrow,
};

function* rowsOf(batch: RecordBatch, library: Library): Generator<Row, void> {
  const features = featuresIn(batch.schema.metadata.get('huggingface'));
  const columns = batch.schema.fields.flatMap(({ name, type }, index) =>
    mayMatter(type as DataType, library) ? { name, cells: batch.getChildAt(index) } : [],
  );
  for (let row = 0; row < batch.numRows; row++) {
    yield {
      values: columns.flatMap(({ name, cells }) => valuesIn(plain(cells?.get(row), library), name, name, features)),
    };
  }
}

/** Lists of fractions, such as embeddings, are large, and hold no text, id or label. */
function mayMatter(type: DataType, { DataType }: Library): boolean {
  const isList = DataType.isList(type) || DataType.isLargeList(type) || DataType.isFixedSizeList(type);
  return !isList || !DataType.isFloat(type.valueType as DataType);
}

/** The library's lists, structs and maps as arrays and objects. */
function plain(cell: unknown, library: Library): unknown {
  if (cell instanceof library.Vector) {
    if (cell.length > 8 * cell.byteLength + MOST_NULLS) throw new Error('a list has more items than it can hold');
    return Array.from(cell, (item) => plain(item, library));
  }
  if (cell instanceof library.StructRow || cell instanceof library.MapRow) {
    const members = Array.from(cell as Iterable<[unknown, unknown]>, ([key, value]) => [key, plain(value, library)]);
    return Object.fromEntries(members);
  }
  // A decimal is a typed array.
  return ArrayBuffer.isView(cell) && !(cell instanceof Uint8Array) ? [] : cell;
}

/** Nulls take no room. */
const MOST_NULLS = 1e5;
