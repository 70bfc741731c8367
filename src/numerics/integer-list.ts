/** Whole numbers, kept outside the heap. Many short arrays in one list take a third of the memory that they would apart. */
export class IntegerList {
  length = 0;
  private values = new Int32Array(1024);

  /** Gives the position of the first. */
  append(values: ArrayLike<number>): number {
    const start = this.length;
    this.length += values.length;
    if (this.length > this.values.length) {
      const larger = new Int32Array(Math.ceil(1.5 * this.length));
      larger.set(this.values);
      this.values = larger;
    }
    this.values.set(values, start);
    return start;
  }

  at(position: number): number {
    return this.values[position] ?? 0;
  }

  /** Not a copy. */
  view(start: number, length: number): Int32Array {
    return this.values.subarray(start, start + length);
  }
}
