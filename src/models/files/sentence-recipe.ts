/** How a model of sentence-transformers makes one vector of its tokens' states, as its own files say. */
import { posix } from 'node:path';
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { type FileSource, firstPresent, MissingFile } from './file-source';
import { readJsonFile } from './json-file';

export const MODULES_FILE = 'modules.json';

/** By the keys that older versions save, in the order in which the results are joined. */
const POOLINGS = {
  pooling_mode_cls_token: 'cls',
  pooling_mode_max_tokens: 'max',
  pooling_mode_mean_tokens: 'mean',
  pooling_mode_mean_sqrt_len_tokens: 'mean_sqrt_len_tokens',
  pooling_mode_weightedmean_tokens: 'weightedmean',
  pooling_mode_lasttoken: 'lasttoken',
} as const;
const ACTIVATIONS = ['Identity', 'Tanh', 'ReLU', 'Sigmoid'] as const;

export type Pooling = (typeof POOLINGS)[keyof typeof POOLINGS];

export interface Dense {
  /** The name of their file. */
  readonly weights: string;
  readonly activation: (typeof ACTIVATIONS)[number];
}

export interface Recipe {
  readonly mostTokens?: number;
  readonly isLowerCase?: boolean;
  /** It stands before each text. */
  readonly prompt?: string;
  readonly poolsPrompt?: boolean;
  readonly poolings: readonly Pooling[];
  /** What follows the pooling, in order. */
  readonly steps: readonly (Dense | 'normalise')[];
  /** Only so many numbers of the vector are kept. */
  readonly dimensions?: number;
  /** The JSON files that say all this. */
  readonly settings: readonly string[];
}

export class Unsupported extends Problem {
  constructor(what: string) {
    super(`it has ${what}, which is not supported. A transformer, a pooling and plain dense layers are`);
  }
}

/** For a model that has no such files. The library too takes the mean then. */
export const MEAN: Recipe = { poolings: ['mean'], steps: [], settings: [] };

const modulesSchema = z.array(z.object({ type: z.string(), path: z.string().regex(/^(\w[\w-]*)?$/, 'not a folder') }));
const readingSchema = z.object({
  max_seq_length: z.int().positive().nullish(),
  do_lower_case: z.boolean().default(false),
});
const modelSchema = z.object({
  prompts: z.record(z.string(), z.string().nullable()).default({}),
  default_prompt_name: z.string().nullish(),
  truncate_dim: z.int().positive().nullish(),
});
const poolingSchema = z.looseObject({
  pooling_mode: z.union([z.enum(POOLINGS), z.array(z.enum(POOLINGS)).min(1)]).optional(),
  include_prompt: z.boolean().default(true),
});
const denseSchema = z.object({
  activation_function: z.string().default('Tanh'),
  use_residual: z.boolean().default(false),
});

/** It fetches only small files. */
export async function selectRecipe(source: FileSource): Promise<Recipe> {
  if (!(await source.has(MODULES_FILE))) return MEAN;
  const settings: string[] = [];
  const read = async <T>(name: string, schema: z.ZodType<T>, isOptional = false): Promise<T> => {
    if (await source.has(name)) {
      return readJsonFile(await source.fetch(name), schema).finally(() => settings.push(name));
    }
    if (isOptional) return schema.parse({});
    throw new MissingFile(`it lacks ${name}, which ${MODULES_FILE} calls for`);
  };
  const modules = (await read(MODULES_FILE, modulesSchema)).map(({ type, path }) => ({
    kind: type.startsWith('sentence_transformers.') ? lastPartOf(type) : type,
    fileOf: (name: string) => posix.join(path, name),
  }));
  const [, pooler, ...later] = modules;
  const odd = modules.find(({ kind }, index) => !(ORDER[index] ?? LATER).includes(kind));
  if (odd || !pooler) throw new Unsupported(odd ? `the module ${odd.kind}` : 'no pooling');

  const reading = await read('sentence_bert_config.json', readingSchema, true);
  const model = await read('config_sentence_transformers.json', modelSchema, true);
  const pooling = await read(pooler.fileOf('config.json'), poolingSchema);
  const marked = Object.entries(POOLINGS).flatMap(([key, name]) => (pooling[key] === true ? name : []));
  const steps: Recipe['steps'][number][] = [];
  for (const { kind, fileOf } of later) {
    if (kind === 'Normalize') steps.push('normalise');
    if (kind === 'Dense') steps.push(await denseOf(await read(fileOf('config.json'), denseSchema), fileOf, source));
  }
  return {
    mostTokens: reading.max_seq_length ?? undefined,
    isLowerCase: reading.do_lower_case,
    prompt: model.prompts[model.default_prompt_name ?? ''] ?? undefined,
    poolsPrompt: pooling.include_prompt,
    poolings: [pooling.pooling_mode ?? (marked.length > 0 ? marked : MEAN.poolings)].flat(),
    steps,
    dimensions: model.truncate_dim ?? undefined,
    settings,
  };
}

const ORDER = [['Transformer'], ['Pooling']];
const LATER = ['Dense', 'Normalize', 'Dropout'];

async function denseOf(
  config: z.output<typeof denseSchema>,
  fileOf: (name: string) => string,
  source: FileSource,
): Promise<Dense> {
  const named = lastPartOf(config.activation_function);
  const activation = ACTIVATIONS.find((name) => name === named);
  if (!activation) throw new Unsupported(`a dense layer with ${named}`);
  if (config.use_residual) throw new Unsupported('a dense layer with a residual');
  const weights = await firstPresent(source, ['model.safetensors', 'pytorch_model.bin'].map(fileOf));
  if (weights === undefined) throw new MissingFile(`it lacks ${fileOf('model.safetensors')}`);
  return { weights, activation };
}

export function weightsOf({ steps }: Recipe): string[] {
  return steps.flatMap((step) => (step === 'normalise' ? [] : step.weights));
}

function lastPartOf(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}
