import { ABSENT, type Value } from './builder';
import type { Dimensions, Layers } from './layers';

/** Each of these, like the result, is [texts, width, hidden]. */
export type Attention = (query: Value, key: Value, value: Value) => Value;

/**
 * CoreML has no fused attention. WebGPU's takes no mask, and on a software adapter gives wrong answers for long texts.
 * Those two get it spelled out in standard operators.
 */
export function attentionOver(layers: Layers, mask: Value): Attention {
  const { graph, architecture, runtime } = layers;
  if (runtime.device === 'webgpu' || runtime.device === 'coreml') return spelledOut(layers, paddingIn(layers, mask));
  return (...grids) => graph.fused('MultiHeadAttention', [...grids, ABSENT, mask], { num_heads: architecture.heads });
}

/** No token sees those after it. Since padding comes last, none sees that either. */
export function causalAttention(layers: Layers<Dimensions>, mask: Value): Attention {
  const { graph } = layers;
  const width = graph.node('Shape', [mask], { start: 1 });
  const ones = graph.node('Expand', [graph.scalar(1), graph.node('Concat', [width, width], { axis: 0 })]);
  return spelledOut(layers, graph.node('Sub', [ones, graph.node('Trilu', [ones], { upper: 0 })]));
}

function paddingIn({ graph }: Layers, mask: Value): Value {
  return graph.node('Unsqueeze', [
    graph.node('Sub', [graph.scalar(1), graph.cast(mask, 'FLOAT')]),
    graph.integers(1, 2),
  ]);
}

/** @param isHidden 1 for a key that a query must not see. */
function spelledOut(layers: Layers<Dimensions>, isHidden: Value): Attention {
  const { graph } = layers;
  const { hidden, heads } = layers.architecture;
  const penalty = graph.node('Mul', [isHidden, graph.scalar(-10000)]);
  const [bias, scale] = [layers.narrowed(penalty), layers.narrowed(graph.scalar(Math.sqrt(heads / hidden)))];
  const byHead = (grid: Value, perm: number[]): Value =>
    graph.node('Transpose', [graph.node('Reshape', [grid, graph.integers(0, 0, heads, hidden / heads)])], { perm });

  return (query, key, value) => {
    const scaled = graph.node('Mul', [byHead(query, [0, 2, 1, 3]), scale]);
    const scores = graph.node('Add', [graph.node('MatMul', [scaled, byHead(key, [0, 2, 3, 1])]), bias]);
    const mixed = graph.node('MatMul', [graph.node('Softmax', [scores]), byHead(value, [0, 2, 1, 3])]);
    return graph.node('Reshape', [
      graph.node('Transpose', [mixed], { perm: [0, 2, 1, 3] }),
      graph.integers(0, 0, hidden),
    ]);
  };
}
