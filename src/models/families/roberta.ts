/** RoBERTa (Liu et al. 2019) and XLM-R (Conneau et al. 2020): BERT, with positions counted from one past the padding id. */
import { z } from 'zod';
import { type ModelConfig, readKeys } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import { bertEncoder, bertSettings, classificationHead, maskedLmHead } from './bert';

export function roberta(config: ModelConfig): Architecture {
  const { pad_token_id } = readKeys(config, { pad_token_id: z.int().default(1) });
  const settings = { ...bertSettings(config, 'roberta'), firstPosition: pad_token_id + 1 };
  return bertEncoder(settings, {
    classification: classificationHead(settings, 'classifier.dense', 'tanh', 'classifier.out_proj'),
    'masked-lm': maskedLmHead(settings, 'gelu', {
      dense: 'lm_head.dense',
      norm: 'lm_head.layer_norm',
      decoder: 'lm_head.decoder',
      bias: 'lm_head.bias',
    }),
  });
}
