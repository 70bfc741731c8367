import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Table, tableFromIPC, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { parquetReadObjects } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { exportDataset } from '../../src/operations/export';
import { unzipped, workbookOf, zipOf } from '../support/archives';
import { dataset, folderWith, ROOT, toJsonl } from '../support/files';
import { readAll } from '../support/reading';
import { fakeScan } from '../support/scans';

interface Example {
  readonly id: number;
  readonly text: string;
  readonly label: string;
}

const BAD = 'such dreadfulness';
const bySide = <T extends { text: string }>(rows: readonly T[]) =>
  [false, true].map((isBad) => rows.filter(({ text }) => text.includes(BAD) === isBad));
const examples = fc
  .array(
    fc.tuple(
      fc.constantFrom(BAD, 'all calm'),
      fc.constantFrom('', ', "so"', ' [é] {', ': \\ "x"'),
      fc.constantFrom('positive', 'negative'),
    ),
    { minLength: 2, maxLength: 7 },
  )
  .map((rows) => rows.map(([words, more, label], id) => ({ id, text: `It was ${words}${more} on day ${id}.`, label })));

async function exported(files: Record<string, string | Buffer>, options = {}, written = Object.keys(files)[0]) {
  const folder = folderWith();
  const paths = ['kept', 'quarantine'].map((side) => join(folder, `${side}.${written}`));
  const { scan, context } = await fakeScan(join(folderWith(files), Object.keys(files)[0]), options);
  const outcome = await exportDataset(
    { chosen: scan.discovery, sources: scan.sources },
    async () => scan,
    { kept: paths[0], quarantine: paths[1] },
    context,
  );
  return { paths, outcome: outcome.join('\n'), sides: paths.map((path) => readFileSync(path)) };
}

const column = (rows: readonly Example[], key: keyof Example) => rows.map((row) => row[key]);
const byId = (rows: readonly Example[], valueOf) => Object.fromEntries(rows.map((row) => [row.id, valueOf(row)]));
const columns = (rows) => ({
  label: column(rows, 'label'),
  text: column(rows, 'text'),
  tokens: rows.map(({ id }) => [id]),
});
const lines = (rows: readonly Example[], lineOf) => rows.map((row) => `${lineOf(row)}\n`).join('');
const task = ({ id, text, label }: Example) => ({
  id,
  annotations: [{ result: [{ value: { choices: [label] } }] }],
  data: { text },
});

/** As each tool writes some rows. An export is right if it is what the tool would have written for that side's rows. */
const AS_JSON: Record<string, (rows: readonly Example[]) => unknown> = {
  'a dict of lists': (rows) => ({ ...columns(rows), positive: rows.map(({ id }) => id % 2) }),
  'a dict of lists for each split': (rows) => ({
    träin: columns(rows.filter(({ id }) => id % 2 === 0)),
    test: columns(rows.filter(({ id }) => id % 2 === 1)),
  }),
  "pandas' columns": (rows) => ({ text: byId(rows, ({ text }) => text), label: byId(rows, ({ label }) => label) }),
  "pandas' index": (rows) => byId(rows, ({ text, label }) => ({ text, label })),
  "pandas' split": (rows) => ({
    columns: ['text', 'label'],
    index: column(rows, 'id'),
    data: rows.map(({ text, label }) => [text, label]),
  }),
  "pandas' values": (rows) => rows.map(({ text, label }) => [text, label]),
  "pandas' table": (data) => ({ schema: { fields: [{ name: 'text' }, { name: 'label' }] }, data }),
  'wrapped rows': (rows) => ({
    tags: ['web shop', 'first batch'],
    a: { description: 'Our reviews of May.', b: { rows } },
  }),
  Rasa: (rows) => ({
    rasa_nlu_data: {
      common_examples: rows.map(({ text, label }) => ({ text, intent: label })),
      entity_synonyms: [{ value: 'New York', synonyms: ['Big Apple'] }],
    },
  }),
  'Label Studio': (rows) => rows.map(task),
};
const AS_TEXT: Record<string, (rows: readonly Example[]) => string> = {
  'fasttext.txt': (rows) => lines(rows, ({ text, label }) => `__label__${label} ${text}`),
  'tabs.txt': (rows) => lines(rows, ({ text, label }) => `${text}\t${label}`),
  'headerless.csv': (rows) => stringify(rows.map(({ text, label }) => [label, text])),
  'spark.csv': (rows) => `text,label\n${lines(rows, ({ text, label }) => `${JSON.stringify(text)},${label}`)}`,
  'spaced.csv': (rows) =>
    `Reviews, March\nlabel, text\n${lines(rows, ({ text, label }) => `${label}, "${text.replaceAll('"', '""')}"`)}`,
  'turk.csv': (rows) => `HITId,Input.text,Answer.mood,Approve,Reject\n${stringify(rows.map(Object.values))}`,
  'doccano.jsonl': (rows) => toJsonl(rows.map((row) => ({ ...row, label: [row.label] }))),
  'prodigy.jsonl': (rows) => toJsonl(rows.map((row) => ({ ...row, _task_hash: row.id, answer: 'accept' }))),
  'output.manifest': (rows) =>
    toJsonl(rows.map(({ text, label }) => ({ source: text, 'a-metadata': { 'class-name': label } }))),
  'part-00000': toJsonl,
};

const forAnyRows = (test: (rows: Example[]) => Promise<void>) =>
  fc.assert(fc.asyncProperty(examples, test), { seed: 19, numRuns: 15 });

async function assertRead(name: string, files: Record<string, string | Buffer>, rows: readonly Example[]) {
  const read = (await readAll(join(folderWith(files), name))).rows;
  assert.deepEqual(read.sort(), rows.map(({ text, label }) => `${text}|${label}`).sort());
}

describe('an export holds each row once, with its own label, as the tool would have written it', () => {
  for (const [shape, write] of Object.entries(AS_JSON)) {
    it(shape, () =>
      forAnyRows(async (rows) => {
        const files = { 'a.json': JSON.stringify(write(rows), null, rows.length % 2) };
        await assertRead('a.json', files, rows);
        const { sides } = await exported(files);
        assert.deepEqual(
          sides.map((side) => JSON.parse(String(side))),
          bySide(rows).map(write),
        );
      }),
    );
  }

  for (const [name, write] of Object.entries(AS_TEXT)) {
    it(name, () =>
      forAnyRows(async (rows) => {
        await assertRead(name, { [name]: write(rows) }, rows);
        assert.deepEqual((await exported({ [name]: write(rows) })).sides.map(String), bySide(rows).map(write));
      }),
    );
  }

  it('one task a file', () =>
    forAnyRows(async ([row]) => {
      const { sides } = await exported({ 'a.json': JSON.stringify(task(row)) });
      assert.deepEqual(
        sides.map((side) => JSON.parse(String(side))),
        bySide([row]).map(([own]) => (own ? task(own) : [])),
      );
    }));

  it('parallel files', () =>
    forAnyRows(async (rows) => {
      const [texts, labels] = (['text', 'label'] as const).map((key) => (some) => lines(some, (row) => row[key]));
      const { paths, sides } = await exported({ 'a_text.txt': texts(rows), 'a_labels.txt': labels(rows) });
      assert.deepEqual(sides.map(String), bySide(rows).map(texts));
      assert.deepEqual(
        paths.map((path) => readFileSync(path.replace(/txt$/, 'labels.txt'), 'utf8')),
        bySide(rows).map(labels),
      );
      assert.deepEqual(
        (await readAll(paths[0])).rows,
        bySide(rows)[0].map(({ text, label }) => `${text}|${label}`),
      );
    }));

  it('a zip file', () =>
    forAnyRows(async (rows) => {
      const members = (some) => ({
        'a/b.jsonl': toJsonl(some),
        'settings.json': '{}',
        'c.csv': AS_TEXT['spark.csv'](some),
      });
      const { sides } = await exported({ 'a.zip': await zipOf(members(rows)) });
      assert.deepEqual(await Promise.all(sides.map(unzipped)), bySide(rows).map(members));
    }));

  for (const form of ['stream', 'file'] as const) {
    it(`Arrow's ${form}`, () =>
      forAnyRows(async (rows) => {
        const [text, label] = [
          vectorFromArray(column(rows, 'text'), new Utf8()),
          vectorFromArray(column(rows, 'label')),
        ];
        const table = new Table({ id: vectorFromArray(column(rows, 'id')), text, label });
        const { sides } = await exported({ 'a.arrow': Buffer.from(tableToIPC(table, form)) });
        assert.deepEqual(
          sides.map((side) => Array.from(tableFromIPC(side), (row) => row.toJSON())),
          bySide(rows),
        );
      }));
  }

  it('Parquet', () =>
    forAnyRows(async (rows) => {
      const columnData = (['id', 'text', 'label'] as const).map((name) => ({ name, data: column(rows, name) }));
      const { sides } = await exported({
        'a.parquet': Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 3 })),
      });
      const loaded = sides.map((side) => parquetReadObjects({ file: new Uint8Array(side).buffer }));
      assert.deepEqual(await Promise.all(loaded), bySide(rows));
    }));

  it('a workbook, of whose sheets one lacks the field', () =>
    forAnyRows(async (rows) => {
      const cells = rows.map(({ text, label }) => [text, label]);
      const sheets = { one: [['text', 'label'], ...cells, ['Total', '7']], two: [['words', 'label'], cells[0]] };
      const { paths } = await exported({ 'a.xlsx': await workbookOf(sheets) }, { field: ['text'] });
      const [kept, bad] = bySide(rows).map((side) => side.map(({ text, label }) => `one ${text} ${label}`));
      const loaded = paths.map(async (path) => {
        const { entries } = await readAll(path, { field: ['text', 'words'] });
        return entries.flatMap(({ text, origin }) => (text ? `${origin.table} ${text} ${origin.label}` : []));
      });
      assert.deepEqual(await Promise.all(loaded), [kept, [...bad, `two ${cells[0].join(' ')}`]]);
    }));
});

describe('an export', () => {
  const [CALM, OTHER] = ['It was all calm.', 'It was never read.'];

  it('quarantines a split that was not read, also one that the options leave out', async () => {
    const files = { 'a.json': JSON.stringify({ train: [{ text: CALM }], test: [{ words: OTHER }] }) };
    for (const field of ['text', 'train[].text']) {
      assert.deepEqual(
        (await exported(files, { field: [field] })).sides.map((side) => JSON.parse(String(side))),
        [
          { train: [{ text: CALM }], test: [] },
          { train: [], test: [{ words: OTHER }] },
        ],
      );
    }
  });

  it('leaves the totals out, and names them and the fields that were not checked', async () => {
    const header = 'id,text,note\n';
    const { sides, outcome } = await exported({ 'a.csv': `${header}1,${CALM},${OTHER}\nTotal,,1\n` });
    assert.deepEqual(sides.map(String), [`${header}1,${CALM},${OTHER}\n`, header]);
    assert.match(outcome, /line 3, taken for a row of totals[^]*the field "note"/);
  });

  it('refuses labels that do not fit the texts, and a text that stands in no row', async () => {
    const uneven = /not known which label a text has/;
    await assert.rejects(exported({ 'a.json': JSON.stringify({ text: [CALM, OTHER], label: [1, 1, 0] }) }), uneven);
    await assert.rejects(exported({ 'a.txt': `${CALM}\n${OTHER}`, 'a.labels': '1\n1\n0' }), uneven);
    const stray = JSON.stringify({ rows: [{ text: CALM }], extra: { text: OTHER } });
    await assert.rejects(exported({ 'a.json': stray }), /"extra.text" stands in no row/);
  });

  it('writes what came under zstd plain or under gzip, and under no other name', async () => {
    const files = { 'a.jsonl.zst': readFileSync(join(ROOT, 'test/fixtures/shapes/shard-00.jsonl.zst')) };
    await assert.rejects(exported(files), /end its name without \.zst, or with \.gz/);
    assert.equal((await readAll((await exported(files, {}, 'jsonl.gz')).paths[0])).rows.length, 6);
  });

  it('keeps the schema, the class names and the nested values of Arrow', async () => {
    const source = readFileSync(dataset('types.arrow'));
    const load = (bytes: Buffer) =>
      JSON.parse(
        JSON.stringify(tableFromIPC(bytes).toArray(), (_, value) =>
          typeof value === 'bigint' ? String(value) : value,
        ),
      );
    const { sides } = await exported({ 'a.arrow': source });
    assert.deepEqual(sides.map(load), bySide(load(source)));
    for (const side of sides) assert.deepEqual(tableFromIPC(side).schema, tableFromIPC(source).schema);
  });
});
