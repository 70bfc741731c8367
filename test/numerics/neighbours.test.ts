import assert from 'node:assert/strict';
import { Random } from '../../src/core/statistics/random';
import { NeighbourIndex } from '../../src/numerics/neighbours';

describe('the index of neighbours', () => {
  it('finds nearly every blurred vector among thousands', () => {
    const random = new Random(1);
    const noise = (size: number) => Math.round(size * (2 * random.fraction() - 1));
    const vectors = Array.from({ length: 5000 }, () => Int8Array.from({ length: 48 }, () => noise(80)));
    const index = new NeighbourIndex(vectors);
    assert.ok([...index.growth()].length > 0);
    const blurred = vectors.slice(0, 200).map((vector) => vector.map((value) => value + noise(35)));
    const found = blurred.filter((vector, position) => index.nearestTo(vector, 1)[0].index === position);
    assert.ok(found.length >= 196, String(found.length));
  });
});
