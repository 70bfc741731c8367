import assert from 'node:assert/strict';
import { queriesOf } from '../../../src/core/query';
import { textOf } from '../../../src/core/span';
import { assertClose } from '../../support/assertions';
import { fakeDetector, NEVER } from '../../support/fakes';

describe('the rtd-guard detector', () => {
  it('masks the top k tokens, asks twice, and squares the shift in the predicted class', async () => {
    const { detector, asked } = await fakeDetector({ topK: 2 });
    const [evidence] = await detector.examine(queriesOf(['sheer and dreadfulness too']), NEVER);
    assert.deepEqual(asked, ['sheer and dreadfulness too', '[MASK] and [MASK] too']);
    assert.deepEqual([evidence.before.label, evidence.masking.after.label], ['bad', 'good']);
    assertClose([evidence.score], [(0.9 - 0.2) ** 2], 1e-12);
  });

  for (const limits of [{ wordLimit: 20 }, { characterLimit: 60 }]) {
    it(`finds an attack at the very end of a long text, with ${JSON.stringify(limits)}`, async () => {
      const { detector } = await fakeDetector(limits);
      const text = `${'It is a calm day. '.repeat(50)}Then dreadfulness`;
      const [evidence] = await detector.examine(queriesOf([text]), NEVER);
      assert.ok(evidence.windowCount > 10 && evidence.score > 0.4);
      assert.equal(evidence.masking.maskedText, text.replace('dreadfulness', '[MASK]'));
      assert.deepEqual(
        evidence.masking.suspects.map((token) => textOf(text, token)),
        ['dreadfulness'],
      );
    });
  }

  it('cuts again when only the masks make a text too long', async () => {
    const { detector } = await fakeDetector({ topK: 5, characterLimit: 30 });
    const [evidence] = await detector.examine(queriesOf(['a b c d e f g h i j']), NEVER);
    assert.ok(evidence.windowCount > 1);
  });

  it('leaves a text unchecked if any window of it fails, and no other text', async () => {
    const { detector } = await fakeDetector({ wordLimit: 5 });
    const [failed, fine] = await detector.examine(queriesOf([`${'calm day '.repeat(10)}poison`, 'calm day']), NEVER);
    assert.deepEqual(failed, { reason: 'the victim choked' });
    assert.equal(fine.score, 0);
  });

  it("asks again with a reviewer's own masks, in the window alone", async () => {
    const { detector, asked } = await fakeDetector({ wordLimit: 6 });
    const text = 'It is a calm day. Then comes some dreadfulness here.';
    const [evidence] = await detector.examine(queriesOf([text]), NEVER);
    const probe = await detector.probe({ text }, evidence, [evidence.masking.tokens.at(-1)], NEVER);
    assert.equal(probe.masking.maskedText, text.replace('here.', '[MASK]'));
    assert.equal(asked.at(-1), probe.masking.maskedText.slice(evidence.window.start));
    assert.equal(probe.score, 0);
  });

  it('deletes words without leaving two spaces', async () => {
    const { detector } = await fakeDetector({ topK: 3, intervention: 'delete' });
    const [evidence] = await detector.examine(queriesOf(['Longer a wordy phrase b']), NEVER);
    assert.equal(evidence.masking.maskedText, 'a b');
  });

  it('says what to do when the victim lacks the token of the intervention', async () => {
    await assert.rejects(fakeDetector({ intervention: 'unknown' }), /has no unknown token.*"delete"/);
  });
});
