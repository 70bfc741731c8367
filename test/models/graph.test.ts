import assert from 'node:assert/strict';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { Random } from '../../src/core/statistics/random';
import { architectureOf } from '../../src/models/families';
import { folderSource } from '../../src/models/files/file-source';
import { classify } from '../../src/models/graph/architecture';
import { Attention } from '../../src/models/graph/attention';
import { backward } from '../../src/models/graph/backward';
import { GraphBuilder } from '../../src/models/graph/builder';
import { selectFiles } from '../../src/models/files/model-files';
import { Transformer } from '../../src/models/process/transformer';
import { assertClose } from '../support/assertions';
import { tinyModel } from '../support/files';

describe('the backward pass', () => {
  const random = new Random(0);
  const noise = (shape: number[]) =>
    new Tensor(
      new Float32Array(shape.reduce((a, b) => a * b)).map(() => 2 * random.fraction() - 1),
      shape,
    );
  const of =
    (type: string, attributes = {}) =>
    (graph, inputs) =>
      graph.node(type, inputs, attributes);
  const fused = (type: string) => (graph, inputs) => graph.fused(type, inputs);

  /** What the classifiers' own checks against PyTorch do not reach. Each is the inputs' shapes, and a forward pass. */
  const cases = {
    'a sum that broadcasts both sides': ['2x1x3 4x1', of('Add')],
    'a product that broadcasts': ['2x3 3', of('Mul')],
    'a value that is used twice': ['2x3', (graph, [x]) => graph.times(x, x)],
    'a matrix product that broadcasts': ['2x3x4 4x2', of('MatMul')],
    'a linear layer with a row for each input': ['2x3 3x4 4', of('Gemm')],
    'a normalisation without a bias': ['2x5 5', of('LayerNormalization', { epsilon: { float: 0.1 } })],
    'a transposition that is not its own inverse': ['2x3x4', of('Transpose', { perm: [1, 2, 0] })],
    'a GELU': ['2x3', fused('Gelu')],
    'a GELU by tanh': ['2x3 3', fused('FastGelu')],
    'a slice': ['2x5', (graph, [x]) => graph.node('Slice', [x, ...[1, 3, 1].map((bound) => graph.integers(bound))])],
    'a column that is picked twice': [
      '2x3',
      (graph, [x]) => graph.node('Gather', [x, graph.integers(2, 0, 2)], { axis: 1 }),
    ],
    'picked elements': ['4', (graph, [x]) => graph.node('GatherElements', [x, graph.integers(3, 3, 1)])],
  };
  for (const [title, [shapes, forward]] of Object.entries(cases)) {
    it(`agrees with finite differences for ${title}`, async () => {
      const graph = new GraphBuilder();
      const feeds = Object.fromEntries(
        shapes.split(' ').map((shape, index) => [`x${index}`, noise(shape.split('x').map(Number))]),
      );
      const inputs = Object.keys(feeds).map((name) =>
        graph.input(
          name,
          'FLOAT',
          feeds[name].dims.map((_, axis) => `${name} ${axis}`),
        ),
      );
      const result = forward(graph, inputs);
      // The loss is the sum of the result's sines.
      const gradients = backward(graph, result, graph.node('Cos', [result]), inputs);
      graph.output('result', 'FLOAT', result);
      for (const [index, name] of inputs.entries()) graph.output(`by ${name}`, 'FLOAT', gradients[index]);
      const session = await InferenceSession.create(graph.finish());
      const outputs = await session.run(feeds);

      for (const name of inputs) {
        const { data, dims } = feeds[name];
        const lossWith = async (index: number, nudge: number) => {
          const { result } = await session.run({
            ...feeds,
            [name]: new Tensor(data.with(index, data[index] + nudge), dims),
          });
          return [...result.data].reduce((sum, value) => sum + Math.sin(value), 0);
        };
        const slopes = [];
        for (const index of data.keys()) {
          slopes.push(((await lossWith(index, 0.005)) - (await lossWith(index, -0.005))) / 0.01);
        }
        assert.deepEqual(outputs[`by ${name}`].dims, dims);
        assertClose([...outputs[`by ${name}`].data], slopes, 1e-3);
      }
    });
  }

  it('names an operation that it has no rule for', () => {
    const graph = new GraphBuilder();
    const x = graph.input('x', 'FLOAT', ['size']);
    assert.throws(() => backward(graph, graph.node('Floor', [x]), x, [x]), /Floor operation/);
  });
});

describe('a family', () => {
  const scoresOf = async (build) => {
    const model = { folder: tinyModel('bert-classifier'), device: 'cpu', precision: 'float32' };
    const transformer = await Transformer.load(model, await selectFiles(folderSource(model.folder)), () => ({
      name: 'features',
      build: (layers, architecture) => layers.graph.output('scores', 'FLOAT', build(layers, architecture)),
    }));
    const outputs = await transformer.run(
      [
        [2, 20, 30, 3],
        [2, 40, 3],
      ].map((ids) => ({ ids, asked: [0] })),
    );
    return outputs.flatMap(({ scores }) => [...scores]);
  };

  it("may give its own attention scores, and still no token sees another text's or the padding", async () => {
    const words = (layers, { names, vocabulary, hidden }) =>
      layers.rows(layers.weight(names.words, vocabulary, hidden), layers.inputs.ids);
    const firstOf = (layers) => (rows) => layers.rows(rows, layers.inputs.asked);
    const withEqualScores = await scoresOf((layers, architecture) => {
      const { graph } = layers;
      const x = words(layers, architecture);
      const scores = (queries, keys) =>
        graph.times(graph.node('MatMul', [queries, graph.node('Transpose', [keys], { perm: [0, 1, 3, 2] })]), 0);
      return new Attention(layers, { scores }).of(x, x, x, firstOf(layers));
    });
    const withEmptyQueries = await scoresOf((layers, architecture) => {
      const x = words(layers, architecture);
      return new Attention(layers).of(layers.graph.times(x, 0), x, x, firstOf(layers));
    });
    assertClose(withEqualScores, withEmptyQueries, 1e-6);
  });

  it('may pool the states of all tokens for its classifier', async () => {
    const logitsWith = (pool) =>
      scoresOf(
        (layers, architecture) => classify(layers, architecture, { ...architecture.heads.classification, pool }).logits,
      );
    const usual = await logitsWith(undefined);
    // Among all the tokens the short text comes first, and so the long one starts at 3.
    const swapped = await logitsWith((layers, states) => layers.rows(states, layers.graph.integers(3, 0)));
    assertClose(swapped, [...usual.slice(3), ...usual.slice(0, 3)], 1e-5);
  });

  const bert = {
    model_type: 'bert',
    vocab_size: 9,
    hidden_size: 8,
    intermediate_size: 8,
    num_hidden_layers: 1,
    num_attention_heads: 2,
  };
  const refusals = {
    'a missing size': [{ hidden_size: null }, /no valid hidden_size/],
    'a size that is no number': [{ vocab_size: '9' }, /no valid vocab_size/],
    'heads that do not divide the width': [{ num_attention_heads: 3 }, /hidden size of 8 among 3 heads/],
    'an unknown activation': [{ hidden_act: 'mish' }, /"mish", is not supported/],
    'a decoder': [{ is_decoder: true }, /set up as a decoder/],
    'a name that every object has': [{ model_type: 'constructor' }, /is none of bert, deberta-v2, distilbert/],
  };
  for (const [title, [keys, reason]] of Object.entries(refusals)) {
    it(`refuses ${title} from config.json alone`, () =>
      assert.match(architectureOf({ ...bert, ...keys }).reason, reason));
  }
});
