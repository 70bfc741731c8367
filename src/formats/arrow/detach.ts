import type { Data, DataType, RecordBatch, Schema } from 'apache-arrow';
import { itemAt } from '../../core/failure';
import { isSentence } from '../fields/prose';
import type { Library } from './batches';

/**
 * A slice of a batch still holds the texts of all its rows, if they are views or categories, and the library writes
 * such views wrongly besides. This gives a slice texts of its own.
 */
export class Detacher {
  /** A column of categories that are prose has become one of strings. */
  readonly schema: Schema;

  constructor(
    first: RecordBatch,
    private readonly library: Library,
  ) {
    const { fields, metadata } = first.schema;
    const own = fields.map((field, index) => {
      const categories = first.data.children[index]?.dictionary;
      const holdsProse = [...(categories ?? [])].some((value) => typeof value === 'string' && isSentence(value));
      return holdsProse ? field.clone({ type: new library.LargeUtf8() }) : field;
    });
    this.schema = new library.Schema(own, metadata);
  }

  detach({ data }: RecordBatch): RecordBatch {
    const { makeData, RecordBatch, Struct } = this.library;
    const { fields } = this.schema;
    const children = data.children.map((child, index) => {
      const type = itemAt(fields, index).type as DataType;
      return type.typeId === child.typeId ? this.withOwnViews(child) : this.rebuilt(child, type);
    });
    return new RecordBatch(this.schema, makeData({ type: new Struct(fields), length: data.length, children }));
  }

  private withOwnViews(data: Data): Data {
    const { BinaryView, DataType } = this.library;
    const { type, offset, length, nullCount, children, buffers } = data;
    if (DataType.isUtf8View(type) || DataType.isBinaryView(type)) {
      // As bytes, since decoding would drop a byte order mark.
      return this.rebuilt(data.clone(new BinaryView()), new BinaryView()).clone(type);
    }
    if (children.length === 0) return data;
    const offsets = DataType.isUnion(type) ? undefined : (data.valueOffsets as Int32Array | BigInt64Array | undefined);
    if (!offsets) {
      const own = children.map((child) => this.withOwnViews(child));
      return data.clone(type, offset, length, nullCount, buffers, own);
    }
    const start = Number(offsets[0]);
    const items = this.withOwnViews(itemAt(children, 0).slice(start, Number(offsets[length]) - start));
    const rebased =
      offsets instanceof Int32Array ? offsets.map((end) => end - start) : offsets.map((end) => end - BigInt(start));
    return data.clone(type, offset, length, nullCount, Object.assign(buffers, { 0: rebased }), [items]);
  }

  private rebuilt(data: Data, type: DataType): Data {
    const builder = this.library.makeBuilder({ type, nullValues: [null] });
    for (const value of new this.library.Vector([data])) builder.append(value);
    return builder.finish().flush() as Data;
  }
}
