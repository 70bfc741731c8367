/** ONNX Runtime cannot differentiate. So this reads the nodes of a forward pass, and writes the backward pass as more nodes. */
import { declared, itemAt, Problem } from '../../core/failure';
import type { GraphBuilder, GraphNode, Value } from './builder';

/** From `back`, the gradient by a node's output, to the gradient by its input at `index`. */
type Rule = (graph: GraphBuilder, node: GraphNode, back: Value, index: number) => Value;

/** @param gradient that of the loss by `output`. The result has that of the loss by each wanted value. */
export function backward(graph: GraphBuilder, output: Value, gradient: Value, wanted: readonly Value[]): Value[] {
  const varying = new Set(wanted);
  for (const node of graph.nodes) {
    if (node.type !== 'Shape' && node.inputs.some((input) => varying.has(input))) varying.add(node.output);
  }
  const gradients = new Map([[output, gradient]]);
  for (const node of graph.nodes.toReversed()) {
    const back = gradients.get(node.output);
    for (const [index, input] of node.inputs.entries()) {
      if (back === undefined || !varying.has(input)) continue;
      const rule = RULES[node.type];
      if (!rule) throw new Problem(`it has a ${node.type} operation, through which gradients cannot be taken`);
      const [earlier, part] = [gradients.get(input), rule(graph, node, back, index)];
      gradients.set(input, earlier === undefined ? part : graph.node('Add', [earlier, part]));
    }
  }
  return wanted.map((value) => declared(gradients.get(value)));
}

const reshaping: Rule = (graph, { inputs }, back) =>
  graph.node('Reshape', [back, graph.node('Shape', [itemAt(inputs, 0)])]);

/** For a node that only picks elements. Doing the same to their numbers shows where each gradient belongs. */
const picking: Rule = (graph, { type, inputs, attributes }, back) => {
  const x = itemAt(inputs, 0);
  const flat = (value: Value): Value => graph.node('Reshape', [value, graph.integers(-1)]);
  const whole = (value: number): Value => graph.cast(graph.scalar(value), 'INT64');
  const shape = graph.node('Shape', [x]);
  const numbers = graph.node('Reshape', [graph.node('Range', [whole(0), graph.node('Size', [x]), whole(1)]), shape]);
  const picked = graph.node(type, inputs.with(0, numbers), attributes);
  const zeros = flat(graph.node('ConstantOfShape', [shape]));
  const sums = graph.node('ScatterElements', [zeros, flat(picked), flat(back)], { reduction: 'add' });
  return graph.node('Reshape', [sums, shape]);
};

/** A GELU is x (1 + s) / 2, where s is erf(x / √2) or a tanh that is close to it. Its bias, if any, is added first. */
const gelu: Rule = (graph, { type, inputs }, back, index) => {
  const [root, cubic] = [Math.sqrt(2 / Math.PI), 0.044715];
  const x = graph.node('Sum', inputs);
  const square = graph.times(x, x);
  const isExact = type !== 'FastGelu';
  const s = isExact
    ? graph.node('Erf', [graph.times(x, Math.SQRT1_2)])
    : graph.node('Tanh', [graph.times(x, graph.node('Add', [1, graph.times(square, cubic)]), root)]);
  const rise = isExact
    ? graph.node('Exp', [graph.times(square, -0.5)])
    : graph.times(slopeOfTanh(graph, s), graph.node('Add', [1, graph.times(square, 3 * cubic)]));
  const slope = graph.node('Add', [graph.times(graph.node('Add', [s, 1]), 0.5), graph.times(x, rise, root / 2)]);
  return summedTo(graph, graph.times(back, slope), itemAt(inputs, index));
};

const RULES: Readonly<Record<string, Rule>> = {
  Reshape: reshaping,
  Unsqueeze: reshaping,
  Gather: picking,
  GatherElements: picking,
  Slice: picking,
  Gelu: gelu,
  BiasGelu: gelu,
  FastGelu: gelu,
  Relu: (graph, { output }, back) => graph.times(back, graph.node('Sign', [output])),
  Tanh: (graph, { output }, back) => graph.times(back, slopeOfTanh(graph, output)),
  Add: (graph, { inputs }, back, index) => summedTo(graph, back, itemAt(inputs, index)),
  Mul: (graph, { inputs }, back, index) =>
    summedTo(graph, graph.times(back, itemAt(inputs, 1 - index)), itemAt(inputs, index)),

  Transpose(graph, { attributes }, back) {
    const perm = attributes.perm as number[];
    return graph.node('Transpose', [back], { perm: perm.map((_, axis) => perm.indexOf(axis)) });
  },

  Softmax(graph, { output }, back) {
    const expected = graph.node('ReduceSum', [graph.times(back, output), graph.integers(-1)]);
    return graph.times(output, graph.node('Sub', [back, expected]));
  },

  MatMul(graph, { inputs }, back, index) {
    const factors = index === 0 ? [back, itemAt(inputs, 1)] : [itemAt(inputs, 0), back];
    return summedTo(
      graph,
      graph.fused('FusedMatMul', factors, { transA: index, transB: 1 - index }),
      itemAt(inputs, index),
    );
  },

  Gemm(graph, { inputs, attributes: { transB } }, back, index) {
    if (index === 0) return graph.node('Gemm', [back, itemAt(inputs, 1)], { transB: transB ? 0 : 1 });
    if (index === 1) {
      return graph.node('Gemm', transB ? [back, itemAt(inputs, 0)] : [itemAt(inputs, 0), back], { transA: 1 });
    }
    return summedTo(graph, back, itemAt(inputs, index));
  },

  LayerNormalization(graph, { inputs, attributes }, back, index) {
    if (index === 2) return summedTo(graph, back, itemAt(inputs, index));
    const mean = (x: Value): Value => graph.node('ReduceMean', [x, graph.integers(-1)]);
    const centred = (x: Value): Value => graph.node('Sub', [x, mean(x)]);
    const [x, gain, epsilon] = [centred(itemAt(inputs, 0)), itemAt(inputs, 1), attributes.epsilon as { float: number }];
    const deviation = graph.node('Sqrt', [graph.node('Add', [mean(graph.times(x, x)), epsilon.float])]);
    const standard = graph.node('Div', [x, deviation]);
    if (index === 1) return summedTo(graph, graph.times(back, standard), gain);
    const scaled = graph.times(back, gain);
    const along = graph.times(standard, mean(graph.times(scaled, standard)));
    return graph.node('Div', [graph.node('Sub', [centred(scaled), along]), deviation]);
  },
};

function slopeOfTanh(graph: GraphBuilder, tanh: Value): Value {
  return graph.node('Sub', [1, graph.times(tanh, tanh)]);
}

/** Undoes broadcasting: sums the gradient along each axis on which it is longer than `x`. */
function summedTo(graph: GraphBuilder, gradient: Value, x: Value): Value {
  const shapeOf = (value: Value): Value => graph.node('Shape', [value]);
  const [long, short] = [shapeOf(gradient), shapeOf(x)];
  const ones = graph.node('Expand', [graph.integers(1), graph.node('Sub', [shapeOf(long), shapeOf(short)])]);
  const isLonger = graph.node('Greater', [long, graph.node('Concat', [ones, short], { axis: 0 })]);
  const axes = graph.node('Squeeze', [graph.node('NonZero', [isLonger]), graph.integers(0)]);
  return graph.node('Reshape', [graph.node('ReduceSum', [gradient, axes], { noop_with_empty_axes: 1 }), short]);
}
