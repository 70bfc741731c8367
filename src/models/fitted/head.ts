/** The folder that `fit discriminator` writes: a small replaced-token head, and the name of the encoder under it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { versionSchema } from '../../core/version';
import { encodeSafetensors } from '../checkpoint/safetensors';
import { readJsonFile } from '../files/json-file';
import { writeFiles } from './output-folder';

export const HEAD_FILES = { manifest: 'head.json', weights: 'head.safetensors' } as const;
/** In version 2 the weights may hold adapters for the encoder, and a screen. `fit` makes neither. */
const VERSIONS = { plain: 1, adapted: 2 } as const;

const manifestSchema = z.object({
  version: versionSchema(VERSIONS.plain, VERSIONS.adapted),
  /** A hub id or a folder. */
  encoder: z.string().min(1),
  encoderFingerprint: z.string(),
  /** Whose outputs are joined, in rising order. Layer 0 is the embeddings. */
  layers: z.array(z.int().min(0)).min(1),
  /** Those of the screen: a second head, which is quicker as it reads only lower layers. */
  screenLayers: z.array(z.int().min(0)).min(1).optional(),
  /** ISO 639-1 codes. Empty if the language of the training text could not be told. */
  languages: z.array(z.string()),
  /** How the head was made. It is for people, and nothing reads it. */
  training: z.unknown(),
});

export type HeadManifest = z.output<typeof manifestSchema>;

/** A feature is standardised, and then held within this many standard deviations, so that training can keep it in a byte. */
export const FEATURE_LIMIT = 5.3;
export const BYTES_PER_DEVIATION = 127 / FEATURE_LIMIT;

export interface Standardisation {
  readonly mean: Float32Array;
  /** One over the standard deviation. */
  readonly scale: Float32Array;
}

export const PARAMETERS = ['hiddenWeight', 'hiddenBias', 'outputWeight', 'outputBias'] as const;

/** Dense, GELU, dense. Matrices are row-major, with a row for each output. */
export type HeadParameters = Readonly<Record<(typeof PARAMETERS)[number], Float32Array>>;

export function shapesOf(features: number, units: number): Record<keyof HeadParameters, number[]> {
  return { hiddenWeight: [units, features], hiddenBias: [units], outputWeight: [1, units], outputBias: [1] };
}

export function isHeadFolder(folder: string): boolean {
  return existsSync(join(folder, HEAD_FILES.manifest));
}

export function readManifest(folder: string): Promise<HeadManifest> {
  return readJsonFile(join(folder, HEAD_FILES.manifest), manifestSchema);
}

export function writeHead(
  folder: string,
  manifest: Omit<HeadManifest, 'version'>,
  { mean, scale }: Standardisation,
  parameters: HeadParameters,
): void {
  const shapes = shapesOf(mean.length, parameters.hiddenBias.length);
  const weights = encodeSafetensors([
    { name: 'mean', dtype: 'F32', shape: [mean.length], values: mean },
    { name: 'scale', dtype: 'F32', shape: [scale.length], values: scale },
    ...PARAMETERS.map((name) => ({ name, dtype: 'F16' as const, shape: shapes[name], values: parameters[name] })),
  ]);
  writeFiles(folder, {
    [HEAD_FILES.weights]: weights,
    [HEAD_FILES.manifest]: `${JSON.stringify({ version: VERSIONS.plain, ...manifest }, null, 2)}\n`,
  });
}
