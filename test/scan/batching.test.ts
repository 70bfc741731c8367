import assert from 'node:assert/strict';
import { setImmediate as nextTick } from 'node:timers/promises';
import { range } from 'd3-array';
import { Batching } from '../../src/scan/batching';

describe('batches', () => {
  const COST = 100;
  /** Works through rows at so many a second, and gives the batches and the most that were under way at once. */
  async function run(batching: Batching, rows: number, rate: number) {
    let [underWay, most] = [0, 0];
    const work = async (batch: number[]) => {
      most = Math.max(most, ++underWay);
      // Later batches end sooner.
      for (let turns = 40 - 10 * underWay; turns > 0; turns--) await nextTick();
      batching.took(COST * batch.length, batch.length / rate);
      underWay--;
      return batch;
    };
    const batches = [];
    for await (const batch of batching.run(
      batching.cut(range(rows), () => COST),
      work,
    )) {
      batches.push(batch);
    }
    assert.deepEqual(batches.flat(), range(rows));
    return { sizes: batches.map(({ length }) => length), most };
  }

  it('stay within a few seconds of a slow victim', async () => {
    const { sizes, most } = await run(new Batching(true), 400, 2);
    assert.ok(sizes.slice(1).every((size) => size / 2 <= 5));
    assert.equal(most, 1);
  });

  it('grow and overlap on a quick device, and keep their order', async () => {
    const { sizes, most } = await run(new Batching(true), 20_000, 5000);
    assert.deepEqual([Math.max(...sizes), most], [1000, 4]);
  });

  it('never overlap for a victim outside', async () => {
    assert.equal((await run(new Batching(false), 20_000, 5000)).most, 1);
  });
});
