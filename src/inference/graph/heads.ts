import { itemAt } from '../../core/failure';
import type { Checkpoint } from '../checkpoint/checkpoint';
import type { Architecture } from './architecture';
import type { Value } from './builder';
import { encode, type Encoded, wordEmbeddings } from './encoder';
import type { Dimensions, Layers } from './layers';

/** What stands on top of an encoder. It builds the whole graph, whose outputs have a row for each asked token. */
export interface Head<Shape extends Dimensions = Architecture> {
  readonly name: PublishedHead | 'features' | 'fitted' | 'next-token' | 'gradients';
  readonly build: (layers: Layers<Shape>) => void;
}

/**
 * The heads whose weights come with a checkpoint, and their outputs:
 * - `replaced-token`: `scores`, the log-odds that the token was replaced.
 * - `masked-lm`: the same `scores`, and `alternatives`, the id of the likeliest other token.
 * - `suggestions`: `alternatives`, the ids of the likeliest tokens, from the same weights.
 * - `classification`: `scores`, the last layer's state, and after it one logit for each class.
 */
export type PublishedHead = 'replaced-token' | 'masked-lm' | 'suggestions' | 'classification';

/** How many the `suggestions` head gives, unless the vocabulary is smaller. */
export const SUGGESTIONS = 50;

const REPLACED_TOKEN = 'discriminator_predictions';

export function headsIn(checkpoint: Checkpoint, { family }: Architecture): PublishedHead[] {
  const layers = [
    ['replaced-token', `${REPLACED_TOKEN}.dense_prediction`],
    ['masked-lm', family.maskedLm.dense],
    ['classification', family.classifier.output],
  ] as const;
  return layers.filter(([, layer]) => checkpoint.has(`${layer}.weight`)).map(([head]) => head);
}

export function classCount(checkpoint: Checkpoint, { family }: Architecture): number {
  return itemAt(checkpoint.shapeOf(`${family.classifier.output}.weight`), 0);
}

export function headNamed(name: PublishedHead): Head {
  return {
    name,
    build(layers) {
      // A GPU has no time to gain by it, and would need other kernels.
      const asksFirstOnly = name === 'classification' && layers.runtime.device === 'cpu';
      BUILDERS[name](layers, encode(layers, { asksFirstOnly }));
    },
  };
}

const BUILDERS: Readonly<Record<PublishedHead, (layers: Layers, encoded: Encoded) => void>> = {
  'replaced-token': replacedTokenHead,
  'masked-lm': maskedLmHead,
  suggestions: suggestionsHead,
  classification: classificationHead,
};

function replacedTokenHead(layers: Layers, { states }: Encoded): void {
  const { hidden, activation } = layers.architecture;
  const dense = layers.activated(states, [`${REPLACED_TOKEN}.dense`, hidden, hidden], activation);
  const logOdds = layers.linear(dense, [`${REPLACED_TOKEN}.dense_prediction`, 1, hidden]);
  layers.graph.output('scores', 'FLOAT', layers.widened(logOdds));
}

function classificationHead(layers: Layers, { states }: Encoded): void {
  const { hidden, family } = layers.architecture;
  const pooled = layers.activated(states, [family.classifier.dense, hidden, hidden], family.classifier.activation);
  const classes = classCount(layers.checkpoint, layers.architecture);
  const logits = layers.linear(pooled, [family.classifier.output, classes, hidden]);
  layers.graph.output('scores', 'FLOAT', layers.widened(layers.graph.node('Concat', [states, logits], { axis: 1 })));
}

/** Far below any logit. */
const EXCLUDED = -30000;

/**
 * Reads a masked LM as a discriminator, in one pass over the unmasked text: a token's log-odds of having been replaced
 * is the log-sum-exp of the other tokens' logits, less its own. The vocabulary's logits never leave the graph.
 */
function maskedLmHead(layers: Layers, { states, inputs }: Encoded): void {
  const { graph } = layers;
  const logits = vocabularyLogits(layers, states);
  const pick = (rows: Value, columns: Value): Value => graph.node('GatherElements', [rows, columns], { axis: 1 });
  const ownIds = graph.node('Unsqueeze', [layers.rows(inputs.ids, inputs.asked), graph.integers(1)]);
  const own = pick(logits, ownIds);
  const others = graph.node('ScatterElements', [logits, ownIds, graph.node('Min', [own, graph.scalar(EXCLUDED)])], {
    axis: 1,
  });
  const likeliest = graph.node('ArgMax', [others], { axis: 1 });
  // Any logit less its log-softmax is the log-sum-exp. LogSoftmax is vectorised, and ReduceLogSumExp is not.
  const logSumExp = graph.node('Sub', [pick(others, likeliest), pick(graph.node('LogSoftmax', [others]), likeliest)]);
  graph.output('scores', 'FLOAT', graph.node('Sub', [logSumExp, own]));
  graph.output('alternatives', 'INT64', likeliest);
}

function suggestionsHead(layers: Layers, { states }: Encoded): void {
  const count = Math.min(SUGGESTIONS, layers.architecture.vocabulary);
  layers.graph.output('alternatives', 'INT64', layers.graph.topColumns(vocabularyLogits(layers, states), count));
}

function vocabularyLogits(layers: Layers, states: Value): Value {
  const { checkpoint } = layers;
  const { family, hidden, embedding, vocabulary, activation, tiesEmbeddings } = layers.architecture;
  const names = family.maskedLm;
  const dense = layers.activated(states, [names.dense, embedding, hidden], names.activation ?? activation);
  const product = layers.product(
    layers.normalized(dense, names.norm, embedding),
    tiesEmbeddings ? wordEmbeddings(layers) : layers.weight(`${names.decoder}.weight`, vocabulary, embedding),
    layers.weight(names.biases.findLast((name) => checkpoint.has(name)) ?? names.biases[0], vocabulary),
  );
  return layers.widened(product);
}
