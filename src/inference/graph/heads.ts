import { itemAt } from '../../core/failure';
import type { Checkpoint } from '../checkpoint/checkpoint';
import type { Architecture } from './architecture';
import type { Value } from './builder';
import { encode, type Encoded, wordEmbeddings } from './encoder';
import type { Layers } from './layers';

/**
 * What a graph gives for each asked token:
 * - `replaced-token`: `scores`, the log-odds that it was replaced.
 * - `masked-lm`: the same `scores`, and `alternatives`, the id of the likeliest other token.
 * - `classification`: `scores`, one logit for each class.
 */
export type Head = 'replaced-token' | 'masked-lm' | 'classification';

const REPLACED_TOKEN = 'discriminator_predictions';

export function headsIn(checkpoint: Checkpoint, { family }: Architecture): Head[] {
  const layerOf: Record<Head, string> = {
    'replaced-token': `${REPLACED_TOKEN}.dense_prediction`,
    'masked-lm': family.maskedLm.dense,
    classification: family.classifier.output,
  };
  return (Object.keys(layerOf) as Head[]).filter((head) => checkpoint.has(`${layerOf[head]}.weight`));
}

function classCount(checkpoint: Checkpoint, { family }: Architecture): number {
  return itemAt(checkpoint.shapeOf(`${family.classifier.output}.weight`), 0);
}

export function buildGraph(layers: Layers, head: Head): Uint8Array {
  BUILDERS[head](layers, encode(layers));
  return layers.graph.finish();
}

const BUILDERS: Readonly<Record<Head, (layers: Layers, encoded: Encoded) => void>> = {
  'replaced-token': replacedTokenHead,
  'masked-lm': maskedLmHead,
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
  layers.graph.output(
    'scores',
    'FLOAT',
    layers.widened(layers.linear(pooled, [family.classifier.output, classes, hidden])),
  );
}

/** Far below any logit. */
const EXCLUDED = -30000;

/**
 * Reads a masked LM as a discriminator, in one pass over the unmasked text: a token's log-odds of having been replaced
 * is the log-sum-exp of the other tokens' logits, less its own. The vocabulary's logits never leave the graph.
 */
function maskedLmHead(layers: Layers, { states, inputs }: Encoded): void {
  const { graph, checkpoint } = layers;
  const { family, hidden, embedding, vocabulary, activation, tiesEmbeddings } = layers.architecture;
  const names = family.maskedLm;
  const dense = layers.activated(states, [names.dense, embedding, hidden], names.activation ?? activation);
  const product = layers.product(
    layers.normalized(dense, names.norm, embedding),
    tiesEmbeddings ? wordEmbeddings(layers) : layers.weight(`${names.decoder}.weight`, vocabulary, embedding),
    layers.weight(names.biases.findLast((name) => checkpoint.has(name)) ?? names.biases[0], vocabulary),
  );

  const logits = layers.widened(product);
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
