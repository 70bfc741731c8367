/** ELECTRA (Clark et al. 2020): BERT, with embeddings of their own width and a head that spots replaced tokens. */
import { type ModelConfig, readKeys, size } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import { bertEncoder, bertSettings, classificationHead, maskedLmHead } from './bert';

export function electra(config: ModelConfig): Architecture {
  const { embedding_size } = readKeys(config, { embedding_size: size });
  const settings = { ...bertSettings(config, 'electra'), embedding: embedding_size };
  const { hidden, activation } = settings;
  return bertEncoder(settings, {
    'replaced-token': {
      tensor: 'discriminator_predictions.dense_prediction.weight',
      logits(layers, states) {
        const dense = layers.activated(states, ['discriminator_predictions.dense', hidden, hidden], activation);
        return layers.linear(dense, ['discriminator_predictions.dense_prediction', 1, hidden]);
      },
    },
    classification: classificationHead(settings, 'classifier.dense', 'gelu', 'classifier.out_proj'),
    'masked-lm': maskedLmHead(settings, 'gelu', {
      dense: 'generator_predictions.dense',
      norm: 'generator_predictions.LayerNorm',
      decoder: 'generator_lm_head',
    }),
  });
}
