import assert from 'node:assert/strict';
import { fastOffer } from '../../src/scan/fast-offer';

describe('the offer of a fast scan', () => {
  const checker = (models = {}, name = 'rtd-cascade') => ({
    detector: { name },
    models: {
      victim: {},
      discriminator: { name: 'builtin-2@0123' },
      placement: { device: 'cpu', precision: 'int8', othersPrecision: 'float32' },
      ...models,
    },
  });
  const HOURS = { whole: 7200, left: 7200 };

  it('gives the measured gain, its cost and the time', () => {
    assert.match(fastOffer([checker()], HOURS), /1\.6 times as quick.* a point of recall.* 75 min, and not 2 h/);
  });

  it('is not made where it would gain little, or an amount that was not measured', () => {
    for (const [one, seconds] of [
      [checker(), { whole: 300, left: 300 }],
      [checker(), { whole: 7200, left: 1800 }],
      [checker({}, 'rtd-plus'), HOURS],
      [checker({ placement: { device: 'cpu', precision: 'int8' } }), HOURS],
      [checker({ placement: { device: 'cuda', precision: 'float32' } }), HOURS],
      [checker({ discriminator: { name: 'google/electra-base-discriminator@0123' } }), HOURS],
      [checker({ victim: { isStandIn: true } }), HOURS],
      [checker({ victim: { fingerprint: {} } }), HOURS],
      [checker({ victim: undefined }), HOURS],
    ]) {
      assert.equal(fastOffer([one], seconds), undefined);
    }
  });
});
