import type { Checkpoint } from '../checkpoint/checkpoint';
import { readFloats } from '../checkpoint/tensor';
import type { Runtime } from '../operations';
import type { Architecture } from './architecture';
import { GraphBuilder, type Value } from './builder';
import type { Activation } from './families';
import { int8Product } from './int8';
import type { WeightSupply } from './weight-supply';

/** A linear layer of the checkpoint: its name, and the shape of its weight as PyTorch stores it. */
export type Linear = readonly [name: string, outputs: number, inputs: number];

export type Dimensions = Pick<
  Architecture,
  'vocabulary' | 'hidden' | 'heads' | 'epsilon' | 'positions' | 'firstPosition' | 'tokenTypes'
>;

/** The building blocks of a transformer, with their weights taken from a checkpoint. */
export class Layers<Shape extends Dimensions = Architecture> {
  readonly graph = new GraphBuilder();

  constructor(
    readonly checkpoint: Checkpoint,
    readonly architecture: Shape,
    private readonly supply: WeightSupply,
    readonly runtime: Runtime,
  ) {}

  weight(name: string, ...shape: number[]): Value {
    const tensor = this.checkpoint.tensor(name, shape);
    // Older files do not align their data. A matrix is only ever copied from, but a vector is computed with where it lies.
    if (shape.length === 1) return this.narrowed(this.graph.inlineWeight(name, shape, readFloats(tensor)));
    return this.narrowed(this.graph.weight(name, shape, this.supply.locate(name, tensor)));
  }

  /** From float32 to the precision of the graph. The runtime converts a weight once, when it loads. */
  narrowed(value: Value): Value {
    return this.runtime.precision === 'float16' ? this.graph.cast(value, 'FLOAT16') : value;
  }

  /** And back. */
  widened(value: Value): Value {
    return this.runtime.precision === 'float16' ? this.graph.cast(value, 'FLOAT') : value;
  }

  /** Rows of `x` times the transpose of `weight`, plus a bias if there is one. */
  product(x: Value, weight: Value, ...bias: Value[]): Value {
    return this.graph.node('Gemm', [x, weight, ...bias], { transB: 1 });
  }

  linear(x: Value, layer: Linear): Value {
    return this.weighted(x, layer, this.biasOf(layer));
  }

  activated(x: Value, layer: Linear, activation: Activation): Value {
    if (activation === 'relu') return this.graph.node('Relu', [this.linear(x, layer)]);
    if (activation === 'tanh') return this.graph.node('Tanh', [this.linear(x, layer)]);
    return this.graph.fused(activation === 'gelu' ? 'BiasGelu' : 'FastGelu', [
      this.weighted(x, layer),
      this.biasOf(layer),
    ]);
  }

  normalized(x: Value, norm: string, size: number): Value {
    const inputs = [x, this.weight(`${norm}.weight`, size), this.weight(`${norm}.bias`, size)];
    return this.graph.node('LayerNormalization', inputs, { epsilon: { float: this.architecture.epsilon } });
  }

  /** norm(linear(x) + residual). The fused SkipLayerNormalization takes twice as long on a CPU. */
  addedAndNormalized(x: Value, layer: Linear, residual: Value, norm: string): Value {
    return this.normalized(this.graph.node('Add', [this.linear(x, layer), residual]), norm, layer[1]);
  }

  rows(table: Value, indices: Value): Value {
    return this.graph.node('Gather', [table, indices]);
  }

  private weighted(x: Value, [name, outputs, inputs]: Linear, ...bias: Value[]): Value {
    // A layer with few outputs gives the answer itself, and costs next to nothing.
    if (this.runtime.precision !== 'int8' || outputs < this.architecture.hidden) {
      return this.product(x, this.weight(`${name}.weight`, outputs, inputs), ...bias);
    }
    const values = readFloats(this.checkpoint.tensor(`${name}.weight`, [outputs, inputs]));
    return int8Product(this.graph, x, { name, values, outputs }, ...bias);
  }

  private biasOf([name, outputs]: Linear): Value {
    return this.weight(`${name}.bias`, outputs);
  }
}
