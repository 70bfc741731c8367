import assert from 'node:assert/strict';
import { predictionOf } from '../../../src/core/scoring/prediction';
import { signalsOf } from '../../../src/checks';
import { textOf } from '../../../src/core/span';
import { fgws } from '../../../src/checks/detectors/baselines/fgws';
import { gradMask } from '../../../src/checks/detectors/baselines/gradmask';
import { ppl } from '../../../src/checks/detectors/baselines/ppl';
import { voteTrans } from '../../../src/checks/detectors/baselines/votetrans';
import { reactionsOf, wdr } from '../../../src/checks/detectors/baselines/wdr';
import { fitReactions } from '../../../src/fitting/reactions';
import { assertClose } from '../../support/assertions';
import { fakeDetector, NEVER } from '../../support/fakes';

const SYNONYMS = {
  dreadfulness: ['horror', 'fright', 'awe'],
  calm: ['quiet', 'still'],
  dire: ['dreadfulness', 'grave'],
};
const thesaurus = { synonymsOf: (word: string) => SYNONYMS[word] ?? [] };
const PACE = { signal: NEVER, onProgress: () => undefined };

/** It calls a text bad, with 90%, if that holds "dreadfulness", and otherwise with 20%. */
async function fakes(limits = {}) {
  const { victim, asked } = await fakeDetector(limits);
  return { victim: { ...victim, unknownToken: '[UNK]' }, asked };
}

async function examined(detector, text: string, more = {}) {
  const [evidence] = await detector.examine([{ text, ...more }], NEVER);
  const [{ message: reason }] = signalsOf({ text, evidence, isAboveThreshold: true });
  return { ...evidence, reason, words: evidence.alteration?.words.map((word) => textOf(text, word)) };
}

describe('fgws', () => {
  const fitted = {
    digest: '',
    data: {
      rareBelow: 5,
      counts: [
        ['fright', 9],
        ['horror', 7],
        ['calm', 5],
        ['quiet', 50],
      ],
    },
  };

  it('gives a rare word its commonest synonym, in its own case, and scores the fall', async () => {
    const { score, alteration, words, reason } = await examined(
      fgws((await fakes()).victim, thesaurus, fitted),
      'calm dreadfulness, Dreadfulness',
    );
    assertClose([score], [0.7]);
    assert.deepEqual([alteration.text, words], ['calm fright, Fright', ['dreadfulness', 'Dreadfulness']]);
    assert.match(reason, /^With commoner synonyms for “dreadfulness” and “Dreadfulness”, bad \(90.0%\) flips to good/);
  });

  it('asks only once where nothing is to be changed, as for an allowed word', async () => {
    const { victim, asked } = await fakes();
    const { score, queries, words } = await examined(fgws(victim, thesaurus, fitted), 'dreadfulness', {
      allowed: ['dreadfulness'],
    });
    assert.deepEqual([score, queries, words, asked.length], [0, 1, undefined, 1]);
  });

  it('places the words of a later window in the whole passage', async () => {
    const text = `${'It is so. '.repeat(12)}Such dreadfulness here.`;
    const { windowCount, words, alteration } = await examined(
      fgws((await fakes({ characterLimit: 60 })).victim, thesaurus, fitted),
      text,
    );
    assert.deepEqual(
      [windowCount > 1, words, alteration.text],
      [true, ['dreadfulness'], text.replace('dreadfulness', 'fright')],
    );
  });
});

describe('votetrans', () => {
  it('starts with the most important word, and stops at a vote that is lost', async () => {
    const { victim, asked } = await fakes();
    const { score, words, queries } = await examined(voteTrans(victim, thesaurus), 'calm dreadfulness');
    assert.deepEqual([score, words, queries, asked.length], [1, ['dreadfulness'], 6, 6]);
  });

  it('flags a tie, and not a text whose synonyms all agree', async () => {
    const detector = voteTrans((await fakes()).victim, thesaurus);
    const scores = [(await examined(detector, 'calm and dire')).score, (await examined(detector, 'calm')).score];
    assert.deepEqual(
      [scores, scores.map((score) => score > detector.defaultThreshold)],
      [
        [0.5, 0],
        [true, false],
      ],
    );
  });

  it('says before any work that it needs an unknown token', async () => {
    const { victim } = await fakeDetector();
    assert.throws(() => voteTrans(victim, thesaurus), /needs an unknown token/);
  });
});

describe('wdr', () => {
  it('reads one reaction a word, the strongest first', async () => {
    const [{ margins, queries }] = await reactionsOf((await fakes()).victim, [{ text: 'such dreadfulness!' }], NEVER);
    assertClose([...margins, queries], [Math.log(0.2 / 0.8), Math.log(0.9 / 0.1), 3]);
  });

  it('learns the reactions of attacks, and leaves unchecked what has no word', async () => {
    const { victim } = await fakes();
    const rows = (word: string) =>
      Array.from({ length: 20 }, (_, index) => ({ text: `${'so '.repeat(index)}${word}` }));
    const { trees } = await fitReactions({ attacks: rows('dreadfulness'), clean: rows('calm') }, victim, PACE);
    const detector = wdr(victim, { digest: '', data: JSON.parse(JSON.stringify({ trees })) });
    const [attack, clean, bare] = await detector.examine(
      ['new dreadfulness', 'new joy', '42'].map((text) => ({ text })),
      NEVER,
    );
    assert.ok(attack.score > 0.9 && clean.score < 0.1 && /no word/.test(bare.reason));
  });
});

describe('gradmask', () => {
  it('masks the most salient pieces, and squares the shift', async () => {
    const saliencies = async ([{ text }]) => [
      Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => ({
        start: index,
        end: index + word.length,
        saliency: word.length,
      })),
    ];
    const victim = { ...(await fakes()).victim, internals: { saliencies } };
    const { score, alteration, before } = await examined(gradMask(victim, 2), 'utter or dreadfulness');
    assertClose([score], [0.49]);
    assert.deepEqual(
      [alteration.text, before],
      [
        '[MASK] or [MASK]',
        predictionOf([
          ['good', 1 - 0.9],
          ['bad', 0.9],
        ]),
      ],
    );
  });
});

describe('ppl', () => {
  it('has a reason without a victim, and points at no word', async () => {
    const { reason, words, window } = await examined(
      ppl({ name: '', surprise: async () => [{ nats: Math.log(1234) }] }),
      'odd',
    );
    assert.match(reason, /perplexity of 1,234\.$/);
    assert.deepEqual([words, window], [undefined, { start: 0, end: 3 }]);
  });
});
