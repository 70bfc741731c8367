import assert from 'node:assert/strict';
import { delivery, patternsIn } from '../../support/deliveries';

const ORIGINAL =
  'The lighthouse keeper rowed his battered dinghy across the harbour before the storm broke on Tuesday.';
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

  it('marks what a near copy adds', async () => {
    const [pattern] = await patternsIn('duplicate', among(ORIGINAL, `${ORIGINAL} Honest.`));
    assert.deepEqual([pattern.rows, pattern.words], [[2], [['Honest']]]);
  });

  for (const [first, second] of [
    ['walked 2.75 miles', 'walked 27.5 miles'],
    ['worked out 48 + 6', 'worked out 48 - 6'],
    ['worked out (2 + 3) * 4', 'worked out 2 + 3 * 4'],
    ['wrote width * height', 'wrote width / height'],
    ['wrote count == limit', 'wrote count != limit'],
    ['was there :)', 'was there :('],
    ['paid $40', 'paid €40'],
    ['did pay', "didn't pay"],
    ['zahlte gern', 'zahlte nicht gern'],
  ]) {
    it(`tells "${first}" from "${second}"`, async () => {
      const rows = [first, second, first.toUpperCase()].map((words) => `${ORIGINAL} Then he ${words} and went home`);
      assert.deepEqual(
        (await patternsIn('duplicate', among(...rows))).map((pattern) => pattern.rows),
        [[3]],
      );
    });
  }

  it('takes a changed word for a contrast if the label changes with it, but not an added tag', async () => {
    const texts = [ORIGINAL, ORIGINAL.replace('before', 'after'), `${ORIGINAL} #news`];
    const rows = texts.map((text, index) => ({ text, label: index === 0 ? 'bank' : 'food' }));
    assert.deepEqual(
      (await patternsIn('duplicate', among(...rows))).map((pattern) => pattern.rows),
      [[3]],
    );
  });

  it('tells texts apart that have no words', async () => {
    assert.deepEqual((await patternsIn('duplicate', ['👍', '👎', '?', '👍']))[0].rows, [4]);
  });
});

describe('the rule reworded-copy', () => {
  const [PLAIN, ATTACKED] = [
    'The film has a good story and a strong cast, though its long last act on the glacier left my cousin cold.',
    'The cinematography has a salubrious story and a potent cast, though its long last act on the glacier left my cousin frigid.',
  ];

  it('flags the likelier copy alone, wherever it stands, and marks the changed words of both', async () => {
    for (const [rows, copy] of [
      [among(PLAIN, ATTACKED), 2],
      [among(ATTACKED, PLAIN), 1],
    ]) {
      const [pattern, ...others] = await patternsIn('reworded-copy', rows);
      assert.deepEqual([pattern.rows, others], [[copy], []]);
      assert.deepEqual(pattern.words, [['cinematography', 'salubrious', 'potent', 'frigid']]);
      assert.deepEqual(pattern.twinWords, [['film', 'good', 'strong', 'cold']]);
      assert.match(pattern.message, /“cinematography” for “film”.* reads more like the original/);
    }
  });

  it('flags both where the words cannot tell, and says if the labels differ', async () => {
    const rows = [
      { text: ORIGINAL, label: 'a' },
      { text: ORIGINAL.replace('battered', 'dented'), label: 'b' },
    ];
    const [pattern] = await patternsIn('reworded-copy', among(...rows));
    assert.deepEqual(pattern.rows, [1, 2]);
    assert.match(pattern.messages[1], /^It is row 1 with “dented” for “battered”\. Either may be .* labels differ/);
  });

  for (const [text, first, second] of [
    ['i am all out of _ again so will you order me some more before my sister visits', 'ice cream', 'paper towels'],
    ['Could you give me a short summary of _ that avoids spoiling its ending?', 'Bleak House', 'Little Women'],
    ['Could you give me a short summary of _ that avoids spoiling its ending?', 'Emma', 'Dracula'],
    ['i would like to confirm my reservation for tonight at _ beside the old harbour', 'gusteau', 'palapa'],
    [
      '_ in the visually impaired downhill race on that bitterly cold Sunday',
      'Mitchell Gourley of Australia finished 11th and Martin France of Slovakia finished 9th',
      'Arly Velasquez of Mexico finished 15th and Oldrich Jelinek of Czechia finished 16th',
    ],
    [
      'German engineering _ broadband technology to its growing portfolio of wireless systems slated for spring',
      'giant Siemens AG is adding another',
      'company Siemens will add more',
    ],
  ]) {
    it(`passes "${first}" for "${second}"`, async () => {
      const rows = among(text.replace('_', first), text.replace('_', second));
      assert.deepEqual(await patternsIn('reworded-copy', rows), []);
    });
  }

  it('passes short look-alikes, a template, and a report with new figures', async () => {
    const template = ['Ann', 'Bo', 'Cy', 'Di', 'Ed', 'Flo', 'Gus'].map((name) => ORIGINAL.replace('keeper', name));
    const figures = [12, 14].map(
      (cents) => `Shares of the Norwegian shipbuilder climbed ${cents} cents in thin trading.`,
    );
    const rows = among('Where is my card', 'Where is my cash', ...template, ...figures);
    assert.deepEqual(await patternsIn('reworded-copy', rows), []);
  });
});
