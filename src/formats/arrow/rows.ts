import { DataType, type RecordBatch, Vector } from 'apache-arrow';
import type { Row } from '../rows/row';
import { classNamesIn, valuesIn } from '../rows/typed-values';
import { withBatches } from './batches';

export function rowsIn(file: string): AsyncGenerator<Row, void> {
  return withBatches(file, rowsOf);
}

function* rowsOf(batch: RecordBatch): Generator<Row, void> {
  const classes = classNamesIn(batch.schema.metadata.get('huggingface'));
  const columns = batch.schema.fields.flatMap(({ name, type }, index) =>
    mayMatter(type as DataType) ? { name, cells: batch.getChildAt(index) } : [],
  );
  // Each row takes at least a bit of each column.
  if (batch.numRows > 8 * batch.data.byteLength) throw new Error('a batch has more rows than it can hold');
  for (let row = 0; row < batch.numRows; row++) {
    yield { values: columns.flatMap(({ name, cells }) => valuesIn(plain(cells?.get(row)), name, name, classes)) };
  }
}

/** Lists of fractions, such as embeddings, are large, and hold no text, id or label. */
function mayMatter(type: DataType): boolean {
  return !(DataType.isList(type) || DataType.isFixedSizeList(type)) || !DataType.isFloat(type.valueType as DataType);
}

/** The library's lists, structs and maps as arrays and objects. */
function plain(cell: unknown): unknown {
  if (cell instanceof Vector) {
    if (cell.length > 8 * cell.byteLength + MOST_NULLS) throw new Error('a list has more items than it can hold');
    return Array.from(cell, plain);
  }
  if (typeof cell !== 'object' || cell === null || cell instanceof Uint8Array) return cell;
  if (ArrayBuffer.isView(cell) || !(Symbol.iterator in cell)) return JSON.stringify(cell);
  return Object.fromEntries(Array.from(cell as Iterable<[unknown, unknown]>, ([key, value]) => [key, plain(value)]));
}

/** Nulls take no room. */
const MOST_NULLS = 1e5;
