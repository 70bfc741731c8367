import { Float16Array } from '@petamoriken/float16';
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { readBytes, rowMajorStrides, type TensorIndex } from './tensor';

const size = z.int().min(0);
const entrySchema = z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) });

/** The format's own limit. */
const HEADER_LIMIT = 100e6;

/** Eight bytes that give the header's length, a JSON header, and then row-major data. */
export function indexSafetensors(file: string, fileSize: number): TensorIndex {
  const headerLength = Number(readBytes(file, 0, 8).readBigUInt64LE());
  if (headerLength > HEADER_LIMIT) throw new Problem('it does not start with a safetensors header');
  const header = z.record(z.string(), z.unknown()).parse(JSON.parse(readBytes(file, 8, headerLength).toString()));
  const dataStart = 8 + headerLength;

  const index: TensorIndex = new Map();
  for (const [name, entry] of Object.entries(header)) {
    if (name === '__metadata__') continue;
    const parsed = entrySchema.safeParse(entry);
    if (!parsed.success) throw new Problem(`its header does not describe the tensor ${name}`);
    const { dtype, shape } = parsed.data;
    const [start, end] = parsed.data.data_offsets;
    if (dataStart + end > fileSize) throw new Problem('the file is cut short');
    index.set(name, {
      file,
      dtype,
      shape,
      strides: rowMajorStrides(shape),
      byteOffset: dataStart + start,
      byteLimit: end - start,
    });
  }
  return index;
}

export interface NamedTensor {
  readonly name: string;
  readonly dtype: 'F32' | 'F16';
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

export function encodeSafetensors(tensors: readonly NamedTensor[]): Buffer {
  const header: Record<string, object> = {};
  let end = 0;
  const data = tensors.map(({ name, dtype, shape, values }) => {
    const bytes = new Uint8Array((dtype === 'F16' ? new Float16Array(values) : values.slice()).buffer);
    header[name] = { dtype, shape, data_offsets: [end, (end += bytes.length)] };
    return bytes;
  });
  const json = JSON.stringify(header);
  const aligned = Buffer.from(json.padEnd(8 * Math.ceil(json.length / 8)));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(aligned.length));
  return Buffer.concat([length, aligned, ...data]);
}
