/** Tasks that differentiate a classifier, for one text at a time and in float32. */
import { declared } from '../../core/failure';
import { type Architecture, classify } from './architecture';
import { backward } from './backward';
import type { Value } from './builder';
import type { Layers } from './layers';
import type { Task } from './tasks';

/** Gives the graph's `scores`. `isIndependent` says that each logit goes through a sigmoid of its own. */
export type Gradients = (layers: Layers, architecture: Architecture, logits: Value, isIndependent: boolean) => Value;

export function gradientTask(gradients: Gradients, isMultiLabel: boolean): Task {
  return {
    name: 'gradients',
    build(layers, architecture) {
      const head = declared(architecture.heads.classification);
      const isIndependent = isMultiLabel || layers.checkpoint.shapeOf(head.tensor)[0] === 1;
      const { logits } = classify(layers, architecture, head);
      layers.graph.output('scores', 'FLOAT', gradients(layers, architecture, logits, isIndependent));
    },
  };
}

/** For every token, the length of the gradient by its embedding of the cross-entropy of the highest logit. */
export const saliency: Gradients = ({ graph }, { names }, logits, isIndependent) => {
  const highest = graph.node('Hardmax', [logits]);
  const answer = isIndependent ? graph.node('Relu', [graph.node('Sign', [logits])]) : highest;
  const errors = graph.node('Sub', [graph.node(isIndependent ? 'Sigmoid' : 'Softmax', [logits]), answer]);
  const lookUp = declared(graph.nodes.find(({ inputs }) => inputs[0] === names.words));
  const gradients = backward(graph, logits, isIndependent ? graph.times(highest, errors) : errors, [lookUp.output]);
  return graph.node('ReduceL2', [...gradients, graph.integers(-1)]);
};

/** The gradients of the answer's negative entropy by the weights `inLastLayer`, end to end. */
export const certainty: Gradients = ({ graph, weights }, architecture, logits, isIndependent) => {
  const shares = graph.node(isIndependent ? 'Sigmoid' : 'Softmax', [logits]);
  const weighted = graph.times(shares, logits);
  const expected = isIndependent ? weighted : graph.node('ReduceSum', [weighted, graph.integers(-1)]);
  const errors = graph.times(shares, graph.node('Sub', [logits, expected]));
  const gradients = backward(graph, logits, errors, inLastLayer(architecture, [...weights.keys()]));
  const flat = gradients.map((gradient) => graph.node('Reshape', [gradient, graph.integers(1, -1)]));
  return graph.node('Concat', flat, { axis: 1 });
};

export function inLastLayer({ names, depth }: Architecture, weights: readonly string[]): string[] {
  return weights.filter((name) => name.startsWith(`${names.layer(depth - 1)}.`));
}
