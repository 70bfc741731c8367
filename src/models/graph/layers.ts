import { itemAt, Problem } from '../../core/failure';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { readFloats } from '../checkpoint/tensor';
import type { Runtime } from '../devices/runtime';
import { GraphBuilder, type Value } from './builder';
import { int8Product } from './int8';
import type { WeightSupply } from './weight-supply';

/** The sizes that every family has. */
export interface Dimensions {
  readonly vocabulary: number;
  readonly hidden: number;
  /** The number of layers. */
  readonly depth: number;
  readonly attentionHeads: number;
  readonly positions: number;
  readonly firstPosition: number;
  readonly tokenTypes: number;
  /** That of layer normalisation. */
  readonly epsilon: number;
}

/**
 * The graph's inputs, all int32, with their axes. The tokens of a batch lie end to end as the rows of one matrix, so no
 * matrix product is spent on padding. Only attention sees them as a grid of texts by positions.
 */
const INPUTS = {
  ids: ['tokens'],
  types: ['tokens'],
  positions: ['tokens'],
  /** For each cell of the grid, the token that stands there. A cell of padding may name any token. */
  grid: ['texts', 'width'],
  /** 1 for a cell with a token of its own, 0 for padding. */
  mask: ['texts', 'width'],
  /** For each token, its cell of the flattened grid. */
  cells: ['tokens'],
  /** The tokens whose results are wanted. */
  asked: ['asked'],
} as const;

export type Input = keyof typeof INPUTS;

/** Layers of the checkpoint. The shape of a linear one's weight is in PyTorch's order. */
type Linear = readonly [name: string, outputs: number, inputs: number, hasBias?: boolean];
type Norm = readonly [name: string, size: number, hasBias?: boolean];

export type Activation = 'gelu' | 'gelu_tanh' | 'relu' | 'tanh';

/** By the name that config.json gives it. */
export function activationNamed(name: string): Activation {
  if (name === 'gelu' || name === 'relu' || name === 'tanh') return name;
  if (name === 'gelu_new' || name === 'gelu_pytorch_tanh') return 'gelu_tanh';
  throw new Problem(`its activation, "${name}", is not supported`);
}

/** The operations that families share. They take their weights from a checkpoint, and see to precision and device. */
export class Layers {
  readonly graph = new GraphBuilder();
  readonly inputs = Object.fromEntries(
    Object.entries(INPUTS).map(([name, axes]) => [name, this.graph.input(name, 'INT32', axes)]),
  ) as Readonly<Record<Input, Value>>;
  /** Those that the graph has used so far, by name. In float32, a weight's value is its name. */
  readonly weights = new Map<string, Value>();

  constructor(
    readonly checkpoint: Checkpoint,
    readonly dimensions: Dimensions,
    private readonly supply: WeightSupply,
    readonly target: Runtime & { readonly isDifferentiated?: boolean },
  ) {}

  weight(name: string, ...shape: number[]): Value {
    const tensor = this.checkpoint.tensor(name, shape);
    // Older files do not align their data. A matrix is only ever copied from, but a vector is computed with where it lies.
    const stored =
      shape.length === 1
        ? this.graph.inlineWeight(name, shape, readFloats(tensor))
        : this.graph.weight(name, shape, this.supply.locate(name, tensor));
    const value = this.weights.get(name) ?? this.narrowed(stored);
    this.weights.set(name, value);
    return value;
  }

  /** Of a linear layer whose size only the checkpoint knows. */
  outputsOf(name: string): number {
    return itemAt(this.checkpoint.shapeOf(`${name}.weight`), 0);
  }

  /** From float32 to the precision of the graph. The runtime converts a weight once, when it loads. */
  narrowed(value: Value): Value {
    return this.target.precision === 'float16' ? this.graph.cast(value, 'FLOAT16') : value;
  }

  /** And back. */
  widened(value: Value): Value {
    return this.target.precision === 'float16' ? this.graph.cast(value, 'FLOAT') : value;
  }

  add(a: Value, b: Value): Value {
    return this.graph.node('Add', [a, b]);
  }

  rows(table: Value, indices: Value): Value {
    return this.graph.node('Gather', [table, indices]);
  }

  columns(x: Value, first: number, count: number): Value {
    return this.graph.node('Slice', [x, ...[first, first + count, 1].map((bound) => this.graph.integers(bound))]);
  }

  /** Rows of `x` times the transpose of `weight`, plus a bias if there is one. */
  product(x: Value, weight: Value, ...bias: Value[]): Value {
    return this.graph.node('Gemm', [x, weight, ...bias], { transB: 1 });
  }

  linear(x: Value, [name, outputs, inputs, hasBias = true]: Linear): Value {
    // A layer with few outputs gives the answer itself, and costs next to nothing.
    if (this.target.precision !== 'int8' || outputs < this.dimensions.hidden) {
      return this.product(x, this.weight(`${name}.weight`, outputs, inputs), ...this.bias(name, outputs, hasBias));
    }
    const values = readFloats(this.checkpoint.tensor(`${name}.weight`, [outputs, inputs]));
    return int8Product(this.graph, x, { name, values, outputs }, ...this.bias(name, outputs, hasBias));
  }

  activation(x: Value, activation: Activation): Value {
    if (activation === 'relu' || activation === 'tanh') {
      return this.graph.node(activation === 'relu' ? 'Relu' : 'Tanh', [x]);
    }
    return this.graph.fused(activation === 'gelu' ? 'Gelu' : 'FastGelu', [x]);
  }

  /** A linear layer and its activation. A GELU adds the bias itself, which saves a step. */
  activated(x: Value, layer: Linear, activation: Activation): Value {
    const [name, outputs, inputs, hasBias = true] = layer;
    if (!hasBias || activation === 'relu' || activation === 'tanh') {
      return this.activation(this.linear(x, layer), activation);
    }
    const parts = [this.linear(x, [name, outputs, inputs, false]), this.weight(`${name}.bias`, outputs)];
    return this.graph.fused(activation === 'gelu' ? 'BiasGelu' : 'FastGelu', parts);
  }

  normalized(x: Value, [name, size, hasBias = true]: Norm): Value {
    const inputs = [x, this.weight(`${name}.weight`, size), ...this.bias(name, size, hasBias)];
    return this.graph.node('LayerNormalization', inputs, { epsilon: { float: this.dimensions.epsilon } });
  }

  private bias(name: string, size: number, isPresent: boolean): Value[] {
    return isPresent ? [this.weight(`${name}.bias`, size)] : [];
  }
}
