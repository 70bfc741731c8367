import assert from 'node:assert/strict';
import { Random } from '../../src/core/statistics/random';
import { HashCounts } from '../../src/numerics/hash-counts';
import { mixed } from '../../src/numerics/minhash';

describe('the counts of hashes', () => {
  it('are those of a Map, also after the table has grown', () => {
    const [random, counts, expected] = [new Random(0), new HashCounts(), new Map()];
    for (let step = 0; step < 20_000; step++) {
      const hash = mixed(random.below(6000));
      assert.equal(counts.add(hash), expected.get(hash) ?? 0);
      expected.set(hash, (expected.get(hash) ?? 0) + 1);
    }
    for (let value = 0; value < 7000; value++) {
      assert.equal(counts.countOf(mixed(value)), expected.get(mixed(value)) ?? 0);
    }
  });
});
