import assert from 'node:assert/strict';
import { drawnFrom } from '../../../src/checks/dataset/features/triage';
import { labelOfSet } from '../../../src/core/classes';
import { delivery, patternsIn, plant } from '../../support/deliveries';

describe('the rules that ask the encoder, on a large dataset', () => {
  const ROWS = 12_000;
  const listedIn = (patterns) => patterns.flatMap(({ rows }) => rows).sort((a, b) => a - b);
  const flipped = () => {
    const rows = delivery(ROWS);
    const wrong = [...rows.keys()].filter((index) => index % 60 === 1);
    for (const index of wrong) rows[index] = { ...rows[index], label: 'bank' };
    return { rows, wrong: wrong.map((index) => index + 1) };
  };

  it('finds every wrong label, and embeds under half of the rows', async () => {
    const [{ rows, wrong }, embedded] = [flipped(), new Set<string>()];
    assert.deepEqual(listedIn(await patternsIn('label', rows, [], embedded)), wrong);
    assert.ok(embedded.size < ROWS / 2, `${embedded.size} texts`);
    assert.deepEqual(
      wrong.filter((row) => !embedded.has(rows[row - 1].text)),
      [],
    );
  });

  it('embeds nearly the same rows of a delivery that has changed a little, and is in another order', async () => {
    const [{ rows }, first, second] = [flipped(), new Set<string>(), new Set<string>()];
    await patternsIn('label', rows, [], first);
    await patternsIn('label', [...rows.slice(ROWS / 100), ...delivery(ROWS / 100, 2)].reverse(), [], second);
    const fresh = [...second].filter((text) => !first.has(text));
    assert.ok(fresh.length < first.size / 20, `${fresh.length} of ${first.size} texts`);
  });

  it('finds a trigger whose rows are not in the sample', async () => {
    const rows = delivery(ROWS);
    const planted = plant(rows, 'blue harbor lantern', 8);
    assert.deepEqual(listedIn(await patternsIn('trigger', rows)), planted);
  });

  it('embeds every row where the labels are sets', async () => {
    const rows = delivery(ROWS).map((row, index) =>
      index % 6 === 1 ? { ...row, label: labelOfSet(['bank', 'food']) } : row,
    );
    const embedded = new Set<string>();
    await patternsIn('label', rows, [], embedded);
    assert.equal(embedded.size, ROWS);
  });

  it('samples enough of a rare class', () => {
    const rows = Array.from({ length: 10_000 }, (_, lot) => ({ lot, trueClass: Number(lot >= 9950) }));
    const drawn = drawnFrom(rows, 1000);
    assert.deepEqual(
      [0, 1].map((own) => drawn.filter(({ trueClass }) => trueClass === own).length),
      [995, 30],
    );
  });
});
