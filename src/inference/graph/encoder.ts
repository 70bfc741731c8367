/**
 * BERT's encoder, without padding. The tokens of a batch lie end to end as the rows of one matrix, so no matrix product
 * is spent on padding. Only attention sees them as a grid of texts by positions.
 */
import type { Architecture } from './architecture';
import { type Attention, attentionOver } from './attention';
import type { GraphBuilder, Value } from './builder';
import type { LayerNames } from './families';
import type { Layers } from './layers';

/** The graph's inputs, all int32, with their axes. */
const ENCODER_INPUTS = {
  ids: ['tokens'],
  types: ['tokens'],
  positions: ['tokens'],
  /** For each cell of the grid, the token that stands there. A cell of padding may name any token. */
  grid: ['texts', 'width'],
  /** 1 for a cell with a token of its own, 0 for padding. */
  mask: ['texts', 'width'],
  /** For each token, its cell of the flattened grid. */
  cells: ['tokens'],
  /** The tokens whose results are wanted. The last layer is finished for these alone. */
  asked: ['asked'],
} as const;

export type EncoderInput = keyof typeof ENCODER_INPUTS;
type Inputs = Readonly<Record<EncoderInput, Value>>;

export interface Encoded {
  /** [asked, hidden] */
  readonly states: Value;
  /** [tokens, hidden] for the embeddings and for each layer but the last. */
  readonly below: readonly Value[];
  readonly inputs: Inputs;
}

export function packedInputs(graph: GraphBuilder): Inputs {
  return Object.fromEntries(
    Object.entries(ENCODER_INPUTS).map(([name, axes]) => [name, graph.input(name, 'INT32', axes)]),
  ) as Inputs;
}

/** @param asksFirstOnly promises that just the first token of each text is asked, which spares the last layer more. */
export function encode(layers: Layers, { depth = layers.architecture.layers, asksFirstOnly = false } = {}): Encoded {
  const inputs = packedInputs(layers.graph);
  const attend = attentionOver(layers, inputs.mask);
  let states = embed(layers, inputs);
  const below: Value[] = [];
  for (let index = 0; index < depth; index++) {
    below.push(states);
    const isLast = index === depth - 1;
    states = transform(layers, inputs, attend, states, { index, isLast, hasOneQuery: isLast && asksFirstOnly });
  }
  return { states, below, inputs };
}

export function wordEmbeddings(layers: Layers): Value {
  const { family, vocabulary, embedding } = layers.architecture;
  return layers.weight(`${family.prefix}.embeddings.word_embeddings.weight`, vocabulary, embedding);
}

export function summedEmbeddings(layers: Layers, inputs: Inputs): Value {
  const { graph } = layers;
  const { family, embedding, positions, tokenTypes } = layers.architecture;
  const table = (kind: string, rows: number): Value =>
    layers.weight(`${family.prefix}.embeddings.${kind}_embeddings.weight`, rows, embedding);

  let sum = layers.rows(wordEmbeddings(layers), inputs.ids);
  if (family.hasTokenTypes) {
    sum = graph.node('Add', [sum, layers.rows(table('token_type', tokenTypes), inputs.types)]);
  }
  return graph.node('Add', [sum, layers.rows(table('position', positions), inputs.positions)]);
}

export function layerPart({ family }: Architecture, index: number, part: keyof LayerNames): string {
  return `${family.prefix}.${family.layer.stack}.${index}.${family.layer[part]}`;
}

function embed(layers: Layers, inputs: Inputs): Value {
  const { family, embedding, hidden } = layers.architecture;
  const name = `${family.prefix}.embeddings`;
  const embedded = layers.normalized(summedEmbeddings(layers, inputs), `${name}.LayerNorm`, embedding);
  // The config decides: ELECTRA base and large ship a projection that must not be used.
  return embedding === hidden ? embedded : layers.linear(embedded, [`${name}_project`, hidden, embedding]);
}

function transform(
  layers: Layers,
  inputs: Inputs,
  attend: Attention,
  states: Value,
  { index, isLast, hasOneQuery }: { index: number; isLast: boolean; hasOneQuery: boolean },
): Value {
  const { graph } = layers;
  const { hidden, inner, activation } = layers.architecture;
  const named = (part: keyof LayerNames): string => layerPart(layers.architecture, index, part);

  const kept = (rows: Value): Value => (isLast ? layers.rows(rows, inputs.asked) : rows);

  const projected = (rows: Value, part: 'query' | 'key' | 'value'): Value =>
    layers.linear(rows, [named(part), hidden, hidden]);
  const gridOf = (part: 'query' | 'key' | 'value'): Value => layers.rows(projected(states, part), inputs.grid);
  const queries = hasOneQuery
    ? graph.node('Unsqueeze', [projected(kept(states), 'query'), graph.integers(1)])
    : gridOf('query');
  const cells = graph.node('Reshape', [attend(queries, gridOf('key'), gridOf('value')), graph.integers(-1, hidden)]);
  const context = hasOneQuery ? cells : layers.rows(cells, kept(inputs.cells));

  const attended = layers.addedAndNormalized(
    context,
    [named('attentionOutput'), hidden, hidden],
    kept(states),
    named('attentionNorm'),
  );
  const expanded = layers.activated(attended, [named('inner'), inner, hidden], activation);
  return layers.addedAndNormalized(expanded, [named('output'), hidden, inner], attended, named('outputNorm'));
}
