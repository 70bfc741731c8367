import type { Value } from './builder';
import type { Dimensions, Layers } from './layers';

/** What a family makes of a config.json: all that is needed to build the model's graphs. */
export interface Architecture extends Dimensions {
  readonly names: {
    /** The table of word embeddings. Its name starts with the prefix that all of the encoder's tensors have. */
    readonly words: string;
    /** What the names of a layer's tensors start with. */
    readonly layer: (index: number) => string;
    /** Within a layer, the matrix that makes attention's queries. A fitted head knows its encoder by it. */
    readonly query: string;
  };
  /** Embeds `layers.inputs`, has `stack` repeat one layer over the result, and gives the final states. */
  readonly forward: (layers: Layers, stack: (embedded: Value, layer: Layer) => Value) => Value;
  /** Those that a checkpoint of the family may have. */
  readonly heads: Readonly<Partial<Record<HeadName, Head>>>;
  /** What a left-to-right model reads before a text. */
  readonly startToken?: number;
}

/** From the states of all tokens to those of the `kept` ones. */
export type Layer = (states: Value, place: LayerPlace) => Value;

export interface LayerPlace {
  readonly index: number;
  /** Picks, from a row for each token, those that the layer must finish. The last layer may need only a few. */
  readonly kept: (rows: Value) => Value;
  /** Whether those are just the first token of each text, so that the others need no queries. */
  readonly keepsFirstOnly: boolean;
}

export type HeadName = 'replaced-token' | 'masked-lm' | 'classification' | 'next-token';

export interface Head {
  /** A checkpoint has the head if it has this matrix. A classifier's has a row for each class. */
  readonly tensor: string;
  /** For a classifier that reads more than the first token: from the states of all tokens to a row for each text. */
  readonly pool?: (layers: Layers, states: Value) => Value;
  readonly logits: (layers: Layers, states: Value) => Value;
}

/**
 * Writes the forward pass, through `depth` layers, and finishes the last for the `wanted` tokens alone.
 * The `levels` are the embeddings and then each layer's output.
 */
export function encode(
  layers: Layers,
  architecture: Architecture,
  wanted: 'all' | 'asked' | 'first',
  depth = architecture.depth,
): { states: Value; levels: Value[] } {
  const levels: Value[] = [];
  const states = architecture.forward(layers, (embedded, layer) => {
    let top = embedded;
    for (let index = 0; index < depth; index++) {
      levels.push(top);
      const isCut = index === depth - 1 && wanted !== 'all';
      const kept = (rows: Value): Value => (isCut ? layers.rows(rows, layers.inputs.asked) : rows);
      top = layer(top, { index, kept, keepsFirstOnly: isCut && wanted === 'first' });
    }
    levels.push(top);
    return top;
  });
  return { states, levels };
}

/** A classifier's `features` and `logits`, each with a row for each text. Just the first token of each must be asked. */
export function classify(layers: Layers, architecture: Architecture, head: Head): { features: Value; logits: Value } {
  // A GPU has no time to gain from fewer queries, and would need other kernels.
  const first = layers.target.device === 'cpu' ? 'first' : 'asked';
  const { states } = encode(layers, architecture, head.pool ? 'all' : first);
  const features = head.pool?.(layers, states) ?? states;
  return { features, logits: head.logits(layers, features) };
}
