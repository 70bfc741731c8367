import { closeSync, openSync, readSync } from 'node:fs';
import { itemAt, Problem } from '../../core/failure';

/** Where a tensor lies in a checkpoint file. Nothing is read until the graph needs it. */
export interface StoredTensor {
  readonly file: string;
  /** A safetensors name, such as F32. */
  readonly dtype: string;
  readonly shape: readonly number[];
  /** In elements. Weights that were converted from TensorFlow are often stored transposed. */
  readonly strides: readonly number[];
  readonly byteOffset: number;
  /** How many bytes from there on the tensor may use. */
  readonly byteLimit: number;
  readonly update?: LowRankUpdate;
}

/** An adapter's change to a matrix (Hu et al. 2021, "LoRA"): `scale` times the product of `up` and `down` is added to it. */
export interface LowRankUpdate {
  readonly up: StoredTensor;
  readonly down: StoredTensor;
  readonly scale: number;
}

export type TensorIndex = Map<string, StoredTensor>;

interface FloatType {
  readonly size: number;
  readonly decode: (bytes: ArrayBuffer) => Float32Array;
}

const FLOAT_TYPES = new Map<string, FloatType>([
  ['F32', { size: 4, decode: (bytes) => new Float32Array(bytes) }],
  ['F64', { size: 8, decode: (bytes) => new Float32Array(new Float64Array(bytes)) }],
  ['F16', { size: 2, decode: (bytes) => new Float32Array(new Uint16Array(bytes)).map(fromHalf) }],
  [
    'BF16',
    {
      size: 2,
      decode: (bytes) => new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((bits) => bits << 16).buffer),
    },
  ],
]);

/** The tensor's values, row-major. It must have passed `checkReadable`. */
export function readFloats(tensor: StoredTensor): Float32Array {
  const { size, decode } = floatTypeOf(tensor);
  const stored = decode(readBytes(tensor.file, tensor.byteOffset, reachOf(tensor) * size).buffer);
  const values = isRowMajor(tensor) ? stored : gather(stored, tensor.shape, tensor.strides);
  if (tensor.update) applyUpdate(values, tensor.update);
  return values;
}

function applyUpdate(matrix: Float32Array, update: LowRankUpdate): void {
  const [up, down] = [readFloats(update.up), readFloats(update.down)];
  const [rank = 0, columns = 0] = update.down.shape;
  // Four ranks at a time, which is what makes it quick. Those beyond the last count as 0.
  const padded = new Float32Array((rank + 3) * columns);
  padded.set(down);
  for (let row = 0; row < up.length / rank; row++) {
    const target = matrix.subarray(row * columns, (row + 1) * columns);
    for (let first = 0; first < rank; first += 4) {
      const factor = (step: number): number =>
        first + step < rank ? update.scale * itemAt(up, row * rank + first + step) : 0;
      addRows(target, padded.subarray(first * columns), factor(0), factor(1), factor(2), factor(3));
    }
  }
}

function addRows(target: Float32Array, rows: Float32Array, a: number, b: number, c: number, d: number): void {
  const { length } = target;
  for (let at = 0; at < length; at++) {
    const sum =
      a * (rows[at] ?? 0) +
      b * (rows[at + length] ?? 0) +
      c * (rows[at + 2 * length] ?? 0) +
      d * (rows[at + 3 * length] ?? 0);
    target[at] = (target[at] ?? 0) + sum;
  }
}

export function checkReadable(name: string, tensor: StoredTensor): void {
  if (Math.max(reachOf(tensor), elementCount(tensor.shape)) * floatTypeOf(tensor).size > tensor.byteLimit) {
    throw new Problem(`the checkpoint is damaged: the tensor ${name} reaches past its data`);
  }
}

/** Whether the bytes in the file are already what `readFloats` would give. */
export function isUsableInPlace(tensor: StoredTensor): boolean {
  return tensor.dtype === 'F32' && isRowMajor(tensor) && !tensor.update;
}

function floatTypeOf({ dtype }: StoredTensor): FloatType {
  const type = FLOAT_TYPES.get(dtype);
  if (!type) throw new Problem(`it has weights of type ${dtype}. Quantised checkpoints are not supported`);
  return type;
}

/** How many elements lie from the tensor's first to its last. */
function reachOf({ shape, strides }: StoredTensor): number {
  return shape.reduce((last, length, axis) => last + (length - 1) * itemAt(strides, axis), 1);
}

function isRowMajor({ shape, strides }: StoredTensor): boolean {
  return rowMajorStrides(shape).every((stride, axis) => stride === strides[axis]);
}

export function rowMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => elementCount(shape.slice(axis + 1)));
}

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

/** The result starts its own ArrayBuffer, so it is aligned wherever the bytes lay in the file. */
export function readBytes(file: string, position: number, length: number): Buffer<ArrayBuffer> {
  const bytes = Buffer.from(new ArrayBuffer(length));
  const descriptor = openSync(file, 'r');
  try {
    for (let done = 0; done < length;) {
      const count = readSync(descriptor, bytes, done, Math.min(length - done, 2 ** 30), position + done);
      if (count === 0) throw new Problem('the file is cut short');
      done += count;
    }
  } finally {
    closeSync(descriptor);
  }
  return bytes;
}

function gather(stored: Float32Array, shape: readonly number[], strides: readonly number[]): Float32Array {
  const values = new Float32Array(elementCount(shape));
  let next = 0;
  const copy = (axis: number, start: number): void => {
    const [length, stride] = [itemAt(shape, axis), itemAt(strides, axis)];
    for (let index = 0; index < length; index++) {
      if (axis < shape.length - 1) copy(axis + 1, start + index * stride);
      else values[next++] = stored[start + index * stride] ?? NaN;
    }
  };
  copy(0, 0);
  return values;
}

/** The weight of a mantissa's last bit, for each exponent of a half-precision number. */
const HALF_STEPS = Array.from({ length: 31 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 0x1f, bits & 0x3ff];
  const step = HALF_STEPS[exponent] ?? (fraction === 0 ? Infinity : NaN);
  return (bits & 0x8000 ? -step : step) * (exponent === 0 ? fraction : fraction + 0x400);
}
