import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Problem } from '../core/failure';
import type { TunedLayer } from '../core/models';
import { Checkpoint } from './checkpoint/checkpoint';
import { readFloats } from './checkpoint/tensor';
import { type Architecture, architectureOf } from './graph/architecture';
import { headsIn } from './graph/heads';
import type { ModelFiles } from './model-files';

/** What can be told of a checkpoint without running it. */
export interface StoredEncoder {
  readonly architecture: Architecture;
  readonly checkpoint: Checkpoint;
}

export async function openEncoder(folder: string, files: ModelFiles, tuned?: TunedLayer): Promise<StoredEncoder> {
  const checkpoint = await openCheckpoint(folder, files);
  const architecture = architectureOf(files.config);
  const named = checkpoint.under(architecture.family.prefix);
  return { architecture, checkpoint: tuned ? named.with(await Checkpoint.open([tuned.file])) : named };
}

export async function openCheckpoint(folder: string, { kind, weights }: ModelFiles): Promise<Checkpoint> {
  if (kind !== 'checkpoint') {
    throw new Problem(
      'an ONNX export can only be a victim. Any other model needs its safetensors or pytorch_model.bin',
    );
  }
  try {
    return await Checkpoint.open(weights.map((name) => join(folder, name)));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(`${error.message}. Get a fresh copy ("rtd-guard models pull ID" repairs a hub model)`);
  }
}

export function isMaskedLm({ checkpoint, architecture }: StoredEncoder): boolean {
  return headsIn(checkpoint, architecture).includes('masked-lm');
}

/** Of weights that any training changes, and no copy or conversion of the file does. A head fits one encoder only. */
export function fingerprintOf({ checkpoint, architecture }: StoredEncoder, depth: number): string {
  const { family, hidden, layers } = architecture;
  const layer = `${family.prefix}.${family.layer.stack}.${Math.min(depth, layers) - 1}`;
  const weights = checkpoint.tensor(`${layer}.${family.layer.query}.weight`, [hidden, hidden]);
  return createHash('sha256').update(readFloats(weights)).digest('hex').slice(0, 16);
}
