import type { Checkpoint } from '../checkpoint/checkpoint';
import type { Architecture } from './architecture';
import { GraphBuilder, type Value } from './builder';
import type { Activation } from './families';

/** A linear layer of the checkpoint: its name, and the shape of its weight as PyTorch stores it. */
export type Linear = readonly [name: string, outputs: number, inputs: number];

/** The building blocks of a transformer, with their weights taken from a checkpoint. */
export class Layers {
  readonly graph = new GraphBuilder();

  constructor(
    readonly checkpoint: Checkpoint,
    readonly architecture: Architecture,
  ) {}

  weight(name: string, ...shape: number[]): Value {
    return this.graph.weight(name, shape, () => this.checkpoint.read(name, shape));
  }

  /** Rows of `x` times the transpose of `weight`, plus a bias if there is one. */
  product(x: Value, weight: Value, ...bias: Value[]): Value {
    return this.graph.node('Gemm', [x, weight, ...bias], { transB: 1 });
  }

  linear(x: Value, layer: Linear): Value {
    return this.product(x, ...this.parameters(layer));
  }

  activated(x: Value, layer: Linear, activation: Activation): Value {
    if (activation === 'relu') return this.graph.node('Relu', [this.linear(x, layer)]);
    if (activation === 'tanh') return this.graph.node('Tanh', [this.linear(x, layer)]);
    const [weight, bias] = this.parameters(layer);
    return this.graph.fused(activation === 'gelu' ? 'BiasGelu' : 'FastGelu', [this.product(x, weight), bias]);
  }

  normalized(x: Value, norm: string, size: number): Value {
    return this.graph.node('LayerNormalization', [x, ...this.normParameters(norm, size)], this.epsilon());
  }

  /** norm(linear(x) + residual) */
  addedAndNormalized(x: Value, layer: Linear, residual: Value, norm: string): Value {
    const [weight, bias] = this.parameters(layer);
    const inputs = [this.product(x, weight), residual, ...this.normParameters(norm, layer[1]), bias];
    return this.graph.fused('SkipLayerNormalization', inputs, this.epsilon());
  }

  rows(table: Value, indices: Value): Value {
    return this.graph.node('Gather', [table, indices]);
  }

  private parameters([name, outputs, inputs]: Linear): [weight: Value, bias: Value] {
    return [this.weight(`${name}.weight`, outputs, inputs), this.weight(`${name}.bias`, outputs)];
  }

  private normParameters(name: string, size: number): [gain: Value, bias: Value] {
    return [this.weight(`${name}.weight`, size), this.weight(`${name}.bias`, size)];
  }

  private epsilon(): { epsilon: { float: number } } {
    return { epsilon: { float: this.architecture.epsilon } };
  }
}
