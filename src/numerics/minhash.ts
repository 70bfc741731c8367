/** Finds sets that overlap, without comparing all pairs (Broder 1997, with the bands of Indyk and Motwani 1998). */

/** Two sets of which a third is shared meet in some band 98 times in 100. */
const BANDS = 32;
const HASHES = 2 * BANDS;

/** Within a bucket, a set is compared with this many before it. A large bucket comes from common elements, and true twins share rarer ones too. */
const NEIGHBOURS = 4;

/** So many sets are visited between two pauses. */
const STRETCH = 32;

/** Murmur3's finaliser. Stored sketches depend on it. */
export function mixed(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

export function hashOfRun(values: Int32Array, start: number, length: number): number {
  let hash = 0;
  for (let index = start; index < start + length; index++) hash = mixed(hash + (values[index] ?? 0) + 1);
  return hash;
}

const MULTIPLIERS = Int32Array.from({ length: HASHES }, (_, index) => mixed(index + 1) | 1);

export class MinHashIndex {
  /** Of each set, 16 bits of the element that comes first under each hash. Two hashes make a band. */
  private readonly signatures: Uint16Array;
  private readonly bands: Int32Array;

  constructor(readonly size: number) {
    this.signatures = new Uint16Array(size * HASHES);
    this.bands = new Int32Array(this.signatures.buffer);
  }

  /** @param elements well-mixed hashes. */
  set(index: number, elements: Int32Array): void {
    for (let hash = 0; hash < HASHES; hash++) {
      const multiplier = MULTIPLIERS[hash] ?? 1;
      let least = 0x7fffffff;
      for (const element of elements) least = Math.min(least, Math.imul(element, multiplier));
      // The high bits of a least value say little.
      this.signatures[index * HASHES + hash] = mixed(least);
    }
  }

  /**
   * Visits the pairs that meet in a band, the lower index first. A pair may come several times.
   * @yields now and then, so that the caller can let other work in.
   */
  *meetings(visit: (first: number, second: number) => void): Generator<void> {
    const { size, bands } = this;
    const mask = 2 ** Math.ceil(Math.log2(2 * size + 1)) - 1;
    /** A hash table of the buckets, each with its latest set, and for each set the one before it there. */
    const [latest, before, buckets] = [new Int32Array(mask + 1), new Int32Array(size), new Int32Array(size)];
    for (let band = 0; band < BANDS; band++) {
      latest.fill(-1);
      for (let index = 0; index < size; index++) {
        const bucket = (buckets[index] = bands[index * BANDS + band] ?? 0);
        let slot = mixed(bucket) & mask;
        let other = latest[slot] ?? -1;
        while (other >= 0 && buckets[other] !== bucket) other = latest[(slot = (slot + 1) & mask)] ?? -1;
        latest[slot] = index;
        before[index] = other;
        for (let left = NEIGHBOURS; left > 0 && other >= 0; left--, other = before[other] ?? -1) visit(other, index);
        if (index % STRETCH === 0) yield;
      }
    }
  }

  /** The share of their union that two sets seem to have in common. */
  overlapOf(a: number, b: number): number {
    const { bands } = this;
    let same = 0;
    for (let band = 0; band < BANDS; band++) {
      const gap = (bands[a * BANDS + band] ?? 0) ^ (bands[b * BANDS + band] ?? 0);
      same += Number((gap & 0xffff) === 0) + Number(gap >>> 16 === 0);
    }
    return same / HASHES;
  }
}
