/** Finds sets that overlap, without comparing all pairs (Broder 1997, with the bands of Indyk and Motwani 1998). */

/** Two sets of which a third is shared meet in some band 98 times in 100. */
const BANDS = 32;
const HASHES = 2 * BANDS;

/** Within a bucket, a set is compared with this many before it. A large bucket comes from common elements, and true twins share rarer ones too. */
const NEIGHBOURS = 4;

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
  /** Of each set, 16 bits of the element that comes first under each hash. */
  private readonly signatures: Uint16Array;

  constructor(readonly size: number) {
    this.signatures = new Uint16Array(size * HASHES);
  }

  /** @param elements well-mixed hashes. */
  set(index: number, elements: readonly number[]): void {
    for (let hash = 0; hash < HASHES; hash++) {
      const multiplier = MULTIPLIERS[hash] ?? 1;
      let [least, first] = [Infinity, 0];
      for (const element of elements) {
        const value = Math.imul(element, multiplier);
        if (value < least) {
          least = value;
          first = element;
        }
      }
      this.signatures[index * HASHES + hash] = first >>> 16;
    }
  }

  /**
   * The pairs that meet in a band, the lower index first. A pair may come several times.
   * @param least the share of their union that two sets must seem to have in common.
   */
  *pairs(least: number): Generator<readonly [number, number]> {
    const keys = new BigUint64Array(this.size);
    const halves = new Uint32Array(keys.buffer);
    const buckets = new Uint32Array(this.signatures.buffer);
    for (let band = 0; band < BANDS; band++) {
      for (let index = 0; index < this.size; index++) {
        halves[2 * index] = index;
        halves[2 * index + 1] = buckets[index * BANDS + band] ?? 0;
      }
      keys.sort();
      for (let at = 1; at < this.size; at++) {
        for (
          let before = at - 1;
          before >= at - NEIGHBOURS && halves[2 * before + 1] === halves[2 * at + 1];
          before--
        ) {
          const pair = [halves[2 * before] ?? 0, halves[2 * at] ?? 0] as const;
          if (this.overlapOf(...pair) >= least) yield pair;
        }
      }
    }
  }

  private overlapOf(a: number, b: number): number {
    let same = 0;
    for (let hash = 0; hash < HASHES; hash++) {
      if (this.signatures[a * HASHES + hash] === this.signatures[b * HASHES + hash]) same++;
    }
    return same / HASHES;
  }
}
