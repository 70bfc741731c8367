import assert from 'node:assert/strict';
import { fastOffer } from '../../src/scan/fast-offer';

describe('the offer of a fast scan', () => {
  const checker = (name = 'rtd-plus', precision = 'float32', victim = {}) => ({
    detector: { name },
    models: { victim, placement: { device: 'cpu', precision } },
  });
  const HOURS = { whole: 7200, left: 7200 };

  it('gives its time and its cost', () => {
    assert.match(fastOffer([checker()], HOURS), /take 34 min to 1 h 32 min, and not 2 h 0 min.* 2 points of recall/);
    assert.match(fastOffer([checker('rtd-cascade')], HOURS), /take 60 min to 1 h 44 min.* 1 point of recall/);
  });

  it('is not made where it would gain little, or an unknown amount', () => {
    for (const [one, seconds] of [
      [checker(), { whole: 300, left: 300 }],
      [checker(), { whole: 7200, left: 1800 }],
      [checker('rtd-plus', 'int8'), HOURS],
      [checker('wdr'), HOURS],
      [checker('rtd-plus', 'float32', { fingerprint: {} }), HOURS],
    ]) {
      assert.equal(fastOffer([one], seconds), undefined);
    }
  });
});
