import { ABSENT, type Value } from './builder';
import type { Layers } from './layers';

/** How a family's attention departs from BERT's. */
interface Variant {
  /** 1 for a key that a query must not see, broadcast to [texts, heads, width, width]. By default, the `padding`. */
  readonly isHidden?: Value;
  /** Takes the place of the scaled dot product. Both are [texts, heads, width, the size of a head]. */
  readonly scores?: (queries: Value, keys: Value) => Value;
}

/** Multi-head attention among the tokens of each text. Queries, keys and values have a row for each token. */
export class Attention {
  /** What is added to the scores. It is absent where the fused operator does the work. */
  private readonly penalty: Value | undefined;

  constructor(
    private readonly layers: Layers,
    private readonly variant?: Variant,
  ) {
    const { device, isDifferentiated } = layers.target;
    // CoreML has no fused attention. WebGPU's takes no mask, and on a software adapter gives wrong answers for long texts.
    if (variant || isDifferentiated || device === 'webgpu' || device === 'coreml') {
      this.penalty = layers.narrowed(layers.graph.node('Mul', [variant?.isHidden ?? padding(layers), -10000]));
    }
  }

  /** Gives a row for each of the `kept` tokens. */
  of(query: Value, key: Value, value: Value, kept = (rows: Value): Value => rows): Value {
    const { layers } = this;
    return layers.rows(this.overGrid(layers.rows(query, layers.inputs.grid), key, value), kept(layers.inputs.cells));
  }

  /** `query` and the result have a row for each text. */
  ofFirstTokens(query: Value, key: Value, value: Value): Value {
    const { graph } = this.layers;
    return this.overGrid(graph.node('Unsqueeze', [query, graph.integers(1)]), key, value);
  }

  /** From a grid of queries to a row for each of its cells. */
  private overGrid(queries: Value, key: Value, value: Value): Value {
    const { layers, penalty } = this;
    const { graph, inputs, dimensions } = layers;
    const grids = [queries, layers.rows(key, inputs.grid), layers.rows(value, inputs.grid)] as const;
    const mixed =
      penalty === undefined
        ? graph.fused('MultiHeadAttention', [...grids, ABSENT, inputs.mask], { num_heads: dimensions.attentionHeads })
        : this.spelledOut(...grids, penalty);
    return graph.node('Reshape', [mixed, graph.integers(-1, dimensions.hidden)]);
  }

  private spelledOut(queries: Value, keys: Value, values: Value, penalty: Value): Value {
    const { graph } = this.layers;
    const { hidden, attentionHeads: heads } = this.layers.dimensions;
    const byHead = (grid: Value, perm = [0, 2, 1, 3]): Value =>
      graph.node('Transpose', [graph.node('Reshape', [grid, graph.integers(0, 0, heads, hidden / heads)])], { perm });
    const scale = this.layers.narrowed(graph.scalar(Math.sqrt(heads / hidden)));
    const scores =
      this.variant?.scores?.(byHead(queries), byHead(keys)) ??
      graph.node('MatMul', [graph.node('Mul', [byHead(queries), scale]), byHead(keys, [0, 2, 3, 1])]);
    const mixed = graph.node('MatMul', [graph.node('Softmax', [graph.node('Add', [scores, penalty])]), byHead(values)]);
    const byToken = graph.node('Transpose', [mixed], { perm: [0, 2, 1, 3] });
    return graph.node('Reshape', [byToken, graph.integers(0, 0, hidden)]);
  }
}

export function padding({ graph, inputs }: Layers): Value {
  return graph.node('Unsqueeze', [graph.node('Sub', [1, graph.cast(inputs.mask, 'FLOAT')]), graph.integers(1, 2)]);
}

/** Hides from each token those after it. Since padding comes last, that is hidden too. */
export function laterTokens({ graph, inputs }: Layers): Value {
  const width = graph.node('Shape', [inputs.mask], { start: 1 });
  const ones = graph.node('Expand', [1, graph.node('Concat', [width, width], { axis: 0 })]);
  return graph.node('Sub', [ones, graph.node('Trilu', [ones], { upper: 0 })]);
}

/** Each column of the grid, as int64. */
export function columnsOf({ graph, inputs }: Layers): Value {
  const whole = (value: Value): Value => graph.node('Squeeze', [value]);
  const width = graph.node('Shape', [inputs.mask], { start: 1 });
  return graph.node('Range', [whole(graph.integers(0)), whole(width), whole(graph.integers(1))]);
}

/** Queries by keys: how far the query comes after the key. */
export function distances(layers: Layers): Value {
  const { graph } = layers;
  const columns = columnsOf(layers);
  return graph.node('Sub', [graph.node('Unsqueeze', [columns, graph.integers(1)]), columns]);
}
