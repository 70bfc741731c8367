import { type Attempt, isFailure, Problem } from '../../core/failure';
import type { ModelConfig } from '../model-config';
import { type Activation, FAMILIES, type Family } from './families';

/** What config.json says about an encoder, in one vocabulary for all families. */
export interface Architecture {
  readonly family: Family;
  readonly vocabulary: number;
  readonly embedding: number;
  readonly hidden: number;
  readonly inner: number;
  readonly layers: number;
  readonly heads: number;
  readonly positions: number;
  readonly firstPosition: number;
  readonly tokenTypes: number;
  readonly activation: Activation;
  readonly epsilon: number;
  readonly tiesEmbeddings: boolean;
}

const ACTIVATIONS: ReadonlyMap<string, Activation> = new Map([
  ['gelu', 'gelu'],
  ['gelu_new', 'gelu_tanh'],
  ['gelu_pytorch_tanh', 'gelu_tanh'],
  ['relu', 'relu'],
]);

/** Fails, with the reason, for a model whose graph we do not build. */
export function designOf(config: ModelConfig): Attempt<{ family: Family; activation: Activation }> {
  const family = FAMILIES.get(config.model_type);
  if (!family) {
    return { reason: `its architecture, "${config.model_type}", is none of ${[...FAMILIES.keys()].join(', ')}` };
  }
  const activationName = config.hidden_act ?? config.activation ?? 'gelu';
  const activation = ACTIVATIONS.get(activationName);
  if (!activation) return { reason: `its activation, "${activationName}", is not supported` };
  const positions = config.position_embedding_type ?? 'absolute';
  if (positions !== 'absolute') return { reason: `its "${positions}" position embeddings are not supported` };
  if (config.is_decoder) return { reason: 'it is set up as a decoder' };
  return { family, activation };
}

export function architectureOf(config: ModelConfig): Architecture {
  const design = designOf(config);
  if (isFailure(design)) throw new Problem(design.reason);
  const hidden = required(config.hidden_size ?? config.dim, 'hidden size');
  const heads = required(config.num_attention_heads ?? config.n_heads, 'number of attention heads');
  if (hidden % heads !== 0) throw new Problem(`config.json splits a hidden size of ${hidden} among ${heads} heads`);
  return {
    ...design,
    vocabulary: required(config.vocab_size, 'vocabulary size'),
    embedding: config.model_type === 'electra' ? required(config.embedding_size, 'embedding size') : hidden,
    hidden,
    inner: required(config.intermediate_size ?? config.hidden_dim, 'intermediate size'),
    layers: required(config.num_hidden_layers ?? config.n_layers, 'number of layers'),
    heads,
    positions: config.max_position_embeddings ?? 512,
    firstPosition: design.family.positionsFollowPadding ? (config.pad_token_id ?? 1) + 1 : 0,
    tokenTypes: config.type_vocab_size ?? 2,
    epsilon: config.layer_norm_eps ?? 1e-12,
    tiesEmbeddings: config.tie_word_embeddings ?? true,
  };
}

function required(value: number | null | undefined, meaning: string): number {
  if (!value) throw new Problem(`config.json does not give the ${meaning}`);
  return value;
}
