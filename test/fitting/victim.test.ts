import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { classOf } from '../../src/core/scoring/labels';
import { withText } from '../../src/core/query';
import { Random } from '../../src/core/statistics/random';
import { drawTrainingSet, fitStandIn } from '../../src/fitting/victim';
import { StandIn } from '../../src/models/fitted/stand-in';
import { assertClose } from '../support/assertions';
import { NEVER } from '../support/fakes';
import { folderWith, ROOT } from '../support/files';

/** Each word has a random direction, and a mask has none. */
function embed(text: string, dimensions: number): Float32Array {
  const sums = new Float32Array(dimensions);
  for (const word of text
    .toLowerCase()
    .split(' ')
    .filter((other) => other !== '[mask]')) {
    const random = new Random(word);
    for (let index = 0; index < dimensions; index++) sums[index] += random.fraction() - 0.5;
  }
  const length = Math.hypot(...sums);
  return sums.map((sum) => sum / length);
}

async function fit(rows, dimensions: number) {
  const embedder = {
    name: 'fake',
    reference: 'fake',
    signature: [],
    embed: async (queries) => queries.map(({ text }) => embed(text, dimensions)),
  };
  const pace = { signal: NEVER, onProgress: () => undefined };
  const { standIn, lines } = await fitStandIn(
    await drawTrainingSet(rows, 1000, 0),
    embedder,
    { files: [], seed: 0 },
    pace,
  );
  const folder = folderWith();
  await standIn.write(folder);
  const read = await StandIn.read(folder);
  return { lines: Object.fromEntries(lines), ask: (query) => read.classify(query, embed(query.text, dimensions)) };
}

describe('a stand-in victim', () => {
  it('learns what the labels go by, and keeps their names apart from their numbers', async () => {
    const rows = Array.from({ length: 90 }, (_, index) => ({
      text: `${['rain', 'goal', 'bank'][index % 3]} `.repeat(3) + index,
      label: `${(index % 3) + 1}${index % 2 ? '.0' : ''}`,
    }));
    const { lines, ask } = await fit([...rows, { text: 'no label' }], 16);
    assert.match(
      `${lines.classes} ${lines['trained on']} ${lines.accuracy}`,
      /1 \(30\), 2 \(30\), 3 \(30\) 90 texts, without 1 .* 100\.0% on/,
    );
    const answer = ask({ text: 'goal' });
    assert.deepEqual(
      [answer.label, classOf('#1', answer), classOf('#1', answer, ['1', '2', '3']), classOf('1.0', answer)],
      ['2', undefined, '2', '1'],
    );
  });

  it('never judges a row, masked or not, by a model that saw it', async () => {
    // The labels are noise, so only a model that has seen a row can know its label.
    const random = new Random(1);
    const rows = Array.from({ length: 60 }, (_, index) => ({
      text: `only${index} the`,
      label: random.pick(['a', 'b']),
    }));
    const { lines, ask } = await fit(rows, 128);
    const shareRight = (queryOf) => rows.filter((row) => ask(queryOf(row)).label === row.label).length / rows.length;
    const masked = ({ text }) => text.replace('the', '[MASK]');
    assert.ok(
      shareRight((row) => ({ text: masked(row) })) > 0.9,
      'A text of unknown source goes to the model that saw all.',
    );
    assert.ok(shareRight((row) => row) < 0.7);
    assert.ok(shareRight((row) => ({ text: row.text.toUpperCase() })) < 0.7);
    assert.ok(shareRight((row) => withText(withText(row, row.text), masked(row))) < 0.7);
    assert.match(lines.warning, /next to nothing/);
  });

  it('is refused for labels that it cannot be fitted to', async () => {
    const drawn = (count: number, labelOf) =>
      drawTrainingSet(
        Array.from({ length: count }, (_, index) => ({ text: `${index}`, label: labelOf(index) })),
        1000,
        0,
      );
    await assert.rejects(
      drawn(50, () => undefined),
      /No row has a label/,
    );
    await assert.rejects(
      drawn(50, () => 'a'),
      /Every row has the label "a"/,
    );
    await assert.rejects(
      drawn(6, (index) => `${index % 2}`),
      /at least 20 distinct texts/,
    );
    await assert.rejects(drawn(50, String), /50 different labels/);
  });

  for (const version of [1, 2]) {
    it(`of version ${version} opens whole, and one that is damaged does not`, async () => {
      const folder = folderWith();
      cpSync(join(ROOT, `test/fixtures/stored/victim-${version}`), folder, { recursive: true });
      const standIn = await StandIn.read(folder);
      const shareOf = (text: string) => standIn.classify({ text }, Float32Array.of(1, 0)).probabilities.good;
      // The classifier of fold f gives "good" the logit f, and the one that saw all gives it 2.
      assertClose(
        [shareOf('A fine film.'), shareOf('Never seen.')],
        [0, 2].map((logit) => 1 / (1 + Math.exp(-logit))),
      );
      writeFileSync(join(folder, 'victim.hashes'), '');
      await assert.rejects(StandIn.read(folder), /damaged/);
    });
  }
});
