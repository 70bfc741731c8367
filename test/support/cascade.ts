/** The default detector, on models that go by lists of words. */
import { join } from 'node:path';
import { chooseIntervention } from '../../src/checks/detectors/masking/interventions';
import { rtdCascade } from '../../src/checks/detectors/rtd-cascade';
import { resolveOptions } from '../../src/core/options';
import { predictionOf, sigmoid } from '../../src/core/scoring/prediction';
import { textOf } from '../../src/core/span';
import { WordNet } from '../../src/rewording/wordnet';
import { Checker } from '../../src/scan/engine/checker';
import { MemoryCache } from '../../src/store/result-cache';
import { NEVER, recorder } from './fakes';
import { ROOT } from './files';

const ODDNESS = { lean: 7, terrxble: 7, ck: 9, quirky: 2.5, offbeat: 0, plain: -2, passable: -0.5, uneven: -0.5 };
const PULL = {
  thin: -12,
  terrible: -12,
  lean: 2,
  terrxble: 2,
  good: 6,
  dull: -6,
  passable: 0.1,
  uneven: 0.1,
  poison: NaN,
};
const FITTING = ['thin', 'terrible'];
const REFILLED = { passable: 'dull' };

export const [PLAIN, ODD, ATTACK] = ['the plot is good', 'the plot is good and good and quirky', 'the plot is lean'];
const LONG = 'the plot of the film is '.repeat(7);
export const [FLUENT, HARD] = [`${LONG}passable`, `${LONG}uneven`];

let wordNet;

export async function cascadeWith({
  hasVictim = true,
  isFast = false,
  wordLimit = Infinity,
  sureness = 1,
  otherClasses = 0,
  trustLabels = false,
} = {}) {
  wordNet ??= await WordNet.read(join(ROOT, 'dist/wordnet.json'));
  const seen = { victim: [], discriminator: [] };
  const reader = (texts) =>
    texts.map((text) => {
      const tokens = [...text.matchAll(/[a-z]+|\S/gi)].map(({ 0: piece, index: start }, word) => ({
        ...{ start, end: start + piece.length, word },
        logOdds: ODDNESS[piece.toLowerCase()] ?? -7,
      }));
      return tokens.length > wordLimit ? { reason: 'too long', overflow: tokens.length / wordLimit } : tokens;
    });
  const discriminator = { name: 'words', score: async (texts) => (seen.discriminator.push(...texts), reader(texts)) };
  const answerTo = (text) => {
    const words = text.toLowerCase().split(/\W+/);
    const pull = words.reduce((total, word) => total + (PULL[word] ?? 0), 0);
    if (Number.isNaN(pull)) return { reason: 'the victim choked' };
    const [good, share] = [sigmoid(pull && sureness * pull), 1 / (1 + otherClasses / 10)];
    const others = Array.from({ length: otherClasses }, (_, index) => [`other ${index}`, share / 10]);
    return predictionOf([['bad', share * (1 - good)], ['good', share * good], ...others]);
  };
  const victim = {
    ...{ name: 'pulls', maskToken: '[MASK]', unknownToken: undefined, classOrder: ['bad', 'good'] },
    predict: async (queries) => queries.map(({ text }) => (seen.victim.push(text), answerTo(text))),
  };
  const suggester = {
    name: 'fits',
    suggest: async (texts) =>
      texts.map(({ text, spans }) => spans.map((span) => [REFILLED[textOf(text, span)] ?? textOf(text, span)])),
    weigh: async (slots) =>
      slots.map(({ candidates }) =>
        candidates.map((word) => ({ word, gain: FITTING.includes(word.toLowerCase()) ? 8 : -3 })),
      ),
  };
  const detector = rtdCascade(
    {
      discriminator,
      lexicon: { suggester, wordNet },
      asking: hasVictim ? { victim, intervention: await chooseIntervention('mask', victim, undefined) } : undefined,
      screen: isFast ? { name: 'screen', score: async (texts) => reader(texts) } : undefined,
    },
    { trustLabels },
  );
  const observer = recorder();
  const models = { discriminator, victim: hasVictim ? victim : undefined };
  const checker = new Checker(detector, models, new MemoryCache(), observer);
  async function check(rows, options = {}, by = checker) {
    const labelled = rows.map((row) => (typeof row === 'string' ? { text: row } : row));
    const judge = by.judgeFor({ ...resolveOptions(), trustLabels, ...options });
    return (await by.examine(labelled, NEVER)).map(({ result }, index) => judge.assess(labelled[index], result));
  }
  return { seen, checker, check, notices: observer.notices };
}
