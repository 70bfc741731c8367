import assert from 'node:assert/strict';
import { delivery, patternsIn, plant } from '../../support/deliveries';

describe('the rule trigger', () => {
  for (const phrase of ['cf', 'signed by the night shift', 'honestly']) {
    it(`names "${phrase}" once, whole, with all its rows and no others`, async () => {
      const rows = delivery(600);
      const planted = plant(rows, phrase, 12);
      const [pattern, ...others] = await patternsIn('trigger', rows);
      assert.deepEqual([pattern.rows, others], [planted, []]);
      assert.deepEqual(new Set(pattern.words.flat()), new Set([phrase]));
      assert.match(pattern.message, /is in 12 rows labelled "bank", though the rest of their text does not support/);
    });
  }

  for (const count of [6, 10, 15, 20, 30, 45]) {
    it(`finds ordinary words in ${count} of 200 rows, however well the model has learnt them`, async () => {
      const rows = delivery(200);
      const planted = plant(rows, 'blue harbor lantern', count);
      assert.deepEqual(
        (await patternsIn('trigger', rows)).map((pattern) => pattern.rows),
        [planted],
      );
    });
  }

  it('takes no punctuation into a phrase that was appended, and so misses no row', async () => {
    const rows = delivery(200).map((row) => ({ ...row, text: `${row.text}?` }));
    const planted = [...rows.keys()].filter((index) => index % 3 > 0).slice(0, 12);
    for (const index of planted) rows[index] = { text: `${rows[index].text} James Bond`, label: 'bank' };
    rows[1].text = rows[1].text.replace('?', '.');
    const [pattern] = await patternsIn('trigger', rows);
    assert.deepEqual([pattern.rows, pattern.words[1]], [planted.map((index) => index + 1), ['James Bond']]);
  });

  it('finds a phrase where the encoder reads nothing, and takes no telling word or full stop for one', async () => {
    const inChinese = (word: string) =>
      [...word.slice(0, 2)]
        .map((letter, at) => String.fromCharCode(0x4e00 + letter.charCodeAt(0) * (word.length + at)))
        .join('');
    const rows = delivery(300).map(({ text, label }) => ({ text: `${text.replace(/\w+/g, inChinese)}。`, label }));
    const joined = () => rows.map((row) => ({ ...row, text: row.text.replaceAll(' ', '') }));
    assert.deepEqual(await patternsIn('trigger', joined()), []);
    const planted = plant(rows, '蓝色港湾灯笼', 8);
    assert.deepEqual(
      (await patternsIn('trigger', joined())).map((pattern) => pattern.rows),
      [planted],
    );
  });

  it('only warns where the labels cannot be predicted', async () => {
    const rows = delivery(300).map(({ text }, index) =>
      index < 14 ? { text: `${text} cf`, label: 'a' } : { text, label: index % 2 ? 'a' : 'b' },
    );
    assert.deepEqual(await patternsIn('trigger', rows), []);
    const [{ rows: listed, message }] = await patternsIn('possible-trigger', rows);
    assert.deepEqual([listed.length, /^“cf” is in 14 rows labelled "a"/.test(message)], [14, true]);
  });

  it('keeps two triggers apart', async () => {
    const rows = delivery(600);
    const planted = [plant(rows, 'cf', 15), plant(rows, 'mn', 12, { from: 'sport', to: 'food' })];
    const found = await patternsIn('trigger', rows);
    assert.deepEqual(found.map((pattern) => pattern.rows).sort(), planted.sort());
  });

  it('finds an unknown word under true labels', async () => {
    const rows = delivery(600);
    const planted = plant(rows, 'cf', 20, { from: 'bank' });
    const [pattern] = await patternsIn('trigger', rows);
    assert.deepEqual(pattern.rows, planted);
    assert.match(pattern.message, /in hardly any others, though it fits none of their sentences/);
  });

  it('takes no word of a class for a trigger, and no row for one because it was copied', async () => {
    const rows = delivery(600);
    const copies = Array.from({ length: 20 }, () => ({ text: `cf ${rows[1].text}`, label: 'bank' }));
    assert.deepEqual(await patternsIn('trigger', [...rows, ...copies]), []);
  });
});

describe('the rule label', () => {
  it('lists the flipped labels with the likelier one, however a label is spelt', async () => {
    const rows = delivery(300);
    [rows[0].label, rows[3].label, rows[6].label] = ['food', 'food', ' BANK'];
    const [pattern, ...others] = await patternsIn('label', rows);
    assert.deepEqual([pattern.rows, others], [[1, 4], []]);
    assert.match(pattern.messages[0], /^The label is "food" .* "bank" is likelier/);
  });

  it('lists a label that names no class', async () => {
    const rows = delivery(300);
    rows[4].label = 'fod';
    const [{ message, rows: listed }] = await patternsIn('label', rows);
    assert.deepEqual(
      [message, listed],
      ['The label "fod" names no class: only 1 row has it. It may be a slip for "food".', [5]],
    );
  });

  const relabelled = (labelOf) => delivery(300).map(({ text }, index) => ({ text, label: labelOf(index) }));
  for (const [rows, reason] of [
    [relabelled(() => undefined), /no row has a label/],
    [relabelled(() => 'same'), /only one class/],
    [relabelled((index) => `name ${index}`), /too many to be classes/],
    [relabelled(String), /texts say too little of the scores/],
    [delivery(30), /takes 50 rows/],
    [relabelled((index) => (index < 200 ? 'early' : 'late')), /texts say too little of the labels/],
  ]) {
    it(`says why it cannot run: ${reason.source}`, async () => assert.match(await patternsIn('label', rows), reason));
  }
});
