import assert from 'node:assert/strict';
import { join } from 'node:path';
import { predictionOf, sigmoid } from '../../src/core/scoring/prediction';
import { RECIPES } from '../../src/eval/attacks';
import { attackRow } from '../../src/eval/attacks/search';
import { WordNet } from '../../src/rewording/wordnet';
import { NEVER } from '../support/fakes';
import { ROOT } from '../support/files';

const WEIGHTS = {
  great: 3,
  funny: 1,
  outstanding: 1,
  bully: -1.5,
  majuscule: -1.2,
  fishy: -2,
  awful: -5,
  small: -5,
  huge: -2,
  '?': 0,
};

describe('an attack', () => {
  let wordNet: WordNet;
  before(async () => (wordNet = await WordNet.read(join(ROOT, 'dist/wordnet.json'))));

  /** The victim adds up the weights of the words, and takes off a half. */
  async function run(name, row, changes = {}) {
    const asked: string[] = [];
    const gaps = [];
    const ask = async (texts) =>
      texts.map(({ text }) => {
        asked.push(text);
        const good = sigmoid(
          text
            .toLowerCase()
            .split(/\W+/)
            .reduce((sum, word) => sum + (WEIGHTS[word] ?? 0), -0.5),
        );
        return predictionOf([
          ['bad', 1 - good],
          ['good', good],
        ]);
      });
    const suggest = async (texts) => (gaps.push(...texts), [[['great', 'quickly', 'unimportant', 'huge', 'awful']]]);
    const recipe = await RECIPES[name]({
      unknownToken: '?',
      readWordNet: async () => wordNet,
      openSuggester: async () => ({ suggest }),
    });
    const adversary = {
      recipe,
      ask,
      classOrder: ['bad', 'good'],
      loggedClasses: ['bad', 'good'],
      seed: 0,
      rowBudget: 1000,
      confidence: 0,
      evaded: undefined,
      ...changes,
    };
    return { ...(await attackRow(row, adversary, NEVER)), asked, gaps };
  }
  const row = { text: 'A funny film, and not Great', label: '1' };

  it('by PWWS swaps the most salient word for its most harmful synonym, in the same case, and stops at the flip', async () => {
    const { perturbed, result, outputs, scores, queries, asked } = await run('pwws', row);
    assert.deepEqual([perturbed.text, result, outputs], ['A funny film, and not Bully', 'Successful', [1, 0, 1]]);
    assert.ok(scores[0] < 0.5 && scores[1] > 0.5);
    assert.deepEqual([asked.length, new Set(asked).size], [queries, queries]);
    assert.ok(asked.every((text) => / and not /.test(text)));
  });

  it('that is adaptive goes on after the flip, and fails if it cannot get there', async () => {
    assert.equal((await run('pwws', row, { confidence: 0.9 })).perturbed.text, 'A fishy film, and not Bully');
    assert.equal((await run('pwws', row, { confidence: 0.999 })).result, 'Failed');
  });

  it('that evades passes over the swaps that the discriminator notices', async () => {
    const score = async (texts) =>
      texts.map((text) =>
        [...text.matchAll(/\w+/g)].map(({ 0: word, index }) => ({
          start: index,
          end: index + word.length,
          logOdds: /bully|film/i.test(word) ? 3 : -3,
        })),
      );
    assert.equal((await run('pwws', row, { evaded: { score } })).perturbed.text, 'A funny film, and not Majuscule');
  });

  it('by BAE takes the likeliest word that works, of the same part of speech and not an antonym', async () => {
    const { perturbed, gaps, asked } = await run('bae', row);
    assert.equal(perturbed.text, 'A funny film, and not Huge');
    assert.deepEqual(gaps, [{ text: row.text, spans: [{ start: 22, end: 27 }] }]);
    assert.ok(!asked.some((text) => /unimportant/i.test(text)));
  });

  it('by DeepWordBug misspells, and the seed decides how', async () => {
    const texts = await Promise.all(
      [0, 0, 1].map(async (seed) => (await run('deepwordbug', row, { seed })).perturbed.text),
    );
    assert.match(texts[0]!, /^A (?!funny )\w{4,6} film, and not (?!Great$)[A-Z]\w{3,5}$/);
    assert.deepEqual([texts[1] === texts[0], texts[2] === texts[0]], [true, false]);
  });

  for (const recipe of ['pwws', 'bae', 'deepwordbug']) {
    it(`by ${recipe} fails on a row with no word to swap`, async () => {
      assert.equal((await run(recipe, { text: 'Not at all.' })).result, 'Failed');
    });
  }

  it('keeps to the budget of a row', async () => {
    const { result, asked, isOutOfQueries } = await run('pwws', row, { rowBudget: 10 });
    assert.deepEqual([result, asked.length <= 10, isOutOfQueries], ['Failed', true, true]);
  });

  it('skips a row that the victim gets wrong, and names a label that it does not know', async () => {
    const { result, queries } = await run('pwws', { ...row, label: 'bad' });
    assert.deepEqual([result, queries], ['Skipped', 1]);
    assert.match(
      (await run('pwws', { ...row, label: 'spam' })).reason,
      /"spam" is neither a class of the classifier \(bad, good\)/,
    );
  });
});
