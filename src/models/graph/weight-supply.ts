import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { InferenceSession } from 'onnxruntime-node';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { elementCount, isUsableInPlace, readFloats, type StoredTensor } from '../checkpoint/tensor';
import type { WeightLocation } from './builder';

type SessionOptions = InferenceSession.SessionOptions;

/** How a graph's weights reach ONNX Runtime. It takes them all from files, or all from memory. */
export interface WeightSupply {
  locate(name: string, tensor: StoredTensor): WeightLocation;
  addTo(options: SessionOptions): SessionOptions;
}

/** Reads and converts each tensor. This works for any checkpoint. */
export class CopiedWeights implements WeightSupply {
  private readonly buffers = new Map<string, Uint8Array>();

  locate(name: string, tensor: StoredTensor): WeightLocation {
    const bytes = this.buffers.get(name) ?? new Uint8Array(readFloats(tensor).buffer);
    this.buffers.set(name, bytes);
    return { location: name, offset: 0, length: bytes.length };
  }

  addTo(options: SessionOptions): SessionOptions {
    return { ...options, externalData: [...this.buffers].map(([path, data]) => ({ path, data })) };
  }
}

/** Has the runtime map the checkpoint's own files into memory, which saves two copies of every weight. */
export class MappedWeights implements WeightSupply {
  private constructor(private readonly folder: string) {}

  /** Undefined if a tensor needs converting. The runtime follows no links, and reads from one folder only. */
  static of(checkpoint: Checkpoint): MappedWeights | undefined {
    const weights = checkpoint.all().filter(({ dtype }) => dtype !== 'I64'); // Old files keep their position ids.
    const [folder, ...others] = new Set(weights.map(({ file }) => dirname(realpathSync(file))));
    return folder !== undefined && others.length === 0 && weights.every(isUsableInPlace)
      ? new MappedWeights(folder)
      : undefined;
  }

  locate(_name: string, { file, byteOffset, shape }: StoredTensor): WeightLocation {
    return { location: basename(realpathSync(file)), offset: byteOffset, length: 4 * elementCount(shape) };
  }

  addTo(options: SessionOptions): SessionOptions {
    return {
      ...options,
      extra: { ...options.extra, 'session.model_external_initializers_file_folder_path': this.folder },
    };
  }
}
