/** How often each of many well-mixed hashes has been seen. It takes a few bytes for each, and holds more than a `Map` may. */
export class HashCounts {
  private hashes = new Int32Array(1024);
  /** A slot is free while its count is 0. */
  private counts = new Uint32Array(1024);
  private distinct = 0;

  countOf(hash: number): number {
    return this.counts[this.slotOf(hash | 0)] ?? 0;
  }

  /** Gives its count before. */
  add(hash: number, times = 1): number {
    const slot = this.slotOf(hash | 0);
    const before = this.counts[slot] ?? 0;
    this.hashes[slot] = hash;
    this.counts[slot] = before + times;
    if (before === 0 && 2 * ++this.distinct > this.counts.length) this.grow();
    return before;
  }

  private slotOf(hash: number): number {
    const { hashes, counts } = this;
    let slot = hash & (counts.length - 1);
    while (counts[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) & (counts.length - 1);
    return slot;
  }

  private grow(): void {
    const { hashes, counts } = this;
    this.hashes = new Int32Array(2 * counts.length);
    this.counts = new Uint32Array(2 * counts.length);
    this.distinct = 0;
    counts.forEach((count, slot) => count > 0 && this.add(hashes[slot] ?? 0, count));
  }
}
