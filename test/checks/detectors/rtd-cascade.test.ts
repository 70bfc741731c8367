import assert from 'node:assert/strict';
import { restsOnDoubt } from '../../../src/core/finding';
import { resolveOptions } from '../../../src/core/options';
import { Random } from '../../../src/core/statistics/random';
import { reasonFor } from '../../../src/core/wording/reasons';
import { fitCalibration } from '../../../src/eval/calibration';
import { hoverAt } from '../../../src/server/features/hover';
import { ATTACK, cascadeWith, FLUENT, HARD, ODD, PLAIN } from '../../support/cascade';
import { NEVER } from '../../support/fakes';

const PACE = { signal: NEVER, onProgress: () => undefined };

const random = new Random(0);
const WORDS = ['the', 'plot', 'is', 'good', 'dull', 'plain', 'simple', 'passable', 'offbeat', 'quirky', 'lean', 'film'];
const ROWS = Array.from({ length: 400 }, () => ({
  text: Array.from({ length: 1 + random.below(45) }, () => random.pick(WORDS)).join(' '),
}));

describe('rtd-cascade', () => {
  it('asks once about plain words and a sure answer, and again only where words are odd or the answer is unsure', async () => {
    const { check, seen } = await cascadeWith();
    const found = await check([PLAIN, ODD, ATTACK, FLUENT]);
    assert.deepEqual(
      found.map(({ status, evidence }) => [status, evidence.queries]),
      [
        ['clear', 1],
        ['clear', 2],
        ['flagged', 3],
        ['flagged', 2],
      ],
    );
    assert.equal(seen.victim.length, 8);
  });

  it('takes a second look at slightly odd words only if the victim is unsure, and at very odd ones always', async () => {
    const rows = ['offbeat offbeat offbeat', 'good good offbeat offbeat offbeat', 'good good lean'];
    const found = await (await cascadeWith()).check(rows);
    assert.deepEqual(
      found.map(({ evidence }) => evidence.restoration !== undefined),
      [true, false, true],
    );
  });

  it('leads with the likely original, in the letter case of its suspect, and knows a typo too', async () => {
    const found = await (await cascadeWith()).check([ATTACK, 'Lean is the plot', 'the plot is terrxble']);
    assert.match(reasonFor(found[0]), /^With “thin” for “lean”, the answer turns to bad/);
    assert.deepEqual(
      found.slice(1).map(({ signals }) => signals[0].brief),
      ['with “Thin” for “Lean”, the answer turns', 'with “terrible” for “terrxble”, the answer turns'],
    );
  });

  it('suspects whole words, and never their pieces', async () => {
    const text = 'what a f*ck it isn’t, lean';
    const [{ evidence }] = await (await cascadeWith()).check([text]);
    assert.deepEqual(
      evidence.masking.tokens.map(({ start, end }) => text.slice(start, end)),
      ['what', 'a', 'f*ck', 'it', 'isn’t', ',', 'lean'],
    );
  });

  it('does not take a handle or an address for a swapped word', async () => {
    const found = await (await cascadeWith()).check(['@lean good plot', 'good plot https://t.co/lean', 'lean plot']);
    assert.deepEqual(
      found.map(({ status }) => status),
      ['clear', 'clear', 'flagged'],
    );
  });

  it('leaves a row unchecked when the victim fails on it, and only that row', async () => {
    const found = await (await cascadeWith()).check([`${ATTACK} poison`, `${PLAIN} poison`, ATTACK]);
    assert.deepEqual(
      found.map(({ reason, status }) => reason ?? status),
      ['the victim choked', 'the victim choked', 'flagged'],
    );
  });

  it('asks no model again for a new threshold', async () => {
    const { check, checker } = await cascadeWith();
    await check([PLAIN]);
    const [{ status }] = await check([PLAIN], { threshold: -100 }, checker.fromCacheOnly('no model may run'));
    assert.equal(status, 'flagged');
  });

  it('with trusted labels, lets no sure answer spare slightly odd words, and keeps those results apart', async () => {
    const [trusting, usual] = [await cascadeWith({ trustLabels: true }), await cascadeWith()];
    const [agreed, plain, odd] = await trusting.check([
      { text: ATTACK, label: 'good' },
      { text: 'a dull film', label: 'good' },
      { text: 'good good offbeat offbeat offbeat', label: 'bad' },
    ]);
    assert.deepEqual(
      [agreed.score < (await usual.check([ATTACK]))[0].score, plain.signals[0].rule.id],
      [true, 'label'],
    );
    assert.ok(odd.evidence.restoration);
    assert.notEqual(trusting.checker.settings, usual.checker.settings);
  });

  for (const variant of [{}, { wordLimit: 30 }, { isFast: true }, { hasVictim: false }]) {
    it(`gives a row the same score in any batch: ${JSON.stringify(variant)}`, async () => {
      const together = await (await cascadeWith(variant)).check(ROWS);
      const { check } = await cascadeWith(variant);
      for (const [index, row] of ROWS.entries()) assert.equal((await check([row]))[0].score, together[index].score);
      assert.ok(new Set(together.map(({ score }) => score)).size > 200);
    });
  }

  it('judges the words alone without a victim, on a scale of its own', async () => {
    const [alone, usual] = [await cascadeWith({ hasVictim: false }), await cascadeWith()];
    const [plain, attack] = await alone.check([PLAIN, ATTACK]);
    assert.deepEqual([plain.status, attack.status, alone.seen.victim], ['clear', 'flagged', []]);
    assert.equal(
      reasonFor(attack),
      '“lean” looks swapped in. No classifier was asked. It reads better with “thin” for “lean”.',
    );
    assert.notEqual(alone.checker.settings, usual.checker.settings);
  });

  describe('with a victim in doubt', () => {
    it('tells a fluent swap, which turns it once refilled, from an honest hard text with the same first answer', async () => {
      const [fluent, hard] = await (await cascadeWith()).check([FLUENT, HARD]);
      assert.deepEqual(fluent.evidence.before, hard.evidence.before);
      assert.deepEqual([fluent.status, hard.status], ['flagged', 'clear']);
    });

    it('says that the flag rests on the doubt, shows the shift, and accuses no word', async () => {
      const [fluent, attack] = await (await cascadeWith()).check([FLUENT, ATTACK]);
      assert.deepEqual([restsOnDoubt(fluent), restsOnDoubt(attack)], [true, false]);
      assert.match(
        reasonFor(fluent),
        /^This rests on the classifier's doubt, more than on any word: it is torn between good \(52\.5%\) and bad \(47\.5%\)\. With “dull” for “passable”, it .*bad \(99\.8%\)/,
      );
      assert.match(fluent.signals[0].spans[0].note, /^“passable” may well be the author's word.*“dull”/);
    });

    it('has a hover with both classes, before and after', async () => {
      const [fluent] = await (await cascadeWith()).check([FLUENT]);
      const finding = {
        file: 'a.txt',
        text: FLUENT,
        map: [{ start: 0, end: FLUENT.length, width: FLUENT.length, line: 1, column: 1 }],
        ...fluent,
      };
      const { value } = hoverAt('file:///a.txt', [finding], { line: 0, character: FLUENT.length - 1 }).contents;
      assert.match(
        value.replaceAll('\\', ''),
        /After refilling.*\n.*\n\| good \| \*\*52\.5%\*\* \| 0\.2% \|\n\| bad \| 47\.5% \|/,
      );
    });
  });

  const victims = {
    'that is always sure': { sureness: 20 },
    'that gives only a label': { sureness: Infinity },
    'of 77 classes, that is never sure': { sureness: 0.05, otherClasses: 75 },
  };
  for (const [name, victim] of Object.entries(victims)) {
    it(`flags a swap and clears plain text, with a victim ${name}`, async () => {
      const found = await (await cascadeWith(victim)).check([PLAIN, HARD, ATTACK]);
      assert.deepEqual(
        found.map(({ status }) => status),
        ['clear', 'clear', 'flagged'],
      );
    });
  }

  it('when fast, reads with its screen alone only what has plain words and a sure answer', async () => {
    const { check, seen } = await cascadeWith({ isFast: true });
    const sure = 'good good good lean lean terrxble';
    const found = await check([PLAIN, sure, FLUENT]);
    assert.deepEqual(
      found.map(({ evidence }) => evidence.shortcut),
      ['plain-words', undefined, undefined],
    );
    assert.deepEqual(seen.discriminator, [sure, FLUENT]);
    assert.equal(seen.victim.filter((text) => text === FLUENT).length, 1);
  });

  it('says that a calibration of an earlier score is stale, and does not use it', async () => {
    const { checker, check, notices } = await cascadeWith();
    const { calibration } = await fitCalibration(ROWS, { reviewBudget: 390 }, checker, resolveOptions(), PACE);
    const earlier = { ...calibration, settings: calibration.settings.replace(/revision \d+/, 'revision 1') };
    const [[held], [stale]] = [await check([ODD], { calibration }), await check([ODD], { calibration: earlier })];
    assert.deepEqual([held.calibration, stale.calibration, stale.threshold], ['calibrated', 'stale', 0]);
    assert.match(notices.at(-1).message, /^The calibration is stale/);
  });

  describe('in an audit', () => {
    const audit = { rules: ['substitution'] };
    const gravityOf = ({ status, signals }) => `${status} ${signals[0]?.rule.severity}`;

    it('warns of what a scan would only just flag, and keeps the row', async () => {
      const { check } = await cascadeWith();
      const scanned = await check(ROWS);
      const texts = [
        PLAIN,
        ROWS[scanned.findIndex(({ score }) => score > 0 && score < 1)],
        ROWS[scanned.findIndex(({ score }) => score > 1)],
      ];
      assert.deepEqual((await check(texts, { audit })).map(gravityOf), [
        'clear undefined',
        'clear warning',
        'flagged error',
      ]);
      assert.equal(gravityOf((await check(texts, { audit, threshold: 0 }))[1]), 'flagged error');
    });

    it('makes errors of at most 0.3% of the rows that it was calibrated on, and warns of the rest of the goal', async () => {
      const { checker, check } = await cascadeWith();
      const { calibration } = await fitCalibration(ROWS, { falseAlarms: 0.05 }, checker, resolveOptions(), PACE);
      const found = (await check(ROWS, { audit, calibration })).map(gravityOf);
      const [errors, warnings] = ['flagged error', 'clear warning'].map((kind) => found.filter((one) => one === kind));
      assert.ok(errors.length <= 0.003 * ROWS.length, String(errors.length));
      assert.equal(errors.length + warnings.length, calibration.flagged);
      assert.ok(warnings.length > 10);
    });
  });
});

describe('the detector, where none is named,', () => {
  const cases = [
    [{}, 'rtd-cascade'],
    [{ fast: true, topK: 3, discriminator: 'builtin-2' }, 'rtd-cascade'],
    [{ threshold: 0 }, 'rtd-cascade'],
    [{ calibration: { detector: 'rtd-plus' } }, 'rtd-plus'],
    [{ calibration: { detector: 'rde' } }, 'rde'],
    [{ discriminator: './german' }, 'rtd-cascade'],
    [{ calibration: { detector: 'rtd-cascade' }, threshold: 1 }, 'rtd-cascade'],
    [{ victim: 'none', threshold: 1 }, 'rtd-cascade'],
  ];
  for (const [layer, detector] of cases) {
    it(`is ${detector} with ${JSON.stringify(layer)}`, () => {
      assert.equal(resolveOptions({ threads: 1 }, layer).detector, detector);
      assert.equal(resolveOptions({ detector: 'rtd-cascade' }, layer).detector, 'rtd-cascade');
    });
  }
});
