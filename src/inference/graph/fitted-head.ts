/** The graphs of a head that was fitted on a frozen encoder: what it reads, what it says, and how it learns. */
import { itemAt, Problem } from '../../core/failure';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { readFloats } from '../checkpoint/tensor';
import { BYTES_PER_DEVIATION, FEATURE_LIMIT, type HeadParameters, PARAMETERS, shapesOf } from '../fitted-head';
import { GraphBuilder, type Value } from './builder';
import { encode } from './encoder';
import type { Head } from './heads';
import type { Layers } from './layers';

/** `scores` are the outputs of those layers, joined. */
export function featuresHead(taps: readonly number[]): Head {
  return { name: 'features', build: (layers) => layers.graph.output('scores', 'FLOAT', featuresOf(layers, taps)) };
}

/** `scores` are the log-odds that a token was replaced. */
export function fittedHead(taps: readonly number[], weights: Checkpoint): Head {
  return {
    name: 'fitted',
    build(layers) {
      const { graph } = layers;
      const width = taps.length * layers.architecture.hidden;
      const shapes = { ...shapesOf(width, itemAt(weights.shapeOf('hiddenBias'), 0)), mean: [width], scale: [width] };
      const stored = (name: keyof typeof shapes): Value =>
        graph.inlineWeight(name, shapes[name], readFloats(weights.tensor(name, shapes[name])));
      const centred = graph.node('Sub', [featuresOf(layers, taps), stored('mean')]);
      const limits = [-FEATURE_LIMIT, FEATURE_LIMIT].map((limit) => graph.scalar(limit));
      const features = graph.node('Clip', [graph.node('Mul', [centred, stored('scale')]), ...limits]);
      graph.output('scores', 'FLOAT', forward(graph, features, stored).logOdds);
    },
  };
}

/**
 * Takes `features` in bytes, `labels` and the parameters. Gives the gradient of the summed cross-entropy for each
 * parameter, under its name with "Gradient" after it.
 */
export function buildGradientGraph(): Uint8Array {
  const graph = new GraphBuilder();
  const times = (a: Value, b: Value): Value => graph.node('Mul', [a, b]);
  const summed = (rows: Value): Value => graph.node('ReduceSum', [rows, graph.integers(0)], { keepdims: 0 });
  const outer = (a: Value, b: Value): Value => graph.node('Gemm', [a, b], { transA: 1 });

  const axes = {
    hiddenWeight: ['units', 'width'],
    hiddenBias: ['units'],
    outputWeight: ['one', 'units'],
    outputBias: ['one'],
  };
  for (const name of PARAMETERS) graph.input(name, 'FLOAT', axes[name]);
  const bytes = graph.input('features', 'INT8', ['examples', 'width']);
  const features = times(graph.cast(bytes, 'FLOAT'), graph.scalar(1 / BYTES_PER_DEVIATION));
  const { sums, gate, hidden, logOdds } = forward(graph, features, (name) => name);

  const errors = graph.node('Sub', [
    graph.node('Sigmoid', [logOdds]),
    graph.input('labels', 'FLOAT', ['examples', 'one']),
  ]);
  const bell = graph.node('Exp', [times(times(sums, sums), graph.scalar(-0.5))]);
  const slope = graph.node('Add', [gate, times(times(sums, bell), graph.scalar(1 / Math.sqrt(2 * Math.PI)))]);
  const blame = times(times(errors, 'outputWeight'), slope);
  const gradients = {
    hiddenWeight: outer(blame, features),
    hiddenBias: summed(blame),
    outputWeight: outer(errors, hidden),
    outputBias: summed(errors),
  };
  for (const name of PARAMETERS) graph.output(`${name}Gradient`, 'FLOAT', gradients[name]);
  return graph.finish();
}

/** GELU is spelled out, as a sum times its normal distribution function, because its slope needs the parts. */
function forward(
  graph: GraphBuilder,
  features: Value,
  parameter: (name: keyof HeadParameters) => Value,
): Record<'sums' | 'gate' | 'hidden' | 'logOdds', Value> {
  const dense = (x: Value, layer: 'hidden' | 'output'): Value =>
    graph.node('Gemm', [x, parameter(`${layer}Weight`), parameter(`${layer}Bias`)], { transB: 1 });
  const sums = dense(features, 'hidden');
  const erf = graph.node('Erf', [graph.node('Mul', [sums, graph.scalar(Math.SQRT1_2)])]);
  const gate = graph.node('Mul', [graph.node('Add', [erf, graph.scalar(1)]), graph.scalar(0.5)]);
  const hidden = graph.node('Mul', [sums, gate]);
  return { sums, gate, hidden, logOdds: dense(hidden, 'output') };
}

/** The layers above the highest tap are left out of the graph, so their weights are never read. */
function featuresOf(layers: Layers, taps: readonly number[]): Value {
  const depth = Math.max(...taps);
  if (depth < 1 || depth > layers.architecture.layers) {
    throw new Problem(
      `the head's highest layer is ${depth}, but the encoder has layers 1 to ${layers.architecture.layers}`,
    );
  }
  const { states, inputs, below } = encode(layers, { depth });
  const parts = taps.map((tap) => (tap === depth ? states : layers.rows(itemAt(below, tap), inputs.asked)));
  return layers.widened(layers.graph.node('Concat', parts, { axis: 1 }));
}
