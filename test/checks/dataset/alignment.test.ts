import assert from 'node:assert/strict';
import { align, countInCommon } from '../../../src/checks/dataset/features/alignment';
import { Random } from '../../../src/core/statistics/random';

describe('the count of the words that two texts share', () => {
  it('is that of their longest common subsequence, at any length', () => {
    const random = new Random(0);
    for (let trial = 0; trial < 300; trial++) {
      const words = random.pick([2, 8, 5000]);
      const own = Int32Array.from({ length: random.below(130) }, () => random.below(words));
      const other = Int32Array.from(
        [...own].flatMap((word) => random.pick([[word], [word], [], [random.below(words), word]])),
      );
      let lengths = new Array(other.length + 1).fill(0);
      for (const word of own) {
        const next = [0];
        for (const [at, theirs] of other.entries()) {
          next.push(word === theirs ? lengths[at] + 1 : Math.max(next[at], lengths[at + 1]));
        }
        lengths = next;
      }
      const common = lengths[other.length];
      assert.deepEqual([countInCommon(own, other, common), countInCommon(own, other, common + 1)], [common, 0]);
      assert.equal(align(own, other, 0).common.length, common);
    }
  });
});
