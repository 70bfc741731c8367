/** In how many rows each of very many things stands, by its hash. The table may confuse two, which only makes one seem commoner. */
export class RowCounts {
  /** The count, and below it the last row that was counted. */
  private readonly slots: Uint32Array;
  private added = 0;

  /** @param things about how many there will be, repeats included. */
  constructor(things: number) {
    this.slots = new Uint32Array(2 ** Math.min(24, Math.ceil(Math.log2(8 * things + 2))));
  }

  /** The things of one row must come together. */
  add(hash: number, row: number): void {
    const slot = hash & (this.slots.length - 1);
    const known = this.slots[slot] ?? 0;
    const mark = row & ROW_BITS;
    if (known !== 0 && (known & ROW_BITS) === mark) return;
    this.slots[slot] = ((known | ROW_BITS) + 1) | mark;
    this.added++;
  }

  of(hash: number): number {
    return (this.slots[hash & (this.slots.length - 1)] ?? 0) >>> 11;
  }

  /** What a count owes to others, on average. */
  get noise(): number {
    return this.added / this.slots.length;
  }
}

/** Leaves room for counts of two million. */
const ROW_BITS = 2 ** 11 - 1;
