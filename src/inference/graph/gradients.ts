/** Tasks that differentiate a classifier, for one text at a time and in float32. */
import { declared, itemAt } from '../../core/failure';
import { type Architecture, classify, type Head } from './architecture';
import { backward } from './backward';
import type { Task } from './tasks';

/**
 * Its `scores` are, for every token, the length of the gradient by its embedding of the cross-entropy of the answer.
 *
 * @param isIndependent whether each logit goes through a sigmoid of its own. Then only the highest counts.
 */
export function saliencyTask(head: Head, isIndependent: boolean): Task {
  return {
    name: 'gradients',
    build(layers, architecture) {
      const { graph } = layers;
      const { logits } = classify(layers, architecture, head);
      const highest = graph.node('Hardmax', [logits]);
      const answer = isIndependent ? graph.node('Relu', [graph.node('Sign', [logits])]) : highest;
      const errors = graph.node('Sub', [graph.node(isIndependent ? 'Sigmoid' : 'Softmax', [logits]), answer]);
      const lookUp = declared(graph.nodes.find(({ inputs }) => inputs[0] === architecture.names.words));
      const gradients = backward(graph, logits, isIndependent ? graph.times(highest, errors) : errors, [lookUp.output]);
      graph.output('scores', 'FLOAT', graph.node('ReduceL2', [itemAt(gradients, 0), graph.integers(-1)]));
    },
  };
}

/** Its `scores` are the gradients of the answer's negative entropy by the weights `inLastLayer`, end to end. */
export function certaintyTask(head: Head, isIndependent: boolean): Task {
  return {
    name: 'gradients',
    build(layers, architecture) {
      const { graph } = layers;
      const { logits } = classify(layers, architecture, head);
      const shares = graph.node(isIndependent ? 'Sigmoid' : 'Softmax', [logits]);
      const weighted = graph.times(shares, logits);
      const expected = isIndependent ? weighted : graph.node('ReduceSum', [weighted, graph.integers(-1)]);
      const errors = graph.times(shares, graph.node('Sub', [logits, expected]));
      const gradients = backward(graph, logits, errors, inLastLayer(architecture, [...layers.weights.keys()]));
      const flat = gradients.map((gradient) => graph.node('Reshape', [gradient, graph.integers(1, -1)]));
      graph.output('scores', 'FLOAT', graph.node('Concat', flat, { axis: 1 }));
    },
  };
}

export function inLastLayer({ names, depth }: Architecture, weights: readonly string[]): string[] {
  return weights.filter((name) => name.startsWith(`${names.layer(depth - 1)}.`));
}
