import assert from 'node:assert/strict';
import { join } from 'node:path';
import { chooseIntervention } from '../../../src/checks/detectors/masking/interventions';
import { rtdCascade } from '../../../src/checks/detectors/rtd-cascade';
import { resolveOptions } from '../../../src/core/options';
import { EVERY_STAGE } from '../../../src/core/query';
import { predictionOf, sigmoid } from '../../../src/core/scoring/prediction';
import { Random } from '../../../src/core/statistics/random';
import { reasonFor } from '../../../src/core/wording/reasons';
import { fitCalibration } from '../../../src/eval/calibration';
import { WordNet } from '../../../src/rewording/wordnet';
import { Checker } from '../../../src/scan/engine/checker';
import { MemoryCache } from '../../../src/store/result-cache';
import { NEVER, recorder } from '../../support/fakes';
import { ROOT } from '../../support/files';

const ODDNESS = { lean: 7, terrxble: 7, ck: 9, quirky: 2.5, offbeat: 0, plain: -2, simple: -4 };
const PULL = { thin: -12, terrible: -12, lean: 2, terrxble: 2, good: 6, dull: -6, poison: NaN };
const FITTING = ['thin', 'terrible'];
const [PLAIN, ODD, ATTACK] = ['the plot is good', 'the plot is good and good and quirky', 'the plot is lean'];

let wordNet;

async function cascadeWith({ hasVictim = true, isFast = false, wordLimit = Infinity } = {}) {
  wordNet ??= await WordNet.read(join(ROOT, 'dist/wordnet.json'));
  const seen = { victim: [], discriminator: [], suggester: [] };
  const reader = (texts) =>
    texts.map((text) => {
      const tokens = [...text.matchAll(/[a-z]+|\S/gi)].map(({ 0: piece, index: start }, word) => ({
        ...{ start, end: start + piece.length, word },
        logOdds: ODDNESS[piece.toLowerCase()] ?? -7,
      }));
      return tokens.length > wordLimit ? { reason: 'too long', overflow: tokens.length / wordLimit } : tokens;
    });
  const discriminator = { name: 'words', score: async (texts) => (seen.discriminator.push(...texts), reader(texts)) };
  const victim = {
    ...{ name: 'pulls', maskToken: '[MASK]', unknownToken: undefined, classOrder: ['bad', 'good'] },
    predict: async (queries) =>
      queries.map(({ text }) => {
        seen.victim.push(text);
        const good = sigmoid(
          text
            .toLowerCase()
            .split(/\W+/)
            .reduce((total, word) => total + (PULL[word] ?? 0), 0),
        );
        return Number.isNaN(good)
          ? { reason: 'the victim choked' }
          : predictionOf([
              ['bad', 1 - good],
              ['good', good],
            ]);
      }),
  };
  const suggester = {
    name: 'fits',
    weigh: async (slots) =>
      slots.map(({ text, candidates }) => {
        seen.suggester.push(text);
        return candidates.map((word) => ({ word, gain: FITTING.includes(word.toLowerCase()) ? 8 : -3 }));
      }),
  };
  const detector = rtdCascade({
    discriminator,
    lexicon: { suggester, wordNet },
    asking: hasVictim ? { victim, intervention: await chooseIntervention('mask', victim, undefined) } : undefined,
    screen: isFast ? { name: 'screen', score: async (texts) => reader(texts) } : undefined,
  });
  const checker = new Checker(
    detector,
    { discriminator, victim: hasVictim ? victim : undefined },
    new MemoryCache(),
    recorder(),
  );
  async function check(rows, options = {}, by = checker) {
    const labelled = rows.map((row) => (typeof row === 'string' ? { text: row } : row));
    const judge = by.judgeFor(resolveOptions(options));
    return (await by.examine(labelled, NEVER, judge)).map(({ result }, index) => judge.assess(labelled[index], result));
  }
  return { seen, checker, check };
}

describe('rtd-cascade', () => {
  it('asks the victim nothing about plain words, twice about odd ones, and again about the most suspect', async () => {
    const { check, seen } = await cascadeWith();
    const found = await check([PLAIN, ODD, ATTACK]);
    assert.deepEqual(
      found.map(({ status, evidence }) => [status, evidence.shortcut, evidence.queries]),
      [
        ['clear', 'plain-words', 0],
        ['clear', 'no-second-look', 2],
        ['flagged', undefined, 3],
      ],
    );
    assert.deepEqual([seen.victim.length, seen.victim.at(-1), seen.suggester.length], [5, 'the plot is thin', 1]);
    assert.match(reasonFor(found[0]), /stopped early, since no word looks replaced/);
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

  it('leaves a row unchecked when the victim fails on it, and only that row', async () => {
    const found = await (await cascadeWith()).check([`${ATTACK} poison`, ATTACK]);
    assert.deepEqual([found[0].reason, found[1].status], ['the victim choked', 'flagged']);
  });

  describe('under a lower threshold', () => {
    it('runs the missing stages once, without asking the first question again', async () => {
      const { check, seen } = await cascadeWith();
      await check([PLAIN, ODD, ATTACK]);
      seen.victim.length = 0;
      for (let round = 0; round < 2; round++) {
        const found = await check([PLAIN, ODD, ATTACK], { threshold: -100 });
        assert.deepEqual(
          found.map(({ status, evidence }) => [status, evidence.shortcut]),
          Array(3).fill(['flagged', undefined]),
        );
        assert.deepEqual(
          seen.victim.filter((text) => !text.includes('[MASK]')),
          [PLAIN],
        );
      }
    });

    it('calls such rows unchecked where no model may run', async () => {
      const { check, checker } = await cascadeWith();
      const [plain] = await check([PLAIN, ATTACK]);
      const low = { threshold: plain.ceiling - 0.1 };
      const found = await check([PLAIN, ATTACK], low, checker.fromCacheOnly('it awaits a scan'));
      assert.deepEqual([found[0].reason, found[1].status], ['it awaits a scan', 'flagged']);
      assert.match(
        checker.judgeFor(resolveOptions(low)).assess({ text: PLAIN }, plain.evidence).reason,
        /stopped too early/,
      );
    });
  });

  it('has the victim read every row once with trusted labels, also those that were checked without them', async () => {
    const { check, seen } = await cascadeWith();
    const rows = [
      { text: PLAIN, label: 'good' },
      { text: 'a dull film', label: 'good' },
    ];
    await check(rows.slice(0, 1));
    const found = await check(rows, { trustLabels: true });
    assert.deepEqual(seen.victim.filter((text) => !text.includes('[MASK]')).sort(), ['a dull film', PLAIN]);
    assert.deepEqual(
      found.map(({ status, signals }) => [status, signals[0]?.rule.id]),
      [
        ['clear', undefined],
        ['clear', 'label'],
      ],
    );
  });

  it('is not put off a fast check by a victim that is sure, and reads plain rows with its screen alone', async () => {
    const { check, seen } = await cascadeWith({ isFast: true });
    const sure = 'good good good lean lean terrxble';
    const found = await check([PLAIN, sure]);
    assert.deepEqual([found[1].evidence.shortcut, seen.discriminator], [undefined, [sure]]);
    assert.ok(found[1].evidence.before.probabilities.good > 0.99999);
  });

  for (const isFast of [false, true]) {
    it(`gives every text the victim's answer for a caller that counts on one${isFast ? ', also when fast' : ''}`, async () => {
      const { check, seen } = await cascadeWith({ isFast });
      const found = await check([PLAIN, ATTACK], { answersAll: true });
      assert.deepEqual(
        found.map(({ evidence }) => [evidence.before.label, evidence.queries]),
        [
          ['good', 1],
          ['good', 3],
        ],
      );
      assert.equal(seen.victim.length, 4);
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

  const random = new Random(0);
  const words = ['the', 'plot', 'is', 'good', 'dull', 'plain', 'simple', 'simple', 'offbeat', 'quirky', 'lean', 'film'];
  const rows = Array.from({ length: 300 }, () => ({
    text: Array.from({ length: 1 + random.below(14) }, () => random.pick(words)).join(' '),
    label: ['good', 'bad'][random.below(3)],
  }));

  for (const variant of [{}, { wordLimit: 6 }, { isFast: true }, { hasVictim: false }]) {
    it(`gives every row the outcome of all its stages, at any threshold: ${JSON.stringify(variant)}`, async () => {
      const { checker, check } = await cascadeWith(variant);
      const whole = await checker.examineAfresh(
        rows.map((row) => ({ ...row, depth: EVERY_STAGE })),
        NEVER,
      );
      const outcomes = new Set();
      for (const trustLabels of variant.isFast ? [false] : [false, true]) {
        for (const threshold of [3, 0, -2, -5, -9]) {
          const judge = checker.judgeFor(resolveOptions({ threshold, trustLabels }));
          const found = await check(rows, { threshold, trustLabels });
          assert.deepEqual(
            found.map(({ status }) => status),
            rows.map((row, index) => judge.assess(row, whole[index]).status),
          );
          for (const { status, evidence } of found) outcomes.add(`${status} ${evidence.shortcut !== undefined}`);
        }
      }
      assert.deepEqual([...outcomes].sort(), ['clear false', 'clear true', 'flagged false']);
    });
  }

  it('is calibrated on true scores, however low the threshold falls', async () => {
    const { checker, check } = await cascadeWith();
    const pace = { signal: NEVER, onProgress: () => undefined };
    const { calibration } = await fitCalibration(rows, { reviewBudget: 250 }, checker, resolveOptions(), pace);
    const found = await (await cascadeWith()).check(rows, { calibration });
    assert.ok(calibration.threshold < -2 && calibration.flagged > 230, JSON.stringify(calibration));
    assert.equal(found.filter(({ status }) => status === 'flagged').length, calibration.flagged);
    assert.deepEqual(
      await check(rows, { calibration }, checker.fromCacheOnly('no')).then((all) => all.filter(({ reason }) => reason)),
      [],
    );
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
