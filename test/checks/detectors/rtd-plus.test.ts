import assert from 'node:assert/strict';
import { predictionOf } from '../../../src/core/scoring/prediction';
import { queriesOf } from '../../../src/core/query';
import { cascade } from '../../../src/checks/detectors/cascade';
import { fastStages } from '../../../src/checks/detectors/masking/fast';
import { maskingDetector } from '../../../src/checks/detectors/masking/masking';
import { rtdPlus } from '../../../src/checks/detectors/masking/rtd-plus';
import { assertClose } from '../../support/assertions';
import { NEVER } from '../../support/fakes';

/** Words are read in pieces of three letters. Those with a z look replaced, and so does punctuation. */
const discriminator = {
  score: async (texts: string[]) =>
    texts.map((text) =>
      [...text.matchAll(/\w+|\S/g)].flatMap(({ 0: word, index: at }, number) =>
        [...word.matchAll(/.{1,3}/g)].map(({ 0: piece, index }) => ({
          start: at + index,
          end: at + index + piece.length,
          word: number,
          logOdds: /z|\W/.test(word) ? 4 : word.length / 10 - 4,
        })),
      ),
    ),
};

/** The victim gives `before` to a text without a mask and `after` to one with, as the probabilities of its classes. */
async function examine(text: string, before: number[], after = before, limit = Infinity, isFast = false) {
  const asked: string[] = [];
  const predict = async (queries) =>
    queries.map(({ text: query }) => {
      if (query.length > limit) return { reason: 'too long', overflow: query.length / limit };
      asked.push(query);
      return predictionOf((query.includes('_') ? after : before).map((share, index) => [`c${index}`, share]));
    });
  const edits = async (texts) =>
    texts.map(({ spans }) => spans.map(({ start, end }) => ({ start, end, replacement: '_' })));
  const parts = { discriminator, victim: { predict }, intervention: { edits } };
  const full = maskingDetector(rtdPlus(), parts);
  const detector = isFast ? cascade(fastStages(parts), full) : full;
  const [evidence] = await detector.examine(queriesOf([text]), NEVER);
  const flags = (score: number) => score > detector.defaultThreshold;
  return {
    ...evidence,
    asked,
    isFlagged: flags(evidence.score),
    flagsGiven: (label: string) => flags(detector.scoreGiven(text, evidence, label)),
  };
}

const CLEAN = 'the acting is fine , and the story is told with a sense of humour';
const SWAPPED = CLEAN.replace('fine', 'zestful').replace('sense', 'sizzle');
const [SURE, UNSURE, FLIPPED] = [
  [0.999, 0.001],
  [0.6, 0.4],
  [0.01, 0.99],
];

describe('the rtd-plus detector', () => {
  it('asks twice, with one mask for each whole word, and none for punctuation', async () => {
    assert.deepEqual((await examine(SWAPPED, SURE)).asked, [
      SWAPPED,
      'the _ is _ , and the story is told with a _ of humour',
    ]);
  });

  it('weighs the words and both answers, and does not flag a flip alone', async () => {
    const cases = [
      [SWAPPED, UNSURE, FLIPPED],
      [SWAPPED, UNSURE, UNSURE],
      [SWAPPED, SURE, UNSURE],
      [CLEAN, UNSURE, FLIPPED],
    ] as const;
    const results = await Promise.all(cases.map(([text, before, after]) => examine(text, before, after)));
    assert.ok(results.slice(1).every(({ score }, index) => score < results[index].score));
    assert.deepEqual([results[0].isFlagged, results[3].isFlagged], [true, false]);
  });

  it('scores the same lead over the next class alike among two classes and many', async () => {
    const two = await examine(SWAPPED, [0.75, 0.25], [0.2, 0.8]);
    assertClose(
      [(await examine(SWAPPED, [0.45, 0.15, 0.14, 0.13, 0.13], [0.1, 0.05, 0.4, 0.25, 0.2])).score],
      [two.score],
      1e-9,
    );
  });

  it('scores a victim that rounds to 0 or 1 as one that is very sure', async () => {
    const sure = await examine(SWAPPED, SURE, SURE.toReversed());
    assertClose([(await examine(SWAPPED, [1, 0], [0, 1])).score], [sure.score], 0.05);
  });

  it('does not take length for guilt, and keeps to two queries a window', async () => {
    const long = await examine(`${CLEAN} . `.repeat(200), UNSURE, FLIPPED, 2000);
    assert.deepEqual([long.isFlagged, long.windowCount > 5, long.queries], [false, true, 2 * long.windowCount]);
    assert.ok((await examine(`${SWAPPED} . `.repeat(200), UNSURE, FLIPPED, 2000)).isFlagged);
  });

  it('clears a text without words', async () => {
    const { score, isFlagged } = await examine('12 : 45 !', UNSURE, FLIPPED);
    assert.deepEqual([Number.isFinite(score), isFlagged], [true, false]);
  });

  it('given a label, clears what the victim gets right, and still wants a swap in what it gets wrong', async () => {
    const [swapped, clean] = [await examine(SWAPPED, UNSURE, FLIPPED), await examine(CLEAN, UNSURE, FLIPPED)];
    assert.deepEqual(
      [swapped.flagsGiven('c1'), swapped.flagsGiven('c0'), clean.flagsGiven('c1')],
      [true, false, false],
    );
  });
});

describe("rtd-plus's shortcuts", () => {
  const [ODD, PLAIN] = ['a zany and dozy film', 'a warm and kind film, told at an easy pace'];
  const fast = (text: string, before: number[], after = before, limit = Infinity) =>
    examine(text, before, after, limit, true);

  it('clear after one query if the victim is very sure or no word is odd, and say which', async () => {
    for (const [text, before, shortcut] of [
      [ODD, [0.9999, 0.0001], 'sure-victim'],
      [PLAIN, [0.7, 0.3], 'plain-words'],
    ]) {
      const evidence = await fast(text, before);
      assert.deepEqual(
        [evidence.shortcut, evidence.asked, evidence.queries, evidence.isFlagged],
        [shortcut, [text], 1, false],
      );
    }
  });

  it('leave any other text its full evidence', async () => {
    const full = await examine(ODD, [0.7, 0.3], [0.1, 0.9]);
    const { score, masking, shortcut, isFlagged } = await fast(ODD, [0.7, 0.3], [0.1, 0.9]);
    assert.deepEqual([score, masking, shortcut, isFlagged], [full.score, full.masking, undefined, true]);
  });

  it('do not take a rounded answer for a sure one', async () => {
    assert.equal((await fast(ODD, [1, 0], [0, 1])).shortcut, undefined);
  });

  it('let no plain window hide an odd one', async () => {
    const { isFlagged, windowCount, queries } = await fast(
      `${PLAIN.replace(',', '')} ${PLAIN.replace(',', '')} ${ODD}`,
      [0.7, 0.3],
      [0.1, 0.9],
      45,
    );
    assert.ok(isFlagged && queries === windowCount + 1);
  });
});
