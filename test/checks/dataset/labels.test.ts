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
    assert.match(pattern.message, /in no others, though it fits none of their sentences/);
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
    assert.match(pattern.messages[0], /^The label is "food" .* "BANK" is likelier/);
  });

  it('lists a label that names no class', async () => {
    const rows = delivery(300);
    rows[4].label = 'fod';
    const [{ message, rows: listed }] = await patternsIn('label', rows);
    assert.deepEqual([message, listed], ['The label "fod" names no class: only 1 row has it.', [5]]);
  });

  const relabelled = (labelOf) => delivery(300).map(({ text }, index) => ({ text, label: labelOf(index) }));
  for (const [rows, reason] of [
    [relabelled(() => undefined), /no row has a label/],
    [relabelled(() => 'same'), /only one class/],
    [relabelled(String), /too many to be classes/],
    [delivery(30), /takes 50 rows/],
    [relabelled((index) => (index < 200 ? 'early' : 'late')), /texts say too little of the labels/],
  ]) {
    it(`says why it cannot run: ${reason.source}`, async () => assert.match(await patternsIn('label', rows), reason));
  }
});
