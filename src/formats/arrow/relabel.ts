import type { Data, DataType, RecordBatch } from 'apache-arrow';
import { isWithin } from '../labels/annotation';
import { type Change, isList, Literal, type Written } from '../labels/change';
import type { Library } from './batches';

/** A batch of one row, with a value changed. Undefined if its type cannot hold that. */
export function withChange(row: RecordBatch, change: Change, library: Library): RecordBatch | undefined {
  const children = changed(row.data, '', change, library)?.children;
  return (
    children && new library.RecordBatch(row.schema, library.makeData({ type: row.data.type, length: 1, children }))
  );
}

function changed(data: Data, path: string, change: Change, library: Library): Data | undefined {
  const { DataType, makeData, vectorFromArray } = library;
  const { type } = data;
  if (path !== change.path) {
    if (!DataType.isStruct(type)) return undefined;
    const paths = type.children.map(({ name }) => (path === '' ? name : `${path}.${name}`));
    const index = paths.findIndex((own) => isWithin(change, own));
    const child = data.children[index] && changed(data.children[index], paths[index] ?? '', change, library);
    return child && makeData({ type, length: 1, children: data.children.with(index, child) });
  }
  // A file has one dictionary for a column, so a category is written by its place in that.
  if (DataType.isDictionary(type)) {
    const index = data.dictionary?.indexOf(typed(change.to, type.dictionary as DataType, library)) ?? -1;
    const [indices] = vectorFromArray(
      [typed(new Literal(String(index)), type.indices as DataType, library)],
      type.indices,
    ).data;
    return index < 0
      ? undefined
      : makeData({ type, length: 1, data: indices?.values as Int32Array, dictionary: data.dictionary });
  }
  const value = typed(change.to, type, library);
  const vector = value === undefined ? undefined : vectorFromArray([value], type);
  const isHeld = DataType.isInt(type) ? vector?.get(0) === value : true;
  return isHeld ? vector?.data[0] : undefined;
}

function typed(written: Written, type: DataType, library: Library): unknown {
  const { DataType } = library;
  if (isList(written)) {
    const item = type.children[0]?.type as DataType | undefined;
    const items = item && written.map((inner) => typed(inner, item, library));
    return items?.includes(undefined) ? undefined : items;
  }
  if (typeof written === 'string') {
    return DataType.isUtf8(type) || DataType.isLargeUtf8(type) || DataType.isUtf8View(type) ? written : undefined;
  }
  if (!(written instanceof Literal)) return undefined;
  if (DataType.isBool(type)) return /^true$/i.test(written.spelling);
  const number = Number(written.spelling);
  if (!DataType.isInt(type)) return DataType.isFloat(type) ? number : undefined;
  if (!Number.isInteger(number)) return undefined;
  return type.bitWidth === 64 ? BigInt(number) : number;
}
