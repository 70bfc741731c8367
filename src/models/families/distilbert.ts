/** DistilBERT (Sanh et al. 2019): BERT under other names, and without token types. */
import { z } from 'zod';
import { type ModelConfig, readKeys, size } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import { bertEncoder, bertSettings, classificationHead, maskedLmHead } from './bert';

const LAYER_NAMES = {
  stack: 'transformer.layer',
  query: 'attention.q_lin',
  key: 'attention.k_lin',
  value: 'attention.v_lin',
  attentionOutput: 'attention.out_lin',
  attentionNorm: 'sa_layer_norm',
  inner: 'ffn.lin1',
  output: 'ffn.lin2',
  outputNorm: 'output_layer_norm',
};

export function distilbert(config: ModelConfig): Architecture {
  const { hidden_dim, activation } = readKeys(config, { hidden_dim: size, activation: z.string().default('gelu') });
  // As in transformers, these three may go by either name.
  const aliases = { hidden_size: config.dim, num_hidden_layers: config.n_layers, num_attention_heads: config.n_heads };
  const asBert = { ...aliases, ...config, intermediate_size: hidden_dim, hidden_act: activation };
  const settings = { ...bertSettings(asBert, 'distilbert'), tokenTypes: 0 };
  const heads = {
    classification: classificationHead(settings, 'pre_classifier', 'relu', 'classifier'),
    'masked-lm': maskedLmHead(settings, settings.activation, {
      dense: 'vocab_transform',
      norm: 'vocab_layer_norm',
      decoder: 'vocab_projector',
    }),
  };
  return bertEncoder(settings, heads, LAYER_NAMES);
}
