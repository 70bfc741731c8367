import assert from 'node:assert/strict';
import { Random } from '../../../src/core/statistics/random';
import { delivery, patternsIn } from '../../support/deliveries';

const ITEM = 'The lighthouse keeper rowed his battered dinghy across the harbour before the storm broke on Tuesday';
/** So that a word's rarity means something. */
const among = (...rows) => [...rows, ...delivery(300)];
const filler = (seed: number, rows = 3) => delivery(rows, seed).map(({ text }) => text);
const rowsOf = async (rows, test, rule = 'leak') => (await patternsIn(rule, rows, test)).flatMap((found) => found.rows);

describe('the rule leak', () => {
  it('finds test rows with other case, spacing or punctuation, or a word changed', async () => {
    const questions = filler(2, 40).map((text) => `Is it ${text}?`);
    const test = [ITEM, 'Is it open?', 'Nothing like this is in the delivery.'];
    const rows = among('is it  OPEN', ITEM.replace('rowed', 'sailed'), 'Is it shut?', ...questions);
    const [pattern] = await patternsIn('leak', rows, test);
    assert.deepEqual(pattern.messages, [
      'It is the same as row 2 of test.csv.',
      'It is nearly the same as row 1 of test.csv.',
    ]);
    assert.deepEqual([pattern.rows, pattern.words[1], pattern.twinWords[1]], [[1, 2], ['sailed'], ['rowed']]);
  });

  it('cannot run without a test set, and the other rules leave the test set alone', async () => {
    assert.match(await patternsIn('leak', [ITEM]), /no test set was named/);
    const reworded = ITEM.replace('battered', 'dented');
    for (const rule of ['duplicate', 'reworded-copy']) {
      assert.deepEqual(await patternsIn(rule, among(ITEM), [ITEM, reworded, reworded]), []);
    }
  });

  it('takes another sum for another item', async () => {
    const test = ['What is 48 + 6?', 'What is the cube of -3?'];
    assert.deepEqual(await rowsOf(among('What is 48 - 6?', 'what is 48+6'), test), [2]);
  });

  it('takes a Chinese word of two characters for one word', async () => {
    assert.deepEqual(await rowsOf(among('这家饭馆的菜非常好吃'), ['这家餐厅的菜非常好吃']), [1]);
  });

  it('marks a test item inside a longer text, also in quoted lines and with a word changed', async () => {
    const [before, after] = filler(2);
    const quoted = ITEM.replace(/(\S+ \S+ \S+ \S+) /g, '$1\n> ');
    const inside = [ITEM, quoted, ITEM.replace('rowed', 'sailed')];
    const rows = inside.map((text) => `${before} ${before} ${text} ${after} ${after}`);
    const [pattern] = await patternsIn('leak', among(...rows, `${before} ${ITEM.slice(0, 50)}`), [ITEM]);
    assert.deepEqual([pattern.rows, pattern.words.flat()], [[1, 2, 3], inside]);
    assert.deepEqual(
      pattern.messages.map((message) => /of test.csv, (.*)\./.exec(message)[1]),
      ['word for word', 'word for word', 'nearly word for word'],
    );
  });

  it("finds an item without the test set's instruction, and takes that instruction for no leak", async () => {
    const instruction = 'Read the following account with great care, and say in one word what it is about:';
    const test = [ITEM, ...filler(3)].map((text) => `${instruction} ${text}`);
    const rows = among(
      `Sum this up. ${ITEM}. Be brief, and keep to the facts.`,
      `Now then. ${instruction} ${filler(4)[0]}`,
    );
    assert.deepEqual(await rowsOf(rows, test), [1]);
  });

  it('takes a stock phrase for no leak, but finds a long item in many rows', async () => {
    const [stock, long] = [
      'Thank you kindly for contacting our helpful support desk',
      `${ITEM} and ${ITEM.slice(4, 40)}`,
    ];
    const [withStock, withLong] = [stock, long].map((text, seed) =>
      filler(5 + seed, 8).map((own) => `${own}. ${text}. ${own}`),
    );
    assert.deepEqual(await rowsOf(among(...withLong, ...withStock), [stock, long]), [1, 2, 3, 4, 5, 6, 7, 8]);
  });

  for (const length of [5000, 50_000]) {
    it(`finds a text of ${length} words with every 20th changed, or a tenth added`, async () => {
      const random = new Random(length);
      const wordsOf = (count: number) => Array.from({ length: count }, () => `w${random.below(3000).toString(36)}`);
      const words = wordsOf(length);
      const changed = words.map((word, index) => (index % 20 === 7 ? 'other' : word));
      const rows = [changed, [...words, ...wordsOf(length / 10)], wordsOf(length)].map((text) => text.join(' '));
      const [pattern] = await patternsIn('leak', rows, [words.join(' ')]);
      assert.deepEqual([pattern.rows, pattern.words[0].length], [[1, 2], length / 20]);
    });
  }
});

describe('the rule rephrased-leak', () => {
  const test = filler(2, 60);
  const reversed = (text: string) => text.split(' ').reverse().join(' ');

  it('lists a row that means what a test row means, and no other of its kind', async () => {
    const [pattern, ...others] = await patternsIn('rephrased-leak', [reversed(test[4]), ...filler(3, 30)], test);
    assert.deepEqual(
      [pattern.messages, others],
      [['It seems to say what row 5 of test.csv says, in other words.'], []],
    );
  });

  it('does not run on a language that the encoder cannot read', async () => {
    const german = ['Der alte Leuchtturmwärter ruderte sein Boot noch vor dem Sturm über den Hafen'];
    assert.match(await patternsIn('rephrased-leak', filler(3), german), /knows only English/);
  });
});
