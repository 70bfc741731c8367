/** The graphs of a head that was fitted on a frozen encoder: what it reads, what it says, and how it learns. */
import { itemAt, Problem } from '../../core/failure';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { readFloats } from '../checkpoint/tensor';
import { BYTES_PER_DEVIATION, FEATURE_LIMIT, PARAMETERS, shapesOf } from '../fitted/head';
import { type Architecture, encode } from './architecture';
import { backward } from './backward';
import { GraphBuilder, type Value } from './builder';
import type { Layers } from './layers';
import type { Task } from './tasks';

/** `scores` are the outputs of the tapped layers, joined. */
export function featuresTask(taps: readonly number[]): Task {
  return {
    name: 'features',
    build: (layers, architecture) => layers.graph.output('scores', 'FLOAT', featuresOf(layers, architecture, taps)),
  };
}

/** `scores` are the log-odds that a token was replaced. */
export function fittedTask(taps: readonly number[], weights: Checkpoint): Task {
  return {
    name: 'fitted',
    build(layers, architecture) {
      const { graph } = layers;
      const width = taps.length * architecture.hidden;
      const shapes = { ...shapesOf(width, itemAt(weights.shapeOf('hiddenBias'), 0)), mean: [width], scale: [width] };
      for (const [name, shape] of Object.entries(shapes)) {
        graph.inlineWeight(name, shape, readFloats(weights.tensor(name, shape)));
      }
      const standard = graph.times(graph.node('Sub', [featuresOf(layers, architecture, taps), 'mean']), 'scale');
      graph.output('scores', 'FLOAT', logOddsOf(graph, graph.node('Clip', [standard, -FEATURE_LIMIT, FEATURE_LIMIT])));
    },
  };
}

/**
 * Takes `features` in bytes, `labels` and the parameters. Gives the gradient of the summed cross-entropy for each
 * parameter, under its name with "Gradient" after it.
 */
export function buildGradientGraph(): Uint8Array {
  const graph = new GraphBuilder();
  graph.input('hiddenWeight', 'FLOAT', ['units', 'width']);
  graph.input('hiddenBias', 'FLOAT', ['units']);
  graph.input('outputWeight', 'FLOAT', ['one', 'units']);
  graph.input('outputBias', 'FLOAT', ['one']);
  const bytes = graph.input('features', 'INT8', ['examples', 'width']);
  const labels = graph.input('labels', 'FLOAT', ['examples', 'one']);
  const logOdds = logOddsOf(graph, graph.times(graph.cast(bytes, 'FLOAT'), 1 / BYTES_PER_DEVIATION));
  const gradients = backward(graph, logOdds, graph.node('Sub', [graph.node('Sigmoid', [logOdds]), labels]), PARAMETERS);
  for (const [index, name] of PARAMETERS.entries()) graph.output(`${name}Gradient`, 'FLOAT', itemAt(gradients, index));
  return graph.finish();
}

/** The graph must hold the `PARAMETERS` under their names. */
function logOddsOf(graph: GraphBuilder, features: Value): Value {
  const dense = (x: Value, layer: 'hidden' | 'output'): Value =>
    graph.node('Gemm', [x, `${layer}Weight`, `${layer}Bias`], { transB: 1 });
  return dense(graph.fused('Gelu', [dense(features, 'hidden')]), 'output');
}

/** The layers above the highest tap are left out of the graph, so their weights are never read. */
function featuresOf(layers: Layers, architecture: Architecture, taps: readonly number[]): Value {
  const depth = Math.max(...taps);
  if (depth < 1 || depth > architecture.depth) {
    throw new Problem(`the head's highest layer is ${depth}, but the encoder has layers 1 to ${architecture.depth}`);
  }
  const { states, levels } = encode(layers, architecture, 'asked', depth);
  const parts = taps.map((tap) => (tap === depth ? states : layers.rows(itemAt(levels, tap), layers.inputs.asked)));
  return layers.widened(layers.graph.node('Concat', parts, { axis: 1 }));
}
