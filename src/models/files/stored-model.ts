import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { declared, Problem, succeeded } from '../../core/failure';
import { Checkpoint } from '../checkpoint/checkpoint';
import { readFloats } from '../checkpoint/tensor';
import { architectureOf } from '../families';
import type { Architecture, HeadName } from '../graph/architecture';
import { type PublishedTask, publishedTask, type Task } from '../graph/tasks';
import { adapted } from './adapter';
import type { LocatedModel, ModelFiles } from './model-files';

/** What can be told of a checkpoint without running it. */
export interface StoredModel {
  readonly architecture: Architecture;
  readonly checkpoint: Checkpoint;
}

export async function openModel(
  { folder, adapter, tuned }: Pick<LocatedModel, 'folder' | 'adapter' | 'tuned'>,
  files: ModelFiles,
): Promise<StoredModel> {
  const saved = await openCheckpoint(folder, files);
  const architecture = succeeded(architectureOf(files.config));
  const base = saved.prefixedAs(architecture.names.words);
  const checkpoint = adapter === undefined ? base : await adapted(base, adapter);
  return { architecture, checkpoint: tuned ? checkpoint.with(await Checkpoint.open([tuned.file])) : checkpoint };
}

async function openCheckpoint(folder: string, { kind, weights }: ModelFiles): Promise<Checkpoint> {
  if (kind !== 'checkpoint') {
    throw new Problem(
      'an ONNX export can only be a classifier. Any other model needs its safetensors or pytorch_model.bin',
    );
  }
  try {
    return await Checkpoint.open(weights.map((name) => join(folder, name)));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(`${error.message}. Get a fresh copy ("rtd-guard models pull ID" repairs a hub model)`);
  }
}

/** The first of the wanted tasks for which the checkpoint has a head. */
export function chooseTask(model: StoredModel, ...wanted: PublishedTask[]): Task {
  const headFor = (task: PublishedTask): HeadName => (task === 'suggestions' ? 'masked-lm' : task);
  const heads = headsOf(model);
  const task = wanted.find((candidate) => heads.includes(headFor(candidate)));
  if (task) return publishedTask(task, declared(model.architecture.heads[headFor(task)]));
  const others = heads.length > 0 ? `, only a ${heads.join(' and a ')} head` : '';
  throw new Problem(`it has no ${wanted.map(headFor).join(' or ')} head${others}`);
}

export function isMaskedLm(model: StoredModel): boolean {
  return headsOf(model).includes('masked-lm');
}

function headsOf({ checkpoint, architecture: { heads } }: StoredModel): HeadName[] {
  return Object.entries(heads).flatMap(([name, { tensor }]) => (checkpoint.has(tensor) ? [name as HeadName] : []));
}

/** Of weights that any training changes, and no copy or conversion of the file does. A head fits one encoder only. */
export function fingerprintOf({ checkpoint, architecture }: StoredModel, depth: number): string {
  const { layer, query } = architecture.names;
  const name = `${layer(Math.min(depth, architecture.depth) - 1)}.${query}`;
  const weights = checkpoint.tensor(name, checkpoint.shapeOf(name));
  return createHash('sha256').update(readFloats(weights)).digest('hex').slice(0, 16);
}
