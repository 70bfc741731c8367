import { itemAt } from '../../core/failure';
import type { Dimensions, Input } from '../graph/layers';

/** One text's part in a run of the graph. */
export interface Sequence {
  readonly ids: readonly number[];
  /** 1 for the ids of a pair's second text, where the tokenizer tells them apart. */
  readonly types?: readonly number[];
  /** Which of the ids to give results for. */
  readonly asked: readonly number[];
}

export type PackedInputs = Record<Input, { data: Int32Array; dims: number[] }>;

/** `firstPosition` is above 0 for RoBERTa, where a padding token in the text takes the position before it, and no turn. */
export function pack(
  sequences: readonly Sequence[],
  width: number,
  { firstPosition, tokenTypes }: Dimensions,
): PackedInputs {
  const padding = firstPosition - 1;
  const [grid, mask] = [new Int32Array(sequences.length * width), new Int32Array(sequences.length * width)];
  const ids: number[] = [];
  const types: number[] = [];
  const positions: number[] = [];
  const cells: number[] = [];
  const asked: number[] = [];
  for (const [row, sequence] of sequences.entries()) {
    for (const index of sequence.asked) asked.push(ids.length + index);
    let position = firstPosition;
    for (let column = 0; column < sequence.ids.length; column++) {
      const [id, cell] = [itemAt(sequence.ids, column), row * width + column];
      grid[cell] = ids.length;
      mask[cell] = 1;
      ids.push(id);
      types.push(tokenTypes > 1 ? (sequence.types?.[column] ?? 0) : 0);
      positions.push(id === padding ? padding : position++);
      cells.push(cell);
    }
  }
  const list = (values: number[]): PackedInputs['ids'] => ({ data: Int32Array.from(values), dims: [values.length] });
  const dims = [sequences.length, width];
  return {
    ids: list(ids),
    types: list(types),
    positions: list(positions),
    cells: list(cells),
    asked: list(asked),
    grid: { data: grid, dims },
    mask: { data: mask, dims },
  };
}
