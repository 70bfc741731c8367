/** ModernBERT (Warner et al. 2024). It turns queries and keys by their positions, and most layers see only nearby tokens. */

import { z } from 'zod';
import { Problem } from '../../core/failure';
import { flag, type ModelConfig, readKeys, size } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import { Attention, distances, padding } from '../graph/attention';
import type { Value } from '../graph/builder';
import { activationNamed, Layers } from '../graph/layers';

const WORDS = 'model.embeddings.tok_embeddings.weight';
const layerName = (index: number): string => `model.layers.${index}`;

/** Attention's memory grows with the square of the length, to gigabytes at 8,192. A longer text is read in windows. */
const MOST_TOKENS = 2048;

const rotary = z.object({ rope_theta: z.number().positive().optional(), rope_type: z.string().optional() }).optional();

export function modernbert(config: ModelConfig): Architecture {
  const keys = readKeys(config, {
    vocab_size: size,
    hidden_size: size,
    intermediate_size: size,
    num_hidden_layers: size,
    num_attention_heads: size,
    max_position_embeddings: size.default(8192),
    hidden_activation: z.string().default('gelu'),
    classifier_activation: z.string().default('gelu'),
    classifier_pooling: z.enum(['cls', 'mean']).default('cls'),
    norm_eps: z.number().positive().default(1e-5),
    ...{ norm_bias: flag, attention_bias: flag, mlp_bias: flag, classifier_bias: flag },
    decoder_bias: z.boolean().default(true),
    tie_word_embeddings: z.boolean().default(true),
    local_attention: size.default(128),
    // Transformers 4 wrote the first three, and 5 writes the last two.
    global_attn_every_n_layers: size.default(3),
    global_rope_theta: z.number().positive().default(160_000),
    local_rope_theta: z.number().positive().default(10_000),
    layer_types: z.array(z.enum(['full_attention', 'sliding_attention'])).optional(),
    rope_parameters: z.object({ full_attention: rotary, sliding_attention: rotary }).default({}),
  });
  const { full_attention: full, sliding_attention: sliding } = keys.rope_parameters;
  if (config.rope_scaling || [full, sliding].some((kind) => (kind?.rope_type ?? 'default') !== 'default')) {
    throw new Problem('its scaled rotary positions are not supported');
  }
  const { vocab_size: vocabulary, hidden_size: hidden, intermediate_size: inner } = keys;
  const [activation, headActivation] = [
    activationNamed(keys.hidden_activation),
    activationNamed(keys.classifier_activation),
  ];
  const isLocal = (index: number): boolean =>
    keys.layer_types ? keys.layer_types[index] === 'sliding_attention' : index % keys.global_attn_every_n_layers > 0;
  const normalized = (layers: Layers, x: Value, name: string): Value =>
    layers.normalized(x, [name, hidden, keys.norm_bias]);
  const transformed = (layers: Layers, states: Value): Value =>
    normalized(
      layers,
      layers.activated(states, ['head.dense', hidden, hidden, keys.classifier_bias], headActivation),
      'head.norm',
    );

  return {
    vocabulary,
    hidden,
    depth: keys.num_hidden_layers,
    attentionHeads: keys.num_attention_heads,
    positions: Math.min(keys.max_position_embeddings, MOST_TOKENS),
    firstPosition: 0,
    tokenTypes: 0,
    epsilon: keys.norm_eps,
    names: { words: WORDS, layer: layerName, query: 'attn.Wqkv.weight' },
    heads: {
      classification: {
        tensor: 'classifier.weight',
        pool: keys.classifier_pooling === 'mean' ? meanOfEachText : undefined,
        logits: (layers, states) =>
          layers.linear(transformed(layers, states), ['classifier', layers.outputsOf('classifier'), hidden]),
      },
      'masked-lm': {
        tensor: keys.decoder_bias ? 'decoder.bias' : 'decoder.weight',
        logits: (layers, states) =>
          layers.product(
            transformed(layers, states),
            layers.weight(keys.tie_word_embeddings ? WORDS : 'decoder.weight', vocabulary, hidden),
            ...(keys.decoder_bias ? [layers.weight('decoder.bias', vocabulary)] : []),
          ),
      },
    },
    forward(layers, stack) {
      const { graph } = layers;
      const isFar = graph.node('Greater', [
        graph.node('Abs', [distances(layers)]),
        graph.integers(keys.local_attention >> 1),
      ]);
      const nearby = {
        attention: new Attention(layers, {
          isHidden: graph.node('Max', [padding(layers), graph.cast(isFar, 'FLOAT')]),
        }),
        turned: rotation(layers, sliding?.rope_theta ?? keys.local_rope_theta),
      };
      const everywhere = {
        attention: new Attention(layers),
        turned: rotation(layers, full?.rope_theta ?? keys.global_rope_theta),
      };
      const embedded = layers.rows(layers.weight(WORDS, vocabulary, hidden), layers.inputs.ids);
      const top = stack(normalized(layers, embedded, 'model.embeddings.norm'), (states, { index, kept }) => {
        const [name, { attention, turned }] = [layerName(index), isLocal(index) ? nearby : everywhere];
        const input = index === 0 ? states : normalized(layers, states, `${name}.attn_norm`);
        const joined = layers.linear(input, [`${name}.attn.Wqkv`, 3 * hidden, hidden, keys.attention_bias]);
        const third = (place: number): Value => layers.columns(joined, place * hidden, hidden);
        const context = attention.of(turned(third(0)), turned(third(1)), third(2), kept);
        const attended = layers.add(
          kept(states),
          layers.linear(context, [`${name}.attn.Wo`, hidden, hidden, keys.attention_bias]),
        );

        const both = layers.linear(normalized(layers, attended, `${name}.mlp_norm`), [
          `${name}.mlp.Wi`,
          2 * inner,
          hidden,
          keys.mlp_bias,
        ]);
        const gated = graph.times(
          layers.activation(layers.columns(both, 0, inner), activation),
          layers.columns(both, inner, inner),
        );
        return layers.add(attended, layers.linear(gated, [`${name}.mlp.Wo`, hidden, inner, keys.mlp_bias]));
      });
      return normalized(layers, top, 'model.final_norm');
    },
  };
}

/** Rotary positions (Su et al. 2021). Each number in the first half of a head turns with its twin in the second. */
function rotation(layers: Layers, theta: number): (rows: Value) => Value {
  const { graph, inputs, dimensions } = layers;
  const half = dimensions.hidden / dimensions.attentionHeads / 2;
  // A GPU's own sines are too rough.
  const lookedUp = (name: string, valueAt: (angle: number, side: number) => number): Value => {
    const table = Float32Array.from({ length: dimensions.positions * 2 * half }, (_, cell) => {
      const [position, side] = [Math.floor(cell / half / 2), Math.floor(cell / half) % 2];
      return valueAt(Math.fround(position * Math.fround(theta ** (-(cell % half) / half))), side);
    });
    const stored = graph.inlineWeight(`${name} ${theta}`, [dimensions.positions, 1, 2, half], table);
    return layers.rows(layers.narrowed(stored), inputs.positions);
  };
  const cosines = lookedUp('cosines', (angle) => Math.cos(angle));
  const sines = lookedUp('sines', (angle, side) => (2 * side - 1) * Math.sin(angle));
  return (rows) => {
    const halves = graph.node('Reshape', [rows, graph.integers(-1, dimensions.attentionHeads, 2, half)]);
    const twins = graph.node('Gather', [halves, graph.integers(1, 0)], { axis: 2 });
    const turned = layers.add(graph.times(halves, cosines), graph.times(twins, sines));
    return graph.node('Reshape', [turned, graph.integers(-1, dimensions.hidden)]);
  };
}

function meanOfEachText(layers: Layers, states: Value): Value {
  const { graph, inputs, dimensions } = layers;
  const present = graph.node('Unsqueeze', [graph.cast(inputs.mask, 'FLOAT'), graph.integers(1)]);
  const shares = layers.narrowed(graph.node('Div', [present, graph.node('ReduceSum', [present, graph.integers(-1)])]));
  const means = graph.node('MatMul', [shares, layers.rows(states, inputs.grid)]);
  return graph.node('Reshape', [means, graph.integers(-1, dimensions.hidden)]);
}
