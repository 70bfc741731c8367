/** BERT (Devlin et al. 2019). DeBERTa, DistilBERT, ELECTRA and RoBERTa have the same encoder, and take its parts from here. */
import { z } from 'zod';
import { Problem } from '../../core/failure';
import { type ModelConfig, readKeys, size } from '../files/model-config';
import type { Architecture, Head } from '../graph/architecture';
import { Attention } from '../graph/attention';
import type { Value } from '../graph/builder';
import { type Activation, activationNamed, type Dimensions, type Layers } from '../graph/layers';

export interface Settings extends Dimensions {
  /** What the names of the encoder's tensors start with. */
  readonly prefix: string;
  readonly embedding: number;
  readonly inner: number;
  readonly activation: Activation;
  readonly tiesEmbeddings: boolean;
  /** Whether positions are embedded with the words. By default they are. */
  readonly hasPositions?: boolean;
}

export const LAYER_NAMES = {
  stack: 'encoder.layer',
  query: 'attention.self.query',
  key: 'attention.self.key',
  value: 'attention.self.value',
  attentionOutput: 'attention.output.dense',
  attentionNorm: 'attention.output.LayerNorm',
  inner: 'intermediate.dense',
  output: 'output.dense',
  outputNorm: 'output.LayerNorm',
};

export function bert(config: ModelConfig): Architecture {
  const settings = bertSettings(config, 'bert');
  return bertEncoder(settings, {
    classification: classificationHead(settings, 'bert.pooler.dense', 'tanh', 'classifier'),
    'masked-lm': maskedLmHead(settings, settings.activation, {
      dense: 'cls.predictions.transform.dense',
      norm: 'cls.predictions.transform.LayerNorm',
      decoder: 'cls.predictions.decoder',
      bias: 'cls.predictions.bias',
    }),
  });
}

export function bertSettings(config: ModelConfig, prefix: string): Settings {
  const keys = readKeys(config, {
    vocab_size: size,
    hidden_size: size,
    intermediate_size: size,
    num_hidden_layers: size,
    num_attention_heads: size,
    max_position_embeddings: size.default(512),
    type_vocab_size: size.default(2),
    hidden_act: z.string().default('gelu'),
    layer_norm_eps: z.number().positive().default(1e-12),
    tie_word_embeddings: z.boolean().default(true),
    position_embedding_type: z.string().default('absolute'),
    is_decoder: z.boolean().default(false),
  });
  if (keys.position_embedding_type !== 'absolute') {
    throw new Problem(`its "${keys.position_embedding_type}" position embeddings are not supported`);
  }
  if (keys.is_decoder) throw new Problem('it is set up as a decoder');
  return {
    prefix,
    vocabulary: keys.vocab_size,
    embedding: keys.hidden_size,
    hidden: keys.hidden_size,
    inner: keys.intermediate_size,
    depth: keys.num_hidden_layers,
    attentionHeads: keys.num_attention_heads,
    positions: keys.max_position_embeddings,
    firstPosition: 0,
    tokenTypes: keys.type_vocab_size,
    activation: activationNamed(keys.hidden_act),
    epsilon: keys.layer_norm_eps,
    tiesEmbeddings: keys.tie_word_embeddings,
  };
}

/** @param attentionIn gives the attention of the layer with a name. */
export function bertEncoder(
  settings: Settings,
  heads: Architecture['heads'],
  names = LAYER_NAMES,
  attentionIn: (layers: Layers) => (layer: string) => Attention = plainAttention,
): Architecture {
  const { prefix, hidden, inner, activation } = settings;
  const layerName = (index: number): string => `${prefix}.${names.stack}.${index}`;
  return {
    ...settings,
    heads,
    names: { words: tableOf(settings, 'word'), layer: layerName, query: `${names.query}.weight` },
    forward(layers, stack) {
      const attentionOf = attentionIn(layers);
      return stack(embed(layers, settings), (states, { index, kept, keepsFirstOnly }) => {
        const named = (part: keyof typeof names): string => `${layerName(index)}.${names[part]}`;
        const project = (rows: Value, part: keyof typeof names): Value =>
          layers.linear(rows, [named(part), hidden, hidden]);

        const attention = attentionOf(layerName(index));
        const query = project(keepsFirstOnly ? kept(states) : states, 'query');
        const [key, value] = [project(states, 'key'), project(states, 'value')];
        const context = keepsFirstOnly
          ? attention.ofFirstTokens(query, key, value)
          : attention.of(query, key, value, kept);
        // The fused SkipLayerNormalization takes twice as long on a CPU as these two steps.
        const sum = layers.add(project(context, 'attentionOutput'), kept(states));
        const attended = layers.normalized(sum, [named('attentionNorm'), hidden]);

        const expanded = layers.activated(attended, [named('inner'), inner, hidden], activation);
        const output = layers.linear(expanded, [named('output'), hidden, inner]);
        return layers.normalized(layers.add(output, attended), [named('outputNorm'), hidden]);
      });
    },
  };
}

function plainAttention(layers: Layers): () => Attention {
  const attention = new Attention(layers);
  return () => attention;
}

export function classificationHead({ hidden }: Settings, dense: string, activation: Activation, output: string): Head {
  return {
    tensor: `${output}.weight`,
    logits(layers, states) {
      const pooled = layers.activated(states, [dense, hidden, hidden], activation);
      return layers.linear(pooled, [output, layers.outputsOf(output), hidden]);
    },
  };
}

/** The decoder's bias is saved under its own name, or under `names.bias`, to which it is tied. */
export function maskedLmHead(
  settings: Settings,
  activation: Activation,
  names: { dense: string; norm: string; decoder: string; bias?: string },
): Head {
  const { hidden, embedding, vocabulary, tiesEmbeddings } = settings;
  const decoder = tiesEmbeddings ? tableOf(settings, 'word') : `${names.decoder}.weight`;
  const ownBias = `${names.decoder}.bias`;
  return {
    tensor: `${names.dense}.weight`,
    logits(layers, states) {
      const dense = layers.activated(states, [names.dense, embedding, hidden], activation);
      return layers.product(
        layers.normalized(dense, [names.norm, embedding]),
        layers.weight(decoder, vocabulary, embedding),
        layers.weight(layers.checkpoint.has(ownBias) ? ownBias : (names.bias ?? ownBias), vocabulary),
      );
    },
  };
}

function embed(layers: Layers, settings: Settings): Value {
  const { prefix, vocabulary, embedding, hidden, positions, tokenTypes } = settings;
  const lookUp = (kind: string, rows: number, indices: Value): Value =>
    layers.rows(layers.weight(tableOf(settings, kind), rows, embedding), indices);

  let sum = lookUp('word', vocabulary, layers.inputs.ids);
  if (tokenTypes > 0) sum = layers.add(sum, lookUp('token_type', tokenTypes, layers.inputs.types));
  if (settings.hasPositions ?? true) sum = layers.add(sum, lookUp('position', positions, layers.inputs.positions));
  const embedded = layers.normalized(sum, [`${prefix}.embeddings.LayerNorm`, embedding]);
  // The config decides: ELECTRA base and large ship a projection that must not be used.
  return embedding === hidden ? embedded : layers.linear(embedded, [`${prefix}.embeddings_project`, hidden, embedding]);
}

function tableOf({ prefix }: Settings, kind: string): string {
  return `${prefix}.embeddings.${kind}_embeddings.weight`;
}
