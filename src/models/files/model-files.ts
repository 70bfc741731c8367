import { z } from 'zod';
import { isFailure, Problem } from '../../core/failure';
import { PYTHON_RECIPES, type PythonLibrary } from '../../core/python/recipes';
import type { TunedLayer } from '../../core/scoring/models';
import { architectureOf } from '../families';
import { CHECKPOINTS, type FileSource, firstPresent, MissingFile, NeedsPython, present } from './file-source';
import { readJsonFile } from './json-file';
import { type ModelConfig, modelConfigSchema } from './model-config';
import { MEAN, type Recipe, selectRecipe, Unsupported } from './sentence-recipe';
import { SAVE_TOKENIZER, selectTokenizer } from './tokenizer-files';

/**
 * What a model is wanted for. An `encoder` is a discriminator, a filler, or what a head stands on, and a `base` is under
 * an adapter. A `meanEmbedder` takes the mean of its states, whatever its files say.
 */
export type Use = 'classifier' | 'encoder' | 'languageModel' | 'embedder' | 'meanEmbedder' | 'base';

/** A model on disk. */
export interface LocatedModel {
  /** `org/name@commit`, or a folder with a fingerprint of its files. */
  readonly name: string;
  /** Of the content of a folder, whose name changes when it is copied. */
  readonly digest?: string;
  readonly folder: string;
  readonly use?: Use;
  /** A commit's files never change, whereas a user's folder may be overwritten by the next training run. */
  readonly isImmutable: boolean;
  /** Whether we chose it, and have measured that int8 costs it nothing. */
  readonly isOurs?: boolean;
  /** The folder of a fitted head, for which the model is the encoder. */
  readonly head?: string;
  /** Whether that folder has a screen too, and whether that is wanted in place of the head. */
  readonly hasScreen?: boolean;
  readonly isScreen?: boolean;
  /** The folder of a stand-in victim, for which the model is the encoder. */
  readonly standIn?: string;
  /** The folder of a LoRA adapter, for which the model is the base. */
  readonly adapter?: string;
  readonly tuned?: TunedLayer;
  /** For an encoder that a head is being fitted on: the layers whose outputs are wanted. */
  readonly layers?: readonly number[];
  /** ISO 639-1 codes, where it is known which languages the model reads. */
  readonly languages?: readonly string[];
}

/** Without the head that stands on it. */
export function encoderOf(model: LocatedModel): LocatedModel {
  return { ...model, head: undefined };
}

export interface ModelFiles {
  readonly config: ModelConfig;
  /** A checkpoint, from which we build the graph, or a graph that someone else exported. */
  readonly kind: 'checkpoint' | 'onnx-export';
  readonly tokenizer: readonly string[];
  /** If it is not the model's own. */
  readonly tokenizerFolder?: string;
  readonly weights: readonly string[];
  /** It matters only to an embedder. */
  readonly recipe: Recipe;
}

const EXPORTS = ['onnx/model.onnx', 'model.onnx'];

/** Picks the files that the model runs from, out of the many that a repository may hold. It fetches only small ones. */
export async function selectFiles(source: FileSource, use?: Use): Promise<ModelFiles> {
  const library = use === 'classifier' ? await otherLibraryOf(source) : undefined;
  if (library) throw new NeedsPython(`it is a ${PYTHON_RECIPES[library].title} model`, library);
  const recipe = await recipeFor(use, source);
  if (!(await source.has('config.json'))) throw new MissingFile('it has no config.json');
  const config = await readJsonFile(await source.fetch('config.json'), modelConfigSchema);
  const weights = await selectWeights(source, config, use);
  const tokenizer = await selectTokenizer(source);
  if (weights.kind === 'onnx-export' && !tokenizer.includes('tokenizer.json')) {
    throw new MissingFile(`an ONNX export needs a tokenizer.json beside it. ${SAVE_TOKENIZER}`);
  }
  return { config, ...weights, tokenizer, recipe };
}

/** A model that is fetched for no use in particular may serve as an embedder later, or else as something other. */
async function recipeFor(use: Use | undefined, source: FileSource): Promise<Recipe> {
  if (use !== undefined) return use === 'embedder' ? selectRecipe(source) : MEAN;
  return selectRecipe(source).catch((error: unknown) => {
    if (error instanceof Unsupported) return MEAN;
    throw error;
  });
}

async function selectWeights(
  source: FileSource,
  config: ModelConfig,
  use: Use | undefined,
): Promise<Pick<ModelFiles, 'kind' | 'weights'>> {
  const obstacle = obstacleToBuilding(config, use);
  const checkpoint = obstacle === undefined ? await firstPresent(source, CHECKPOINTS) : undefined;
  if (checkpoint !== undefined) {
    return {
      kind: 'checkpoint',
      weights: checkpoint.endsWith('.json') ? await shardsOf(source, checkpoint) : [checkpoint],
    };
  }
  if (use === 'base' && obstacle !== undefined) throw new NeedsPython(obstacle);
  const graph = await firstPresent(source, EXPORTS);
  if (graph === undefined) {
    if (obstacle === undefined) {
      throw new MissingFile('it has no weights (model.safetensors, pytorch_model.bin or onnx/model.onnx)');
    }
    const isForEntailment = Object.values(config.id2label ?? {}).some((name) => /^entail/i.test(name));
    throw new NeedsPython(
      `${obstacle}, and it has no ONNX export (${EXPORTS.join(' or ')})`,
      isForEntailment ? 'zero-shot' : 'transformers',
    );
  }
  if (use === 'encoder' || use === 'languageModel' || use === 'base') {
    throw new Problem(
      obstacle ?? 'an ONNX export can only be a classifier. Any other model needs its safetensors or pytorch_model.bin',
    );
  }
  return { kind: 'onnx-export', weights: [graph, ...(await present(source, [`${graph}_data`]))] };
}

/** Why we would not build the model's graph from its checkpoint. */
function obstacleToBuilding(config: ModelConfig, use: Use | undefined): string | undefined {
  const architecture = architectureOf(config);
  if (isFailure(architecture)) return architecture.reason;
  if (use === undefined || (use === 'languageModel') === 'next-token' in architecture.heads) return undefined;
  return use === 'languageModel' ? 'it is not a GPT-2 language model' : 'it is a left-to-right language model';
}

/** By the file that each saves. */
const OTHER_LIBRARIES = { 'model_head.pkl': 'setfit', 'config.cfg': 'spacy' } as const;

async function otherLibraryOf(source: FileSource): Promise<PythonLibrary | undefined> {
  for (const [file, library] of Object.entries(OTHER_LIBRARIES)) if (await source.has(file)) return library;
  return undefined;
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
