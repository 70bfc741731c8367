import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Problem } from '../core/failure';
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

export async function openEncoder(folder: string, { kind, config, weights }: ModelFiles): Promise<StoredEncoder> {
  if (kind !== 'checkpoint') {
    throw new Problem(
      'an ONNX export can only be a victim. Any other model needs its safetensors or pytorch_model.bin',
    );
  }
  const architecture = architectureOf(config);
  try {
    const checkpoint = await Checkpoint.open(weights.map((name) => join(folder, name)));
    return { architecture, checkpoint: checkpoint.under(architecture.family.prefix) };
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
