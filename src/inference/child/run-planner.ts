import { itemAt, messageOf, Problem } from '../../core/failure';
import type { Sequence } from './packing';

const OUT_OF_MEMORY = /out of memory|outofmemory|failed to allocate|bad.alloc|ALLOC_FAILED|exceeds the max.*buffer/i;

/** Groups sequences into runs of the graph, and makes the runs smaller for good when memory runs out. */
export class RunPlanner {
  /**
   * @param mostCells of attention's padded grid, which is why texts of like length go together.
   * @param mostAsked tokens in one run, unless one text alone has more.
   */
  constructor(
    private mostCells: number,
    private readonly mostAsked: number,
  ) {}

  /** Calls `run` with lists of indices, until each sequence that asks for anything has been in one that succeeded. */
  async runAll(sequences: readonly Sequence[], run: (indices: readonly number[]) => Promise<void>): Promise<void> {
    const lengthOf = (index: number): number => itemAt(sequences, index).ids.length;
    const askedBy = (index: number): number => itemAt(sequences, index).asked.length;
    const waiting = [...sequences.keys()]
      .filter((index) => askedBy(index) > 0)
      .sort((a, b) => lengthOf(a) - lengthOf(b));
    while (waiting.length > 0) {
      let asked = 0;
      const firstLeftOut = waiting.findIndex(
        (index, place) => (asked += askedBy(index)) > this.mostAsked || (place + 1) * lengthOf(index) > this.mostCells,
      );
      const batch = firstLeftOut < 0 ? [...waiting] : waiting.slice(0, Math.max(1, firstLeftOut));
      try {
        await run(batch);
        waiting.splice(0, batch.length);
      } catch (error) {
        if (!OUT_OF_MEMORY.test(messageOf(error))) throw error;
        if (batch.length === 1) {
          throw new Problem('The device is out of memory even for one text. Use the CPU, float16 or a smaller model.');
        }
        this.mostCells = (batch.length * lengthOf(itemAt(batch, batch.length - 1))) / 2;
      }
    }
  }
}
