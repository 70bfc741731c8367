/** Reverse-mode differentiation. Each operation writes its forward nodes, and notes how to write its backward ones. */
import { declared } from '../../core/failure';
import type { Value } from './builder';
import type { Activation } from './families';
import type { Layers, Linear } from './layers';

/** Every value is [tokens, features], of one text. */
export class Tape {
  private readonly steps: (() => void)[] = [];
  private readonly gradients = new Map<Value, Value>();

  /** @param isTrained says by a weight's name whether its gradient is wanted. */
  constructor(
    private readonly layers: Layers,
    private readonly isTrained: (name: string) => boolean,
  ) {}

  /** @param gradient of the loss, by the output. */
  backFrom(output: Value, gradient: Value): void {
    this.gradients.set(output, gradient);
    for (const step of this.steps.toReversed()) step();
  }

  /** A weight's value is its name. */
  gradientBy(value: Value): Value {
    return declared(this.gradients.get(value));
  }

  add(a: Value, b: Value): Value {
    return this.record(this.op('Add', a, b), (back) => ({ [a]: back, [b]: back }));
  }

  linear(x: Value, layer: Linear): Value {
    const { graph } = this.layers;
    const [weight, bias] = [`${layer[0]}.weight`, `${layer[0]}.bias`];
    return this.record(this.layers.linear(x, layer), (back) => ({
      [x]: graph.node('Gemm', [back, weight]),
      ...(this.isTrained(weight) && {
        [weight]: graph.node('Gemm', [back, x], { transA: 1 }),
        [bias]: this.overTokens(back),
      }),
    }));
  }

  normalized(x: Value, norm: string, size: number): Value {
    const { op, mean, times, layers } = this;
    const [gain, bias] = [layers.weight(`${norm}.weight`, size), layers.weight(`${norm}.bias`, size)];
    const centred = op('Sub', x, mean(x));
    const deviation = op('Sqrt', op('Add', mean(times(centred, centred)), layers.architecture.epsilon));
    const standard = op('Div', centred, deviation);
    return this.record(op('Add', times(standard, gain), bias), (back) => {
      const scaled = times(back, gain);
      const free = op('Sub', op('Sub', scaled, mean(scaled)), times(standard, mean(times(scaled, standard))));
      return {
        [x]: op('Div', free, deviation),
        ...(this.isTrained(gain) && { [gain]: this.overTokens(times(back, standard)), [bias]: this.overTokens(back) }),
      };
    });
  }

  activated(x: Value, activation: Activation): Value {
    const { value, slope } = this.curveOf(x, activation);
    return this.record(value, (back) => ({ [x]: this.times(back, slope) }));
  }

  attention(query: Value, key: Value, value: Value): Value {
    const { op, times } = this;
    const {
      graph,
      architecture: { hidden, heads },
    } = this.layers;
    const turned = (tensor: Value, perm = [0, 2, 1]): Value => graph.node('Transpose', [tensor], { perm });
    const split = (rows: Value): Value =>
      turned(op('Reshape', rows, graph.integers(-1, heads, hidden / heads)), [1, 0, 2]);
    const joined = (byHead: Value): Value => op('Reshape', turned(byHead, [1, 0, 2]), graph.integers(-1, hidden));
    const scale = Math.sqrt(heads / hidden);
    const [queries, keys, values] = [split(query), split(key), split(value)];
    const weights = op('Softmax', times(op('MatMul', queries, turned(keys)), scale));
    return this.record(joined(op('MatMul', weights, values)), (back) => {
      const byHead = split(back);
      const byWeight = op('MatMul', byHead, turned(values));
      const byScore = times(weights, op('Sub', byWeight, this.sum(times(byWeight, weights))), scale);
      return {
        [query]: joined(op('MatMul', byScore, keys)),
        [key]: joined(op('MatMul', turned(byScore), queries)),
        [value]: joined(op('MatMul', turned(weights), byHead)),
      };
    });
  }

  firstRow(x: Value): Value {
    const { op } = this;
    const { graph } = this.layers;
    return this.record(op('Gather', x, graph.integers(0)), (back) => ({
      [x]: op('ScatterND', this.times(x, 0), op('Unsqueeze', graph.integers(0), graph.integers(0)), back),
    }));
  }

  /** A node that is not recorded. */
  readonly op = (type: string, ...inputs: (Value | number)[]): Value => {
    const { graph } = this.layers;
    return graph.node(
      type,
      inputs.map((input) => (typeof input === 'number' ? graph.scalar(input) : input)),
    );
  };

  readonly times = (first: Value, ...others: (Value | number)[]): Value =>
    others.reduce<Value>((product, factor) => this.op('Mul', product, factor), first);

  /** These two are over the last axis, and keep it. */
  readonly sum = (x: Value): Value => this.op('ReduceSum', x, this.layers.graph.integers(-1));
  private readonly mean = (x: Value): Value => this.op('ReduceMean', x, this.layers.graph.integers(-1));

  private overTokens(x: Value): Value {
    return this.op('ReduceSum', x, this.layers.graph.integers(0));
  }

  private curveOf(x: Value, activation: Activation): { value: Value; slope: Value } {
    const { op, times } = this;
    if (activation === 'relu' || activation === 'tanh') {
      const value = op(activation === 'relu' ? 'Relu' : 'Tanh', x);
      return { value, slope: activation === 'relu' ? op('Sign', value) : op('Sub', 1, times(value, value)) };
    }
    // A GELU is x (1 + s) / 2, where s is erf(x / √2) or a tanh that is close to it.
    const [root, cubic, square] = [Math.sqrt(2 / Math.PI), 0.044715, times(x, x)];
    const isExact = activation === 'gelu';
    const s = isExact
      ? op('Erf', times(x, Math.SQRT1_2))
      : op('Tanh', times(x, op('Add', 1, times(square, cubic)), root));
    const rise = isExact
      ? op('Exp', times(square, -0.5))
      : times(op('Sub', 1, times(s, s)), op('Add', 1, times(square, 3 * cubic)));
    const gate = times(op('Add', 1, s), 0.5);
    return { value: times(x, gate), slope: op('Add', gate, times(x, rise, root / 2)) };
  }

  /** @param backward from the gradient by the output to those by the inputs. */
  private record(output: Value, backward: (back: Value) => Record<Value, Value>): Value {
    this.steps.push(() => {
      for (const [input, gradient] of Object.entries(backward(this.gradientBy(output)))) {
        const earlier = this.gradients.get(input);
        this.gradients.set(input, earlier === undefined ? gradient : this.op('Add', earlier, gradient));
      }
    });
    return output;
  }
}
