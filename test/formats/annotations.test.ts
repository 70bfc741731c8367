import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, toJsonl } from '../support/files';
import { readAll, readAllOf } from '../support/reading';

const originsIn = async (name: string, options = {}) =>
  (await readAll(join(ROOT, 'test/fixtures/annotations', name), options)).entries.map(({ origin }) => origin);
const twice = (...labels: string[]) => [...labels, ...labels];
const SENTIMENTS = twice('Positive', 'Negative');

describe("an annotation tool's export", () => {
  for (const [name, labels, options] of [
    ['chained.manifest', SENTIMENTS],
    ['hf-multi.parquet', ['anger, joy', 'anger', 'joy', 'anger, fear', 'fear']],
    ['ls-majority.json', SENTIMENTS],
    ['ls-min-choice.json', SENTIMENTS],
    ['ls-min-datalabel.json', SENTIMENTS],
    ['ls-min-multi.json', twice('Mixed, Positive', 'Negative')],
    ['ls-multi-order.json', Array(4).fill('Price, Quality')],
    ['ls-rating-first.json', SENTIMENTS],
    ['ls-region.json', SENTIMENTS],
    ['ls-taxonomy.json', Array(4).fill('Fault > Broken, Home > Kitchen')],
    ['ls-two-controls.json', SENTIMENTS],
    ['mturk-checkbox.csv', twice('positive', 'negative')],
    ['mturk-multi.csv', twice('price, quality', 'price')],
    ['mturk-taskanswers.csv', SENTIMENTS],
    ['mturk-two.csv', SENTIMENTS],
    ['multi.manifest', Array(4).fill('Price, Quality')],
    ['prodigy-binary.jsonl', twice('not COMPLAINT', 'COMPLAINT')],
    ['prodigy-label-accept.jsonl', SENTIMENTS],
    ['ls-two-controls.json', Array(4).fill('Furniture'), { labelField: 'topic' }],
  ] as const) {
    it(`has the labels that were given: ${name} ${JSON.stringify(options ?? '')}`, async () => {
      assert.deepEqual(
        (await originsIn(name, options)).map(({ label }) => label),
        labels,
      );
    });
  }

  it('has a vote for each annotation of a task', async () => {
    const [{ votes }] = await originsIn('ls-majority.json');
    assert.deepEqual(
      votes.map(({ annotator, label }) => `${annotator} ${label}`),
      ['7 Negative', '8 Positive', '9 Positive'],
    );
  });

  it('takes the control that most annotations answer, and not an optional one that comes first', async () => {
    const answer = (from_name: string, choice: string) => ({
      from_name,
      type: 'choices',
      value: { choices: [choice] },
    });
    const tasks = [[answer('odd', 'yes'), answer('mood', 'good')], [answer('mood', 'bad')]].map((result, id) => ({
      ...{ id, annotations: [{ result }], data: { text: 'The kettle boils.' } },
    }));
    assert.deepEqual((await readAllOf('a.json', tasks)).rows, ['The kettle boils.|good', 'The kettle boils.|bad']);
  });

  it('has no label in an assignment that was rejected', async () => {
    assert.deepEqual(
      (await originsIn('mturk-three.csv')).slice(0, 3).map(({ label, item, withdrawn }) => [label, item, withdrawn]),
      [
        [undefined, 'H0', true],
        ['Positive', 'H0', undefined],
        ['Positive', 'H0', undefined],
      ],
    );
  });
});

describe("Mechanical Turk's results, as a spreadsheet saves them", () => {
  const source = readFileSync(join(ROOT, 'test/fixtures/annotations/mturk-three.csv'), 'utf8');
  for (const [how, saved] of Object.entries({
    'under a title and a row of empty cells': `"March"${',""'.repeat(8)}\n""${',""'.repeat(8)}\n${source}`,
    'with spaces in the names': source.replace(/(?<=Assignment|Worker|HIT)(?=Id|Status)/g, ' '),
  })) {
    it(`read the same ${how}`, async () => {
      assert.deepEqual((await readAllOf('a.csv', saved)).rows, (await readAllOf('a.csv', source)).rows);
    });
  }
});

describe('a set of labels', () => {
  const text = 'The kettle boils quickly.';
  for (const [name, content] of [
    ['a list.jsonl', toJsonl([{ text, labels: ['price', 'quality'] }])],
    ['another order.jsonl', toJsonl([{ text, labels: ['quality', 'price'] }])],
    ['JSON in a cell.csv', `text,labels\n${text},"[""quality"", ""price""]"`],
    ['as pandas saves it.csv', `text,labels\n${text},"['quality', 'price']"`],
  ]) {
    it(`reads the same from ${name}`, async () => {
      assert.deepEqual((await readAllOf(name, content)).rows, [`${text}|price, quality`]);
    });
  }
});
