import { itemAt, messageOf, Problem } from '../../core/failure';
import type { Runtime } from '../devices/runtime';
import type { Sequence } from './packing';

/** DirectML gives the code of Windows, with words in the user's language. */
const OUT_OF_MEMORY =
  /out of memory|outofmemory|8007000E|failed to allocate|bad.alloc|ALLOC_FAILED|exceeds the max.*buffer/i;

export interface RunLimits {
  /** Of attention's padded grid, which is why texts of like length go together. */
  readonly cells: number;
  /** Asked tokens, unless one text alone has more. */
  readonly asked: number;
  /** If set, each text is padded to a multiple of this, and never further for the sake of another. */
  readonly widthStep?: number;
}

/**
 * A CPU is quickest when a run stays in its cache, whereas a GPU is kept busy only by large runs. Padding also changes the last bit of
 * attention's sums, and rounding to int8 would blow that up into a score that depends on the other texts.
 */
export function limitsOn({ device, precision }: Runtime): Omit<RunLimits, 'asked'> {
  return { cells: device === 'cpu' ? 512 : 8192, widthStep: precision === 'int8' ? 8 : undefined };
}

/** Groups sequences into runs of the graph, and makes the runs smaller for good when memory runs out. */
export class RunPlanner {
  constructor(private limits: RunLimits) {}

  /** Calls `run` with lists of indices, until each sequence that asks for anything has been in one that succeeded. */
  async runAll(
    sequences: readonly Sequence[],
    run: (indices: readonly number[], width: number) => Promise<void>,
  ): Promise<void> {
    const { widthStep } = this.limits;
    const widths = sequences.map(({ ids }) => (widthStep ?? 1) * Math.ceil(ids.length / (widthStep ?? 1)));
    const widthOf = (index: number): number => itemAt(widths, index);
    const askedBy = (index: number): number => itemAt(sequences, index).asked.length;
    const waiting = [...sequences.keys()].filter((index) => askedBy(index) > 0).sort((a, b) => widthOf(a) - widthOf(b));
    while (waiting.length > 0) {
      let asked = 0;
      const firstLeftOut = waiting.findIndex(
        (index, place) =>
          (asked += askedBy(index)) > this.limits.asked ||
          (place + 1) * widthOf(index) > this.limits.cells ||
          (widthStep !== undefined && widthOf(index) > widthOf(itemAt(waiting, 0))),
      );
      const batch = firstLeftOut < 0 ? [...waiting] : waiting.slice(0, Math.max(1, firstLeftOut));
      const width = widthOf(itemAt(batch, batch.length - 1));
      try {
        await run(batch, width);
        waiting.splice(0, batch.length);
      } catch (error) {
        if (!OUT_OF_MEMORY.test(messageOf(error))) throw error;
        if (batch.length === 1) {
          throw new Problem('The device is out of memory even for one text. Use the CPU, float16 or a smaller model.');
        }
        this.limits = { ...this.limits, cells: (batch.length * width) / 2 };
      }
    }
  }
}
