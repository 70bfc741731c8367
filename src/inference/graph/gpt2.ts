/** GPT-2, on the same packed inputs as the encoder. Its `scores` are the negative log-likelihoods of the tokens after the asked. */
import { Problem } from '../../core/failure';
import type { ModelConfig } from '../model-config';
import { causalAttention } from './attention';
import type { Value } from './builder';
import { packedInputs } from './encoder';
import type { Head } from './heads';
import type { Dimensions, Layers } from './layers';

export interface Gpt2 extends Dimensions {
  readonly layers: number;
  readonly inner: number;
  readonly startToken: number;
}

export function isGpt2({ architectures }: ModelConfig): boolean {
  return architectures?.includes('GPT2LMHeadModel') ?? false;
}

export function gpt2Of(config: ModelConfig): Gpt2 {
  const { vocab_size: vocabulary, n_embd: hidden, n_head: heads, n_layer: layers, n_positions: positions } = config;
  if (!isGpt2(config) || !vocabulary || !hidden || !heads || !layers || !positions) {
    throw new Problem('it is not a GPT-2 language model');
  }
  const isUsual = (config.activation_function ?? 'gelu_new') === 'gelu_new' && !config.scale_attn_by_inverse_layer_idx;
  if (!isUsual || config.tie_word_embeddings === false) {
    throw new Problem('it is a variant of GPT-2 that is not supported');
  }
  return {
    ...{ vocabulary, hidden, heads, layers, positions, firstPosition: 0, tokenTypes: 1 },
    inner: config.n_inner ?? 4 * hidden,
    epsilon: config.layer_norm_epsilon ?? 1e-5,
    startToken: config.bos_token_id ?? vocabulary - 1,
  };
}

export const nextTokenHead: Head<Gpt2> = { name: 'next-token', build };

function build(layers: Layers<Gpt2>): void {
  const { graph, checkpoint } = layers;
  const { vocabulary, hidden, inner, positions } = layers.architecture;
  const prefix = checkpoint.has('wte.weight') ? '' : 'transformer.';
  const inputs = packedInputs(graph);
  const attend = causalAttention(layers, inputs.mask);
  const add = (a: Value, b: Value): Value => graph.node('Add', [a, b]);
  // Its matrices are stored with a row for each input.
  const linear = (x: Value, name: string, from: number, to: number): Value =>
    graph.node('Gemm', [x, layers.weight(`${name}.weight`, from, to), layers.weight(`${name}.bias`, to)]);

  const words = layers.weight(`${prefix}wte.weight`, vocabulary, hidden);
  const places = layers.weight(`${prefix}wpe.weight`, positions, hidden);
  let states = add(layers.rows(words, inputs.ids), layers.rows(places, inputs.positions));
  for (let index = 0; index < layers.architecture.layers; index++) {
    const name = `${prefix}h.${index}`;
    const joined = linear(layers.normalized(states, `${name}.ln_1`, hidden), `${name}.attn.c_attn`, hidden, 3 * hidden);
    const gridOf = (third: number): Value => {
      const bounds = [third * hidden, (third + 1) * hidden, 1].map((bound) => graph.integers(bound));
      return layers.rows(graph.node('Slice', [joined, ...bounds]), inputs.grid);
    };
    const cells = graph.node('Reshape', [attend(gridOf(0), gridOf(1), gridOf(2)), graph.integers(-1, hidden)]);
    states = add(states, linear(layers.rows(cells, inputs.cells), `${name}.attn.c_proj`, hidden, hidden));
    const expanded = linear(layers.normalized(states, `${name}.ln_2`, hidden), `${name}.mlp.c_fc`, hidden, inner);
    states = add(states, linear(graph.fused('FastGelu', [expanded]), `${name}.mlp.c_proj`, inner, hidden));
  }
  const logits = layers.product(layers.normalized(layers.rows(states, inputs.asked), `${prefix}ln_f`, hidden), words);
  const next = layers.rows(inputs.ids, add(graph.cast(inputs.asked, 'INT64'), graph.integers(1)));
  const likelihoods = graph.node('LogSoftmax', [layers.widened(logits)]);
  const own = graph.node('GatherElements', [likelihoods, graph.node('Unsqueeze', [next, graph.integers(1)])], {
    axis: 1,
  });
  graph.output('scores', 'FLOAT', graph.node('Neg', [own]));
}
