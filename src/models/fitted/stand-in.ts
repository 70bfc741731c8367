/**
 * The folder that `fit victim` writes: linear classifiers on sentence embeddings. One for each fold was trained without
 * that fold's texts, and judges them. The last was trained on all, and judges any other text.
 */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { itemAt, Problem } from '../../core/failure';
import { STAND_IN_FILE } from '../../core/own-files';
import type { Query } from '../../core/query';
import { type Prediction, predictionOf, softmax } from '../../core/scoring/prediction';
import { versionSchema } from '../../core/version';
import { hashOfSource } from '../../numerics/text-hash';
import { Checkpoint } from '../checkpoint/checkpoint';
import { encodeSafetensors } from '../checkpoint/safetensors';
import { readFloats } from '../checkpoint/tensor';
import { readJsonFile } from '../files/json-file';
import type { Use } from '../files/model-files';
import { resolvedReference, storedReference } from './encoder-reference';
import { writeFiles } from './output-folder';

const FILES = { manifest: STAND_IN_FILE, weights: 'victim.safetensors', texts: 'victim.hashes' } as const;
const VERSION = 2;

const manifestSchema = z.object({
  version: versionSchema(1, VERSION),
  /** A hub id or a folder. */
  encoder: z.string().min(1),
  /** The start of its embedding of a plain sentence, by which it is known again. */
  encoderSignature: z.array(z.number()),
  classes: z.array(z.string()).min(2),
  folds: z.int().min(2),
  dimensions: z.int().min(1),
  /** Of the other two files. */
  digest: z.string(),
  /** How it was made. It is for people, and nothing reads it. */
  training: z.unknown(),
});

export type StandInManifest = z.output<typeof manifestSchema>;

export class StandIn {
  /** @param weights for each classifier, a row for each class, which ends with its bias. */
  constructor(
    readonly manifest: Omit<StandInManifest, 'version' | 'digest'>,
    private readonly weights: Float32Array,
    private readonly trainedOn: ReadonlySet<number>,
  ) {}

  static async read(folder: string): Promise<StandIn> {
    const manifest = await readStandInManifest(folder);
    const missing = Object.values(FILES).find((name) => !existsSync(join(folder, name)));
    if (missing !== undefined) throw new Problem(`it has no ${missing}`);
    const [path, hashes] = [join(folder, FILES.weights), await readFile(join(folder, FILES.texts))];
    if (digestOf(await readFile(path), hashes) !== manifest.digest) {
      throw new Problem('its files are damaged. Fit it again');
    }
    const weights = readFloats((await Checkpoint.open([path])).tensor('weights', shapeOf(manifest)));
    const trainedOn = Array.from({ length: hashes.length / 4 }, (_, index) => hashes.readUInt32LE(4 * index));
    return new StandIn(manifest, weights, new Set(trainedOn));
  }

  write(folder: string): void {
    const weights = encodeSafetensors([
      { name: 'weights', dtype: 'F32', shape: shapeOf(this.manifest), values: this.weights },
    ]);
    const hashes = Buffer.alloc(4 * this.trainedOn.size);
    for (const [index, hash] of [...this.trainedOn].entries()) hashes.writeUInt32LE(hash, 4 * index);
    const encoder = storedReference(this.manifest.encoder, folder);
    const manifest = { version: VERSION, ...this.manifest, encoder, digest: digestOf(weights, hashes) };
    writeFiles(folder, {
      [FILES.weights]: weights,
      [FILES.texts]: hashes,
      [FILES.manifest]: `${JSON.stringify(manifest, null, 2)}\n`,
    });
  }

  classify(query: Query, embedding: Float32Array): Prediction {
    const { classes, folds } = this.manifest;
    const hash = hashOfSource(query);
    const size = this.weights.length / (folds + 1);
    const start = size * (this.trainedOn.has(hash) ? hash % folds : folds);
    const probabilities = softmax(logitsOf(this.weights.subarray(start, start + size), embedding));
    return predictionOf(classes.map((name, index) => [name, itemAt(probabilities, index)]));
  }
}

export function isStandInFolder(folder: string): boolean {
  return existsSync(join(folder, FILES.manifest));
}

/** One of version 1 was fitted on the mean of its encoder's states, and holds for no other vector. */
export async function readStandInManifest(folder: string): Promise<StandInManifest & { readonly use: Use }> {
  const manifest = await readJsonFile(join(folder, FILES.manifest), manifestSchema);
  const use = manifest.version === 1 ? 'meanEmbedder' : 'embedder';
  return { ...manifest, use, encoder: resolvedReference(manifest.encoder, folder) };
}

export function logitsOf(weights: Float32Array, embedding: Float32Array): number[] {
  const logits: number[] = [];
  for (let row = 0; row < weights.length; row += embedding.length + 1) {
    let logit = weights[row + embedding.length] ?? 0;
    for (let index = 0; index < embedding.length; index++) {
      logit += (weights[row + index] ?? 0) * (embedding[index] ?? 0);
    }
    logits.push(logit);
  }
  return logits;
}

function shapeOf({ folds, classes, dimensions }: StandIn['manifest']): number[] {
  return [folds + 1, classes.length, dimensions + 1];
}

function digestOf(weights: Buffer, hashes: Buffer): string {
  return createHash('sha256').update(weights).update(hashes).digest('hex').slice(0, 12);
}
