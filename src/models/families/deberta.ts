/**
 * DeBERTa v2 and v3 (He et al. 2021): BERT, in whose attention each token also weighs how far away the other is. A v3
 * differs only in its training, and calls itself a v2.
 */

import { z } from 'zod';
import { declared, Problem } from '../../core/failure';
import { flag, type ModelConfig, readKeys, size } from '../files/model-config';
import type { Architecture } from '../graph/architecture';
import { Attention, columnsOf, distances } from '../graph/attention';
import type { Value } from '../graph/builder';
import { activationNamed, Layers } from '../graph/layers';
import { bertEncoder, bertSettings, classificationHead, LAYER_NAMES } from './bert';

const PREFIX = 'deberta';
const NAMES = {
  ...LAYER_NAMES,
  query: 'attention.self.query_proj',
  key: 'attention.self.key_proj',
  value: 'attention.self.value_proj',
};

const OWN_KEYS = {
  type_vocab_size: z.int().min(0).default(0),
  layer_norm_eps: z.number().positive().default(1e-7),
  embedding_size: size.optional(),
  attention_head_size: size.optional(),
  position_biased_input: z.boolean().default(true),
  relative_attention: flag,
  share_att_key: flag,
  pos_att_type: z
    .union([z.string().transform((text) => text.toLowerCase().split(/\s*\|\s*/)), z.array(z.string())])
    .default([]),
  max_relative_positions: z.int().default(-1),
  position_buckets: z.int().default(-1),
  norm_rel_ebd: z.string().default('none'),
  conv_kernel_size: z.int().default(0),
  conv_groups: size.default(1),
  conv_act: z.string().default('tanh'),
  pooler_hidden_act: z.string().default('gelu'),
};

type Keys = z.output<z.ZodObject<typeof OWN_KEYS>>;

export function deberta(config: ModelConfig): Architecture {
  const keys = readKeys(config, OWN_KEYS);
  const settings = {
    ...bertSettings({ ...config, type_vocab_size: null }, PREFIX),
    tokenTypes: keys.type_vocab_size,
    epsilon: keys.layer_norm_eps,
    hasPositions: keys.position_biased_input,
  };
  const { hidden, attentionHeads } = settings;
  if (
    (keys.embedding_size ?? hidden) !== hidden ||
    (keys.attention_head_size ?? hidden / attentionHeads) !== hidden / attentionHeads
  ) {
    throw new Problem('its embeddings or heads have a size of their own, which is not supported');
  }
  const classification = classificationHead(
    settings,
    'pooler.dense',
    activationNamed(keys.pooler_hidden_act),
    'classifier',
  );
  const bert = bertEncoder(settings, { classification }, NAMES, (layers) => disentangled(layers, keys));
  const convolution = keys.conv_kernel_size > 0 && activationNamed(keys.conv_act);
  return {
    ...bert,
    forward: (layers, stack) =>
      bert.forward(layers, (embedded, layer) =>
        stack(embedded, (states, place) => {
          const output = layer(states, { ...place, keepsFirstOnly: false });
          if (place.index > 0 || !convolution) return output;
          const beside = layers.activation(place.kept(convolved(layers, embedded, keys)), convolution);
          return layers.normalized(layers.add(output, beside), [`${PREFIX}.encoder.conv.LayerNorm`, hidden]);
        }),
      ),
  };
}

/** Gives the attention of the layer with a name. */
function disentangled(layers: Layers, keys: Keys): (layer: string) => Attention {
  const { graph, dimensions } = layers;
  const { hidden, attentionHeads: heads } = dimensions;
  const kinds = (['c2p', 'p2c'] as const).filter((kind) => keys.pos_att_type.includes(kind));
  const scale = layers.narrowed(graph.scalar(Math.sqrt(heads / hidden / (1 + kinds.length))));
  const relative = keys.relative_attention ? relativePositions(layers, keys) : undefined;

  /** Of each token with each distance, and then of each query with each key. */
  const byDistance = (tokens: Value, projection: string, cells: Value): Value => {
    const { table, rows } = declared(relative);
    // All but the choice of rows is constant, so the runtime does it once.
    const projected = layers.product(
      table,
      layers.weight(`${projection}.weight`, hidden, hidden),
      layers.weight(`${projection}.bias`, hidden),
    );
    const byHead = graph.node('Reshape', [layers.rows(projected, rows), graph.integers(-1, heads, hidden / heads)]);
    const products = graph.node('MatMul', [tokens, graph.node('Transpose', [byHead], { perm: [1, 2, 0] })]);
    return graph.node('Gather', [graph.node('Reshape', [products, graph.integers(0, 0, -1)]), cells], { axis: 2 });
  };

  return (layer) =>
    new Attention(layers, {
      scores(queries, others) {
        const projection = (part: string): string =>
          `${layer}.attention.self.${keys.share_att_key ? '' : 'pos_'}${part}_proj`;
        const contents = graph.node('MatMul', [queries, graph.node('Transpose', [others], { perm: [0, 1, 3, 2] })]);
        const terms = (relative ? kinds : []).map((kind) =>
          kind === 'c2p'
            ? byDistance(queries, projection('key'), declared(relative).cellsByQuery)
            : byDistance(others, projection('query'), declared(relative).cellsByKey),
        );
        return graph.times(
          terms.reduce((total, term) => layers.add(total, term), contents),
          scale,
        );
      },
    });
}

interface RelativePositions {
  /** The embeddings of distances. */
  readonly table: Value;
  /** The table's row for each distance that the grid has, from the lowest. */
  readonly rows: Value;
  /** Queries by keys: where their pair lies among the products of each query, or of each key, with those distances. */
  readonly cellsByQuery: Value;
  readonly cellsByKey: Value;
}

function relativePositions(layers: Layers, keys: Keys): RelativePositions {
  const { graph, inputs, dimensions } = layers;
  const { hidden, positions } = dimensions;
  const farthest = keys.max_relative_positions < 1 ? positions : keys.max_relative_positions;
  const span = keys.position_buckets > 0 ? keys.position_buckets : farthest;
  const stored = layers.weight(`${PREFIX}.encoder.rel_embeddings.weight`, 2 * span, hidden);
  const everyRow = Array.from({ length: 2 * positions + 1 }, (_, index) => {
    const distance = keys.position_buckets > 0 ? bucketOf(index - positions, span, farthest) : index - positions;
    return Math.max(0, Math.min(2 * span - 1, distance + span));
  });
  const width = graph.node('Shape', [inputs.mask], { start: 1 });
  const bounds = ['Sub', 'Add'].map((sign) => graph.node(sign, [graph.integers(positions), width]));
  const starts = graph.times(columnsOf(layers), width, graph.integers(2));
  const within = layers.add(distances(layers), width);
  return {
    table: keys.norm_rel_ebd.includes('layer_norm')
      ? layers.normalized(stored, [`${PREFIX}.encoder.LayerNorm`, hidden])
      : stored,
    rows: graph.node('Slice', [graph.integers(...everyRow), ...bounds]),
    cellsByQuery: layers.add(within, graph.node('Unsqueeze', [starts, graph.integers(1)])),
    cellsByKey: layers.add(within, starts),
  };
}

/** Near distances have a row each, and far ones share rows by their logarithm. It rounds as PyTorch's float32 does. */
function bucketOf(distance: number, buckets: number, farthest: number): number {
  const near = buckets >> 1;
  if (Math.abs(distance) <= near) return distance;
  const logOf = (value: number): number => Math.fround(Math.log(Math.fround(value / near)));
  const share = Math.fround(logOf(Math.abs(distance)) / logOf(farthest - 1));
  return Math.sign(distance) * (near + Math.ceil(Math.fround(share * (near - 1))));
}

/** The largest v2 models add this to their first layer. */
function convolved(layers: Layers, states: Value, { conv_kernel_size: kernel, conv_groups: group }: Keys): Value {
  const { graph, inputs, dimensions } = layers;
  const [{ hidden }, name] = [dimensions, `${PREFIX}.encoder.conv.conv`];
  const present = layers.narrowed(graph.node('Unsqueeze', [graph.cast(inputs.mask, 'FLOAT'), graph.integers(2)]));
  const turned = (grid: Value): Value => graph.node('Transpose', [grid], { perm: [0, 2, 1] });
  const weights = [
    layers.weight(`${name}.weight`, hidden, hidden / group, kernel),
    layers.weight(`${name}.bias`, hidden),
  ];
  const margin = (kernel - 1) >> 1;
  const grid = turned(graph.times(layers.rows(states, inputs.grid), present));
  const result = turned(graph.node('Conv', [grid, ...weights], { group, pads: [margin, margin] }));
  return layers.rows(graph.node('Reshape', [result, graph.integers(-1, hidden)]), inputs.cells);
}
