/** GPT-2 (Radford et al. 2019), as a language model. It reads from left to right, and normalises before each step. */
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { type ModelConfig, readKeys, size } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import { Attention, laterTokens } from '../graph/attention';
import type { Value } from '../graph/builder';
import type { Layers } from '../graph/layers';

const WORDS = 'transformer.wte.weight';
const layerName = (index: number): string => `transformer.h.${index}`;

export function gpt2(config: ModelConfig): Architecture {
  if (!config.architectures?.includes('GPT2LMHeadModel')) throw new Problem('it is a GPT-2 but not a language model');
  const keys = readKeys(config, {
    vocab_size: size,
    n_embd: size,
    n_head: size,
    n_layer: size,
    n_positions: size,
    n_inner: size.optional(),
    bos_token_id: z.int().optional(),
    layer_norm_epsilon: z.number().positive().default(1e-5),
    activation_function: z.string().default('gelu_new'),
    scale_attn_by_inverse_layer_idx: z.boolean().default(false),
    tie_word_embeddings: z.boolean().default(true),
  });
  if (keys.activation_function !== 'gelu_new' || keys.scale_attn_by_inverse_layer_idx || !keys.tie_word_embeddings) {
    throw new Problem('it is a variant of GPT-2 that is not supported');
  }
  const { vocab_size: vocabulary, n_embd: hidden, n_positions: positions, n_inner: inner = 4 * hidden } = keys;
  const words = (layers: Layers): Value => layers.weight(WORDS, vocabulary, hidden);

  return {
    vocabulary,
    hidden,
    depth: keys.n_layer,
    attentionHeads: keys.n_head,
    positions,
    firstPosition: 0,
    tokenTypes: 0,
    epsilon: keys.layer_norm_epsilon,
    startToken: keys.bos_token_id ?? vocabulary - 1,
    names: { words: WORDS, layer: layerName, query: 'attn.c_attn.weight' },
    heads: { 'next-token': { tensor: WORDS, logits: (layers, states) => layers.product(states, words(layers)) } },
    forward(layers, stack) {
      const { graph, inputs } = layers;
      const attention = new Attention(layers, { isHidden: laterTokens(layers) });
      const places = layers.weight('transformer.wpe.weight', positions, hidden);
      const embedded = layers.add(layers.rows(words(layers), inputs.ids), layers.rows(places, inputs.positions));
      const top = stack(embedded, (states, { index, kept }) => {
        const name = layerName(index);
        // Its matrices are stored with a row for each input.
        const linear = (x: Value, part: string, from: number, to: number): Value =>
          graph.node('Gemm', [
            x,
            layers.weight(`${name}.${part}.weight`, from, to),
            layers.weight(`${name}.${part}.bias`, to),
          ]);

        const joined = linear(layers.normalized(states, [`${name}.ln_1`, hidden]), 'attn.c_attn', hidden, 3 * hidden);
        const third = (place: number): Value => layers.columns(joined, place * hidden, hidden);
        const context = attention.of(third(0), third(1), third(2));
        const attended = layers.add(states, linear(context, 'attn.c_proj', hidden, hidden));

        const expanded = linear(layers.normalized(attended, [`${name}.ln_2`, hidden]), 'mlp.c_fc', hidden, inner);
        return kept(
          layers.add(attended, linear(layers.activation(expanded, 'gelu_tanh'), 'mlp.c_proj', inner, hidden)),
        );
      });
      return layers.normalized(top, ['transformer.ln_f', hidden]);
    },
  };
}
