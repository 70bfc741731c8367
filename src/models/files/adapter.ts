/** A LoRA adapter as PEFT saves it: low-rank changes to another model, and usually a classification head. */

import { join } from 'node:path';
import { z } from 'zod';
import { declared, Problem } from '../../core/failure';
import { Checkpoint } from '../checkpoint/checkpoint';
import {
  CHECKPOINTS,
  type FileSource,
  firstPresent,
  folderSource,
  MissingFile,
  NeedsPython,
  present,
} from './file-source';
import { readJsonFile } from './json-file';
import { modelConfigSchema } from './model-config';
import type { ModelFiles } from './model-files';
import { tokenizerIn } from './tokenizer-files';

export const ADAPTER_CONFIG = 'adapter_config.json';
const WEIGHTS = ['adapter_model.safetensors', 'adapter_model.bin'];

const configSchema = z.looseObject({
  peft_type: z.string(),
  base_model_name_or_path: z.string().nullish(),
  revision: z.string().nullish(),
  lora_alpha: z.number().default(8),
  alpha_pattern: z.record(z.string(), z.number()).nullish(),
  use_rslora: z.boolean().nullish(),
  init_lora_weights: z.unknown().optional(),
});

type AdapterConfig = z.output<typeof configSchema>;

export interface AdapterFiles {
  readonly config: AdapterConfig;
  /** A hub id or a path. */
  readonly base: string;
  /** Its configuration, and config.json if that was saved for the names of the classes. */
  readonly settings: readonly string[];
  /** Empty if the base's is to be used. */
  readonly tokenizer: readonly string[];
  readonly weights: readonly [string];
}

/** Each of these, when it is set, changes the arithmetic or the base's own weights. */
const VARIANTS =
  /^(use_(?!rslora$)\w+|(?!eva_|megatron_|runtime_)\w+_config|fan_in_fan_out|lora_bias|layer_replication|target_parameters|trainable_token_indices|alora_invocation_tokens)$/;
const PLAIN_STARTS: readonly unknown[] = [undefined, null, true, false, 'gaussian', 'orthogonal', 'eva'];

/** Undefined if the source holds no adapter, or a whole model beside it. It fetches only the configuration. */
export async function selectAdapter(source: FileSource): Promise<AdapterFiles | undefined> {
  if (!(await source.has(ADAPTER_CONFIG)) || (await firstPresent(source, CHECKPOINTS))) return undefined;
  const config = await readJsonFile(await source.fetch(ADAPTER_CONFIG), configSchema);
  const variant = variantOf(config);
  if (variant !== undefined) {
    throw new NeedsPython(`it is a PEFT adapter with ${variant}, and only plain LoRA is reproduced`, 'peft');
  }
  const { base_model_name_or_path: base, revision } = config;
  if (!base) throw new Problem(`its ${ADAPTER_CONFIG} names no base model in "base_model_name_or_path"`);
  const weights = await firstPresent(source, WEIGHTS);
  if (weights === undefined) {
    throw new MissingFile(`it is a LoRA adapter without its weights (${WEIGHTS.join(' or ')})`);
  }
  return {
    config,
    base: revision ? `${base}@${revision}` : base,
    settings: await present(source, [ADAPTER_CONFIG, 'config.json']),
    tokenizer: (await tokenizerIn(source)) ?? [],
    weights: [weights],
  };
}

function variantOf(config: AdapterConfig): string | undefined {
  if (config.peft_type !== 'LORA') return `the method ${config.peft_type}`;
  if (!PLAIN_STARTS.includes(config.init_lora_weights)) {
    return `"init_lora_weights": ${JSON.stringify(config.init_lora_weights)}`;
  }
  const isSet = (value: unknown): boolean => !['null', 'false', '{}', '[]'].includes(JSON.stringify(value));
  const [key] = Object.entries(config).find(([name, value]) => VARIANTS.test(name) && isSet(value)) ?? [];
  return key && `"${key}"`;
}

/** The base's tensors, with the adapter's saved layers in their places and its changes merged in. */
export async function adapted(base: Checkpoint, folder: string): Promise<Checkpoint> {
  const { config, weights } = declared(await selectAdapter(folderSource(folder)));
  const own = (await Checkpoint.open([join(folder, ...weights)])).renamed((name) =>
    name.replace(/^base_model\.model\./, '').replace(/\.(base_layer|modules_to_save(\.default)?)(?=\.)/, ''),
  );
  const strange = own.names().find((name) => /\.lora_(?![AB]\.weight$)/.test(name));
  if (strange !== undefined) {
    throw new Problem(`its adapter has the tensor ${strange}, and only LoRA on linear layers is reproduced`);
  }
  return base.with(own).adaptedBy(own, (layer, rank) => {
    const [, alpha = config.lora_alpha] =
      Object.entries(config.alpha_pattern ?? {}).find(([key]) => new RegExp(`^(.*\\.)?(${key})$`).test(layer)) ?? [];
    return alpha / (config.use_rslora ? Math.sqrt(rank) : rank);
  });
}

/** The base's files, but for what the adapter's folder has of its own. */
export async function filesWithAdapter(base: ModelFiles, folder: string): Promise<ModelFiles> {
  const { settings, tokenizer } = declared(await selectAdapter(folderSource(folder)));
  const config = settings.includes('config.json')
    ? await readJsonFile(join(folder, 'config.json'), modelConfigSchema)
    : base.config;
  return { ...base, config, ...(tokenizer.length > 0 && { tokenizer, tokenizerFolder: folder }) };
}
