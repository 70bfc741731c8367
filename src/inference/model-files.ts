import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isFailure, Problem } from '../core/failure';
import type { TunedLayer } from '../core/models';
import { designOf } from './graph/architecture';
import { isGpt2 } from './graph/gpt2';
import { readJsonFile } from './json-file';
import { type ModelConfig, modelConfigSchema } from './model-config';

/** A model on disk. */
export interface LocatedModel {
  /** `org/name@commit`, or a folder with a fingerprint of its files. */
  readonly name: string;
  readonly folder: string;
  /** A commit's files never change, whereas a user's folder may be overwritten by the next training run. */
  readonly isImmutable: boolean;
  /** The folder of a fitted head, for which the model is the encoder. */
  readonly head?: string;
  /** The folder of a stand-in victim, for which the model is the encoder. */
  readonly standIn?: string;
  readonly tuned?: TunedLayer;
  /** For an encoder that a head is being fitted on: the layers whose outputs are wanted. */
  readonly layers?: readonly number[];
  /** ISO 639-1 codes, where it is known which languages the model reads. */
  readonly languages?: readonly string[];
}

/** A model's files, in a folder or on a hub. */
export interface FileSource {
  has(name: string): Promise<boolean>;
  /** The file's path on disk, once it is there. */
  fetch(name: string): Promise<string>;
}

export interface ModelFiles {
  readonly config: ModelConfig;
  /** A checkpoint, from which we build the graph, or a graph that someone else exported. */
  readonly kind: 'checkpoint' | 'onnx-export';
  readonly tokenizer: readonly string[];
  readonly weights: readonly string[];
}

export class MissingFile extends Problem {}

export function folderSource(folder: string): FileSource {
  return {
    has: (name) => Promise.resolve(existsSync(join(folder, name))),
    fetch: (name) => Promise.resolve(join(folder, name)),
  };
}

const VOCABULARIES = [['tokenizer.json'], ['vocab.txt'], ['vocab.json', 'merges.txt']];
const TOKENIZER_EXTRAS = ['tokenizer_config.json', 'special_tokens_map.json', 'added_tokens.json'];
const CHECKPOINTS = [
  'model.safetensors',
  'model.safetensors.index.json',
  'pytorch_model.bin',
  'pytorch_model.bin.index.json',
];
const EXPORTS = ['onnx/model.onnx', 'model.onnx'];

/** Picks the files that the model runs from, out of the many that a repository may hold. */
export async function selectFiles(source: FileSource): Promise<ModelFiles> {
  if (!(await source.has('config.json'))) throw new MissingFile('it has no config.json');
  const config = await readJsonFile(await source.fetch('config.json'), modelConfigSchema);
  const weights = await selectWeights(source, config);
  return {
    config,
    ...weights,
    tokenizer: [...(await present(source, TOKENIZER_EXTRAS)), ...(await selectVocabulary(source))],
  };
}

async function selectWeights(source: FileSource, config: ModelConfig): Promise<Pick<ModelFiles, 'kind' | 'weights'>> {
  const design = designOf(config);
  const checkpoint = isFailure(design) && !isGpt2(config) ? undefined : await firstPresent(source, CHECKPOINTS);
  if (checkpoint !== undefined) {
    return {
      kind: 'checkpoint',
      weights: checkpoint.endsWith('.json') ? await shardsOf(source, checkpoint) : [checkpoint],
    };
  }
  const graph = await firstPresent(source, EXPORTS);
  if (graph !== undefined) {
    return { kind: 'onnx-export', weights: [graph, ...(await present(source, [`${graph}_data`]))] };
  }
  if (isFailure(design)) throw new Problem(`${design.reason}, and it has no ONNX export (${EXPORTS.join(' or ')})`);
  throw new MissingFile('it has no weights (model.safetensors, pytorch_model.bin or onnx/model.onnx)');
}

const shardIndexSchema = z.object({
  weight_map: z.record(z.string(), z.string().regex(/^\w[\w.-]*$/, 'not a plain file name')),
});

async function shardsOf(source: FileSource, index: string): Promise<string[]> {
  const { weight_map } = await readJsonFile(await source.fetch(index), shardIndexSchema);
  const shards = [...new Set(Object.values(weight_map))];
  for (const shard of shards) {
    if (!(await source.has(shard))) throw new MissingFile(`it lacks ${shard}, which ${index} lists`);
  }
  return shards;
}

async function selectVocabulary(source: FileSource): Promise<string[]> {
  for (const names of VOCABULARIES) {
    if ((await present(source, names)).length === names.length) return names;
  }
  throw new MissingFile(
    'it has no tokenizer.json, vocab.txt, or vocab.json with merges.txt. Save its tokenizer as tokenizer.json',
  );
}

async function present(source: FileSource, names: readonly string[]): Promise<string[]> {
  const found = await Promise.all(names.map((name) => source.has(name)));
  return names.filter((_, index) => found[index]);
}

async function firstPresent(source: FileSource, names: readonly string[]): Promise<string | undefined> {
  for (const name of names) if (await source.has(name)) return name;
  return undefined;
}
