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
