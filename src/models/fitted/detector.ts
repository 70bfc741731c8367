/** The folder that `fit` writes for a detector. */
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { itemAt, Problem } from '../../core/failure';
import type { DetectorFit, Learnt } from '../../core/scoring/detector';
import type { TunedLayer, Weight } from '../../core/scoring/models';
import { victimRecordSchema } from '../../core/scoring/victim-record';
import { versionSchema } from '../../core/version';
import { matrixOf, rowsOf } from '../../numerics/matrix';
import { Checkpoint } from '../checkpoint/checkpoint';
import { encodeSafetensors } from '../checkpoint/safetensors';
import { readFloats } from '../checkpoint/tensor';
import { readJsonFile } from '../files/json-file';
import { writeFiles } from './output-folder';

export const FITTED_MANIFEST = 'detector.json';
const VERSION = 1;
const digest = z.string().regex(/^[0-9a-f]{12}$/);

const manifestSchema = z.object({
  version: versionSchema(VERSION),
  detector: z.string(),
  ...victimRecordSchema.shape,
  /** The other files are named by their digests, so a new fit spoils nothing of the old until its manifest is in place. */
  files: z.object({ data: digest, tables: digest.optional(), tunedLayer: digest.optional() }),
  /** How it was made. It is for people, and nothing reads it. */
  training: z.unknown(),
});

export type FittedManifest = z.output<typeof manifestSchema>;

type Part = keyof FittedManifest['files'];

export async function readFittedManifest(folder: string): Promise<FittedManifest> {
  if (!existsSync(join(folder, FITTED_MANIFEST))) throw new Problem(`it has no ${FITTED_MANIFEST}`);
  return readJsonFile(join(folder, FITTED_MANIFEST), manifestSchema);
}

export async function readFitted(folder: string, { files }: FittedManifest): Promise<DetectorFit> {
  const checked = async (part: Part, expected: string): Promise<TunedLayer> => {
    const file = resolve(folder, nameOf(part, expected));
    if (!existsSync(file) || digestOf(await readFile(file)) !== expected) {
      throw new Problem(`${nameOf(part, expected)} is missing or damaged. Fit it again`);
    }
    return { file, digest: expected };
  };
  return {
    digest: digestOf(JSON.stringify(files)),
    data: await readJsonFile((await checked('data', files.data)).file, z.unknown()),
    tables: files.tables === undefined ? undefined : await readTables((await checked('tables', files.tables)).file),
    tunedLayer: files.tunedLayer === undefined ? undefined : await checked('tunedLayer', files.tunedLayer),
  };
}

export async function writeFitted(
  folder: string,
  facts: Omit<FittedManifest, 'version' | 'files'>,
  { data, tables, tunedLayer }: Learnt,
): Promise<void> {
  const [json, encoded] = [JSON.stringify(data), tables && encodeTables(tables)];
  const files = { data: digestOf(json), tables: encoded && digestOf(encoded), tunedLayer: tunedLayer?.digest };
  writeFiles(folder, {
    [nameOf('data', files.data)]: json,
    ...(encoded && { [nameOf('tables', digestOf(encoded))]: encoded }),
    [FITTED_MANIFEST]: `${JSON.stringify({ version: VERSION, ...facts, files }, null, 2)}\n`,
  });
  unfinishedLayers.clear();
  for (const name of await readdir(folder)) {
    const own = /^(?:data|tables|tunedLayer)-([0-9a-f]{12})\.(?:bin|safetensors)$/.exec(name)?.[1];
    if (own !== undefined && !Object.values(files).includes(own)) await rm(join(folder, name));
  }
}

/** Written while fitting, for the inference process to load. A fit that fails or is interrupted takes them away. */
const unfinishedLayers = new Set<string>();

function removeUnfinishedLayers(): void {
  for (const file of unfinishedLayers) rmSync(file, { force: true });
}

export function writeTunedLayer(folder: string, weights: readonly Weight[]): TunedLayer {
  const content = encodeSafetensors(weights.map((weight) => ({ ...weight, dtype: 'F32' })));
  const name = nameOf('tunedLayer', digestOf(content));
  const file = resolve(folder, name);
  process.off('exit', removeUnfinishedLayers).once('exit', removeUnfinishedLayers);
  if (!existsSync(file)) unfinishedLayers.add(file);
  writeFiles(folder, { [name]: content });
  return { file, digest: digestOf(content) };
}

/** The data is JSON, under an extension that neither a scan nor a formatter touches. */
function nameOf(part: Part, ofContent: string): string {
  return `${part}-${ofContent}.${part === 'data' ? 'bin' : 'safetensors'}`;
}

function digestOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 12);
}

function encodeTables(tables: NonNullable<Learnt['tables']>): Buffer {
  return encodeSafetensors(
    Object.entries(tables).map(([name, table]) => {
      const { rows, columns, values } = matrixOf(table);
      return { name, dtype: 'F32', shape: [rows, columns], values: new Float32Array(values) };
    }),
  );
}

async function readTables(file: string): Promise<Learnt['tables']> {
  const checkpoint = await Checkpoint.open([file]);
  const tableOf = (name: string): Float64Array[] => {
    const shape = checkpoint.shapeOf(name);
    const values = new Float64Array(readFloats(checkpoint.tensor(name, shape)));
    return rowsOf({ rows: itemAt(shape, 0), columns: itemAt(shape, 1), values });
  };
  return Object.fromEntries(checkpoint.names().map((name) => [name, tableOf(name)]));
}
