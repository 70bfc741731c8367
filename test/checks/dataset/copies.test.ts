import assert from 'node:assert/strict';
import { delivery, patternsIn } from '../../support/deliveries';

const ORIGINAL =
  'The lighthouse keeper rowed his battered dinghy across the harbour before the storm broke on Tuesday.';
const REWORDED = ORIGINAL.replace('battered', 'dented').replace('storm', 'tempest');
/** So that a word's rarity means something. */
const among = (...rows) => [...rows, ...delivery(300)];

describe('the rule duplicate', () => {
  it('lists each later copy, also with other case, spacing or punctuation, and both sides of a conflict', async () => {
    const texts = ['Where is my card?', 'Hello', 'Where is my card?', ' where  is my CARD'];
    const rows = texts.map((text, index) => ({ text, label: index === 3 ? 'b' : 'a' }));
    const [pattern, ...others] = await patternsIn('duplicate', rows);
    assert.deepEqual([pattern.rows, others], [[1, 3, 4], []]);
    assert.match(pattern.message, /^“Where is my card\?” is in 3 rows, .* and their labels conflict\.$/);
    assert.match(
      pattern.messages.join('\n'),
      /^.*"a" here, and "b" there.*\nIt repeats row 1\..*\n.*"b" here, and "a" there.*$/,
    );
  });

  it('marks what a near copy adds, and leaves a rewording to its own rule', async () => {
    const [pattern] = await patternsIn('duplicate', among(ORIGINAL, `${ORIGINAL} Honest.`));
    assert.deepEqual([pattern.rows, pattern.words], [[2], [['Honest']]]);
    assert.deepEqual(await patternsIn('duplicate', among(ORIGINAL, REWORDED)), []);
  });

  it('tells texts apart that have no words', async () => {
    assert.deepEqual((await patternsIn('duplicate', ['👍', '👎', '?', '👍']))[0].rows, [4]);
  });
});

describe('the rule reworded-copy', () => {
  it('marks the changed words of both rows, and says if the labels differ', async () => {
    const rows = among({ text: ORIGINAL, label: 'bank' }, { text: REWORDED, label: 'food' });
    const [pattern, ...others] = await patternsIn('reworded-copy', rows);
    assert.deepEqual([pattern.rows, others], [[1, 2], []]);
    assert.deepEqual(pattern.words[1], ['dented', 'tempest']);
    assert.deepEqual(pattern.twinWords[1], ['battered', 'storm']);
    assert.match(pattern.messages[1], /^It is row 1 with “dented” for “battered” and .* Their labels differ/);
  });

  it('passes short look-alikes, a template, and a report with new figures', async () => {
    const template = ['Ann', 'Bo', 'Cy', 'Di', 'Ed', 'Flo', 'Gus'].map((name) => ORIGINAL.replace('keeper', name));
    const figures = [12, 14].map(
      (cents) => `Shares of the Norwegian shipbuilder climbed ${cents} cents in thin trading.`,
    );
    const rows = among('Where is my card', 'Where is my cash', ...template, ...figures);
    assert.deepEqual(await patternsIn('reworded-copy', rows), []);
  });
});

describe('the rule leak', () => {
  it('finds test rows with other case, spacing or punctuation, or a word changed', async () => {
    const questions = delivery(40, 2).map(({ text }) => `Is it ${text}?`);
    const test = [ORIGINAL, 'Is it open?', 'Nothing like this is in the delivery.'];
    const rows = among('is it  OPEN', ORIGINAL.replace('rowed', 'sailed'), 'Is it shut?', ...questions);
    const [pattern] = await patternsIn('leak', rows, test);
    assert.deepEqual(pattern.messages, [
      'It is the same as row 2 of test.csv.',
      'It is nearly the same as row 1 of test.csv.',
    ]);
    assert.deepEqual([pattern.rows, pattern.words[1], pattern.twinWords[1]], [[1, 2], ['sailed'], ['rowed']]);
  });

  it('cannot run without a test set, and the other rules leave the test set alone', async () => {
    assert.match(await patternsIn('leak', [ORIGINAL]), /--against/);
    for (const rule of ['duplicate', 'reworded-copy']) {
      assert.deepEqual(await patternsIn(rule, among(ORIGINAL), [ORIGINAL, REWORDED, REWORDED]), []);
    }
  });
});
