/**
 * A linear layer in 8-bit integers.
 *
 * Each token has a scale of its own. Dynamic quantisation would give the whole batch one, and so let a text sway the
 * scores of the others.
 *
 * A few channels of a transformer are many times larger than the rest, and would take up a token's whole range. So
 * inputs and weights are both multiplied, block by block, with a Hadamard matrix. That spreads each such channel over
 * its block and leaves the product as it is (Ashkboos et al. 2024, "QuaRot").
 */
import type { GraphBuilder, Value } from './builder';

/**
 * Without VNNI, x86 adds two products of a byte and a weight in 16 bits, which saturate if weights are any larger. The
 * limit holds on every processor, so that all multiply the same numbers.
 */
const LARGEST_WEIGHT = 64;

/** Larger blocks cost more time, and round no better. */
const LARGEST_BLOCK = 32;

/** Keeps a row of zeros from being divided by zero. */
const TINY = 1e-20;

export interface Matrix {
  readonly name: string;
  /** Row-major, with a row for each output. */
  readonly values: Float32Array;
  readonly outputs: number;
}

/** Rows of `x` times the transpose of the matrix. */
export function int8Product(graph: GraphBuilder, x: Value, matrix: Matrix, ...bias: Value[]): Value {
  const { name, outputs, values } = matrix;
  const inputs = values.length / outputs;
  const { columns, scales } = quantised(matrix);
  // The runtime does these steps once for all the layers that read the same rows.
  const spread = spreadRows(graph, x, inputs);
  const peaks = graph.node('ReduceMax', [graph.node('Abs', [spread]), graph.integers(1)]);
  const steps = graph.node('Max', [graph.times(peaks, 1 / 127), TINY]);
  const zero = graph.inlineWeight('zero point', [], Uint8Array.of(128));
  const bytes = graph.node('QuantizeLinear', [graph.node('Div', [spread, steps]), 1, zero]);

  const product = graph.fused('MatMulIntegerToFloat', [
    bytes,
    graph.inlineWeight(name, [inputs, outputs], columns),
    steps,
    graph.inlineWeight(`${name}.scales`, [outputs], scales),
    zero,
  ]);
  return bias.length > 0 ? graph.node('Add', [product, ...bias]) : product;
}

/** Spread, and transposed as the operator takes it, with a scale for each output. */
export function quantised({ values, outputs }: Omit<Matrix, 'name'>): { columns: Int8Array; scales: Float32Array } {
  const inputs = values.length / outputs;
  const block = blockOf(inputs);
  const [columns, scales, row] = [new Int8Array(values.length), new Float32Array(outputs), new Float32Array(inputs)];
  for (let output = 0; output < outputs; output++) {
    row.set(values.subarray(output * inputs, (output + 1) * inputs));
    spreadInPlace(row, block);
    let peak = TINY;
    for (let input = 0; input < inputs; input++) {
      const size = Math.abs(row[input] ?? 0);
      if (size > peak) peak = size;
    }
    const factor = LARGEST_WEIGHT / peak;
    scales[output] = 1 / (factor * block);
    for (let input = 0; input < inputs; input++) {
      columns[input * outputs + output] = Math.floor((row[input] ?? 0) * factor + 0.5);
    }
  }
  return { columns, scales };
}

function spreadRows(graph: GraphBuilder, x: Value, width: number): Value {
  const block = blockOf(width);
  const hadamard = Float32Array.from({ length: block * block }, (_, cell) => Number(cell % (block + 1) === 0));
  spreadInPlace(hadamard, block);
  const blocks = graph.node('Reshape', [x, graph.integers(-1, block)]);
  const spread = graph.node('Gemm', [blocks, graph.inlineWeight(`Hadamard ${block}`, [block, block], hadamard)]);
  return graph.node('Reshape', [spread, graph.integers(-1, width)]);
}

/** The Walsh-Hadamard transform of each block. Doing it to both factors multiplies their product by the block's size. */
function spreadInPlace(values: Float32Array, block: number): void {
  for (let gap = 1; gap < block; gap *= 2) {
    for (let start = 0; start < values.length; start += 2 * gap) {
      for (let index = start; index < start + gap; index++) {
        const first = values[index] ?? 0;
        const second = values[index + gap] ?? 0;
        values[index] = first + second;
        values[index + gap] = first - second;
      }
    }
  }
}

/** A power of two that divides the width. */
function blockOf(width: number): number {
  return Math.min(LARGEST_BLOCK, width & -width);
}
