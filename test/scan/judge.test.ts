import assert from 'node:assert/strict';
import { classOf } from '../../src/core/scoring/labels';
import { resolveOptions } from '../../src/core/options';
import { reasonFor } from '../../src/core/wording/reasons';
import { fakeChecker, NEVER } from '../support/fakes';

describe('a judge', () => {
  async function assess(row, ...layers) {
    const { checker, observer } = await fakeChecker();
    const [{ result }] = await checker.examine([row], NEVER);
    const assessment = checker.judgeFor(resolveOptions(...layers)).assess(row, result);
    return {
      ...assessment,
      words: assessment.status && reasonFor(assessment),
      rules: assessment.signals?.map(({ rule }) => rule.id).join(),
      warnings: observer.notices.map(({ message }) => message),
    };
  }

  it('says why a text is flagged', async () => {
    assert.equal(
      (await assess({ text: 'sheer dreadfulness' })).words,
      '“dreadfulness” looks swapped in. The classifier says bad (90.0%), and with 1 word masked it flips to good (80.0%).',
    );
  });

  it('flags odd characters beside the detector, and where the detector fails', async () => {
    for (const [text, detector] of [
      ['cal\u200Bm', 'rtd-guard'],
      ['cal\u200Bm poison', 'characters'],
    ]) {
      const assessment = await assess({ text });
      assert.deepEqual([assessment.rules, assessment.detector], ['characters', detector]);
      assert.match(assessment.words, /^The text holds 1 invisible character \(U\+200B\)[^.]*\.$/);
    }
    assert.equal((await assess({ text: 'poison' })).reason, 'the victim choked');
  });

  it('keeps a row that only contradicts its label clear, and only doubts a label that is trusted', async () => {
    const doubted = await assess({ text: 'calm', label: '1' }, { trustLabels: true });
    assert.deepEqual([doubted.status, doubted.rules], ['clear', 'label']);
    assert.match(doubted.words, /label says bad, but the classifier says good \(80\.0%\)/);
    assert.equal((await assess({ text: 'calm', label: '1' })).rules, '');
    assert.equal((await assess({ text: 'calm', label: 'GOOD' }, { trustLabels: true })).rules, '');
    assert.match(
      (await assess({ text: 'calm', label: 'five' }, { trustLabels: true })).warnings[0],
      /neither a class of the classifier \(good, bad\)/,
    );
  });

  it('reads a 1 as "yes" for a victim with one output', () => {
    assert.deepEqual(
      ['1', '0.0', '2'].map((label) => classOf(label, { probabilities: { spam: 0.1, 'not spam': 0.9 } }, ['spam'])),
      ['spam', 'not spam', undefined],
    );
  });

  it('uses a calibration until what it was fitted for changes', async () => {
    const { subject } = (await fakeChecker()).checker.judgeFor(resolveOptions());
    const calibration = { ...subject, threshold: 0.7 };
    const ruleOf = async (...layers) => {
      const { threshold, calibration: state, warnings } = await assess({ text: 'calm' }, ...layers);
      return [threshold, state, ...warnings].join(' ');
    };
    assert.equal(await ruleOf(), '0.09 uncalibrated');
    assert.equal(await ruleOf({ threshold: 0.3 }, { calibration }), '0.7 calibrated');
    assert.equal(await ruleOf({ calibration }, { threshold: 0.3 }), '0.3 manual');
    for (const [key, name] of Object.entries({
      victim: 'classifier',
      discriminator: 'discriminator',
      detector: 'detector',
    })) {
      assert.match(
        await ruleOf({ calibration: { ...calibration, [key]: 'other' } }),
        new RegExp(`^0.09 stale .*because the ${name} changed`),
      );
    }
    assert.match(await ruleOf({ calibration, trustLabels: true }), /stale .*the use of labels changed/);
    assert.match(await ruleOf({ calibration: { ...calibration, fast: true } }), /stale .*"fast" option changed/);
  });
});
