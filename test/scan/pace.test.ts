import assert from 'node:assert/strict';
import { stopwatch } from '../../src/scan/pace';

describe("a stage's time left", () => {
  it('goes by the last seconds, and not by what the cache gave at once', () => {
    let now = 0;
    const timed = stopwatch(() => now);
    assert.equal(timed(0, 10_000).secondsLeft, undefined);
    now = 100;
    timed(9000, 10_000);
    const latest = Array.from({ length: 20 }, (_, step) => ((now += 1000), timed(9010 + 10 * step, 10_000))).at(-1);
    assert.deepEqual([latest.rate, latest.secondsLeft], [10, 80]);
  });
});
