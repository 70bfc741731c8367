import { Checkpoint } from '../checkpoint/checkpoint';
import { type Architecture, classify, encode, type Head } from './architecture';
import type { Value } from './builder';
import type { Layers } from './layers';

/** What a graph is for. It writes the whole graph, whose outputs have a row for each asked token. */
export interface Task {
  readonly name: PublishedTask | 'features' | 'fitted' | 'gradients';
  /** Takes the place of the model's own. */
  readonly checkpoint?: Checkpoint;
  readonly build: (layers: Layers, architecture: Architecture) => void;
}

/** The tasks whose weights come with a checkpoint. */
export type PublishedTask = keyof typeof PUBLISHED;

/** How many tokens the `suggestions` task gives, unless the vocabulary is smaller. */
export const SUGGESTIONS = 50;

/** Far below any logit. */
const EXCLUDED = -30000;

const PUBLISHED = {
  /** `scores` are the features that the head reads, and after them one logit for each class. */
  classification(layers, architecture, head) {
    const { features, logits } = classify(layers, architecture, head);
    layers.graph.output(
      'scores',
      'FLOAT',
      layers.widened(layers.graph.node('Concat', [features, logits], { axis: 1 })),
    );
  },

  /** `scores` are the log-odds that the token was replaced. */
  'replaced-token'(layers, architecture, head) {
    layers.graph.output('scores', 'FLOAT', tokenLogits(layers, architecture, head));
  },

  /**
   * The same `scores` from a masked LM, in one pass over the unmasked text: the log-sum-exp of the other tokens' logits,
   * less the token's own. `alternatives` is the id of the likeliest other. The vocabulary's logits never leave the graph.
   */
  'masked-lm'(layers, architecture, head) {
    const { graph, inputs } = layers;
    const logits = tokenLogits(layers, architecture, head);
    const pick = (rows: Value, columns: Value): Value => graph.node('GatherElements', [rows, columns], { axis: 1 });
    const ownIds = idsAt(layers, inputs.asked);
    const own = pick(logits, ownIds);
    const others = graph.node('ScatterElements', [logits, ownIds, graph.node('Min', [own, EXCLUDED])], { axis: 1 });
    const likeliest = graph.node('ArgMax', [others], { axis: 1 });
    // Any logit less its log-softmax is the log-sum-exp. LogSoftmax is vectorised, and ReduceLogSumExp is not.
    const logSumExp = graph.node('Sub', [pick(others, likeliest), pick(graph.node('LogSoftmax', [others]), likeliest)]);
    graph.output('scores', 'FLOAT', graph.node('Sub', [logSumExp, own]));
    graph.output('alternatives', 'INT64', likeliest);
  },

  /** `scores` are a masked LM's logits for its whole vocabulary, and `alternatives` the ids of the likeliest tokens. */
  suggestions(layers, architecture, head) {
    const count = Math.min(SUGGESTIONS, architecture.vocabulary);
    const logits = tokenLogits(layers, architecture, head);
    layers.graph.output('scores', 'FLOAT', logits);
    layers.graph.output('alternatives', 'INT64', layers.graph.topColumns(logits, count));
  },

  /** `scores` are the negative log-likelihoods of the tokens that follow the asked ones. */
  'next-token'(layers, architecture, head) {
    const { graph, inputs } = layers;
    const likelihoods = graph.node('LogSoftmax', [tokenLogits(layers, architecture, head)]);
    const next = idsAt(layers, layers.add(graph.cast(inputs.asked, 'INT64'), graph.integers(1)));
    graph.output(
      'scores',
      'FLOAT',
      graph.node('Neg', [graph.node('GatherElements', [likelihoods, next], { axis: 1 })]),
    );
  },
} satisfies Record<string, (layers: Layers, architecture: Architecture, head: Head) => void>;

export function publishedTask(name: PublishedTask, head: Head): Task {
  return { name, build: (layers, architecture) => PUBLISHED[name](layers, architecture, head) };
}

function tokenLogits(layers: Layers, architecture: Architecture, head: Head): Value {
  return layers.widened(head.logits(layers, encode(layers, architecture, 'asked').states));
}

/** As a column. */
function idsAt(layers: Layers, tokens: Value): Value {
  return layers.graph.node('Unsqueeze', [layers.rows(layers.inputs.ids, tokens), layers.graph.integers(1)]);
}
