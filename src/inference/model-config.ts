import { z } from 'zod';

const size = z.int().min(0).nullish();

/** The keys of config.json that we read. DistilBERT and GPT-2 have their own names for several of them. */
export const modelConfigSchema = z.object({
  model_type: z.string(),
  architectures: z.array(z.string()).nullish(),
  id2label: z.record(z.string(), z.coerce.string()).nullish(),
  problem_type: z.string().nullish(),
  is_decoder: z.boolean().nullish(),
  vocab_size: size,
  type_vocab_size: size,
  pad_token_id: z.int().nullish(),
  max_position_embeddings: z.int().nullish(),
  n_positions: size,
  position_embedding_type: z.string().nullish(),
  embedding_size: size,
  hidden_size: size,
  dim: size,
  intermediate_size: size,
  hidden_dim: size,
  num_hidden_layers: size,
  n_layers: size,
  num_attention_heads: size,
  n_heads: size,
  hidden_act: z.string().nullish(),
  activation: z.string().nullish(),
  layer_norm_eps: z.number().positive().nullish(),
  n_embd: size,
  n_inner: size,
  n_layer: size,
  n_head: size,
  bos_token_id: z.int().nullish(),
  activation_function: z.string().nullish(),
  layer_norm_epsilon: z.number().positive().nullish(),
  scale_attn_by_inverse_layer_idx: z.boolean().nullish(),
  tie_word_embeddings: z.boolean().nullish(),
});

export type ModelConfig = z.output<typeof modelConfigSchema>;
