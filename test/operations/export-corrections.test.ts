import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Dictionary, Int32, Int64, Table, tableFromIPC, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { parquetReadObjects } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { exportDataset } from '../../src/operations/export';
import { withCorrection } from '../../src/operations/review';
import { anchorOf } from '../../src/store/reviews';
import { unzipped, workbookOf, zipOf } from '../support/archives';
import { folderWith, ROOT, toJsonl } from '../support/files';
import { readAll } from '../support/reading';
import { fakeScan } from '../support/scans';

/** The kept copy of a file or folder, in which the rows at some positions have been given other labels. */
async function corrected(files, labels: Record<number, string>, name = Object.keys(files)[0]) {
  const input = join(folderWith(files), name);
  const { scan, context } = await fakeScan(input);
  const { entries } = await readAll(input);
  for (const [position, label] of Object.entries(labels)) {
    const passage = entries[Number(position)];
    await context.verdicts.give([withCorrection({ ...anchorOf(passage), file: passage.origin.file }, label)], {});
  }
  const [kept, quarantine] = ['kept', 'quarantine'].map((side) => join(folderWith(), `${side}.${name}`));
  await exportDataset(
    { chosen: scan.discovery, sources: scan.sources },
    async () => scan,
    { kept, quarantine },
    context,
  );
  for (const [path, content] of Object.entries(files)) {
    assert.deepEqual(readFileSync(join(input, '..', path)), Buffer.from(content));
  }
  return kept;
}

const CLASSES = ['billing', 'pérdida', 'other'];
const deliveries = fc
  .array(
    fc.tuple(fc.constantFrom('', ', "billing"', ' [é] {', '; \\ 🙂'), fc.nat(2), fc.option(fc.nat(2), { freq: 2 })),
    {
      minLength: 3,
      maxLength: 6,
    },
  )
  .map((rows) => {
    const before = rows.map(([more, label], id) => ({
      id,
      text: `It was calm${more} on day ${id}.`,
      label: CLASSES[id < 3 ? id : label],
    }));
    const labels = Object.fromEntries(
      rows.flatMap(([, , label], id) => (label === null ? [] : [[id, CLASSES[label]]])),
    );
    return { before, labels, after: before.map((row) => ({ ...row, label: labels[row.id] ?? row.label })) };
  });

const column = (rows, key: string) => rows.map((row) => row[key]);
const columns = (rows) => ({ id: column(rows, 'id'), text: column(rows, 'text'), label: column(rows, 'label') });
const csv = (rows, options = {}) => stringify(rows, { header: true, ...options });
const task = ({ id, text, label }) => ({
  id,
  annotations: [
    { completed_by: 1, result: [{ from_name: 'c', to_name: 't', type: 'choices', value: { choices: [label] } }] },
  ],
  predictions: [{ result: [{ from_name: 'c', to_name: 't', type: 'choices', value: { choices: ['other'] } }] }],
  data: { text },
});

const TEXT_FORMATS = {
  'plain.csv': csv,
  'all quoted.csv': (rows) => csv(rows, { quoted: true, record_delimiter: '\r\n', bom: true }),
  'semicolons.csv': (rows) => csv(rows, { delimiter: ';', columns: ['label', 'text'] }),
  'with a title.csv': (rows) => `Delivery of March,,\n\n${csv(rows)}`,
  'UTF-16.tsv': (rows) => Buffer.from(`\uFEFF${csv(rows, { delimiter: '\t' })}`, 'utf16le'),
  'rows.jsonl': toJsonl,
  'spaced.jsonl': (rows) =>
    rows
      .map(
        ({ text, label }) =>
          `{ "n": 1.50, "text" : ${JSON.stringify(text)}, "label" :\t"${label}" , "big": 12345678901234567890 }\r\n`,
      )
      .join(''),
  'lists.jsonl': (rows) => toJsonl(rows.map(({ text, label }) => ({ text, labels: [label] }))),
  'array.json': (rows) => JSON.stringify(rows, null, 2),
  'wrapped.json': (rows) => JSON.stringify({ version: 3, data: rows }),
  'columns.json': (rows) => JSON.stringify(columns(rows)),
  'split.json': (rows) => JSON.stringify({ columns: ['id', 'text', 'label'], data: rows.map(Object.values) }),
  'label-studio.json': (rows) => JSON.stringify(rows.map(task), null, 1),
  'fasttext.txt': (rows) => rows.map(({ text, label }) => `__label__${label} ${text}\n`).join(''),
};

const arrowOf = (type, valueOf) => (rows) =>
  Buffer.from(
    tableToIPC(
      new Table({
        text: vectorFromArray(column(rows, 'text'), new Utf8()),
        label: vectorFromArray(column(rows, 'label').map(valueOf), type),
      }),
    ),
  );
const parquetOf = (rows) =>
  Buffer.from(
    parquetWriteBuffer({ columnData: Object.entries(columns(rows)).map(([name, data]) => ({ name, data })) }),
  );
const inArrow = (bytes: Buffer) => {
  const table = tableFromIPC(bytes);
  return [table.schema.fields.map(String), table.toArray().map((row) => row.toJSON())];
};

/** How each is written, and what of it must be equal. */
const PACKED_FORMATS = {
  'rows.jsonl.gz': [(rows) => gzipSync(toJsonl(rows)), gunzipSync],
  'rows.zip': [(rows) => zipOf({ 'a.csv': csv(rows) }), unzipped],
  'rows.parquet': [parquetOf, (bytes) => parquetReadObjects({ file: new Uint8Array(bytes).buffer })],
  'strings.arrow': [arrowOf(new Utf8(), String), inArrow],
  'categories.arrow': [arrowOf(new Dictionary(new Utf8(), new Int32()), String), inArrow],
};

describe('a corrected copy', () => {
  const forAnyDelivery = (check) => fc.assert(fc.asyncProperty(deliveries, check), { numRuns: 8, seed: 29 });

  for (const [name, write] of Object.entries(TEXT_FORMATS)) {
    it(`is byte for byte the file that the right labels would have made: ${name}`, () =>
      forAnyDelivery(async ({ before, labels, after }) => {
        const kept = await corrected({ [name]: write(before) }, labels);
        assert.equal(readFileSync(kept, 'latin1'), Buffer.from(write(after)).toString('latin1'));
      }));
  }

  for (const [name, [write, open]] of Object.entries(PACKED_FORMATS)) {
    it(`has the values and types that the right labels would have made: ${name}`, () =>
      forAnyDelivery(async ({ before, labels, after }) => {
        const kept = await corrected({ [name]: await write(before) }, labels);
        assert.deepEqual(await open(readFileSync(kept)), await open(await write(after)));
      }));
  }

  it('of a workbook has the label in its cell', () =>
    forAnyDelivery(async ({ before, labels, after }) => {
      const cellsOf = (rows) => [['text', 'label'], ...rows.map(({ text, label }) => [text, label])];
      const kept = await corrected({ 'a.xlsx': await workbookOf({ one: cellsOf(before) }) }, labels);
      assert.deepEqual(
        (await readAll(kept)).rows,
        after.map(({ text, label }) => `${text}|${label}`),
      );
    }));

  const NUMBERED = [0, 1, 2].map((label) => ({ text: `It was calm on day ${label}.`, label }));

  it('keeps a number a number, and a truth value one', async () => {
    const flags = NUMBERED.map(({ text, label }) => ({ text, label: label > 0 }));
    for (const [rows, typed, label] of [
      [NUMBERED, '2', 2],
      [flags, 'true', true],
    ]) {
      const kept = await corrected({ 'a.jsonl': toJsonl(rows) }, { 0: typed });
      assert.equal(readFileSync(kept, 'utf8'), toJsonl(rows.with(0, { ...rows[0], label })));
    }
    const write = arrowOf(new Int64(), BigInt);
    assert.deepEqual(
      inArrow(readFileSync(await corrected({ 'a.arrow': write(NUMBERED) }, { 0: '2' }))),
      inArrow(write(NUMBERED.with(0, { ...NUMBERED[0], label: 2 }))),
    );
  });

  it('is refused where a column cannot hold the label', async () => {
    await assert.rejects(
      corrected({ 'a.arrow': arrowOf(new Int64(), BigInt)(NUMBERED) }, { 1: 'other' }),
      /row 2 has no place for the label "other"/,
    );
  });

  it('quotes a label that needs it, and fills a cell that was empty', async () => {
    const kept = await corrected(
      { 'a.csv': 'text,label\nIt was calm.,a\nAll calm.,\nSo calm.,b\n' },
      { 0: 'x "y"', 1: 'b' },
    );
    assert.equal(readFileSync(kept, 'utf8'), 'text,label\nIt was calm.,"x ""y"""\nAll calm.,b\nSo calm.,b\n');
  });

  it('has a text in the folder of its new class', async () => {
    const files = {
      'set/neg/1.txt': 'It was calm.',
      'set/neg/2.txt': 'All calm.',
      'set/pos/3.txt': 'So calm.',
      'set/pos/4.txt': 'Calm.',
    };
    const kept = await corrected(files, { 0: 'pos' }, 'set');
    assert.deepEqual(readdirSync(join(kept, 'pos')), ['1.txt', '3.txt', '4.txt']);
    assert.ok(!existsSync(join(kept, 'neg/1.txt')));
  });

  const FIXTURES = join(ROOT, 'test/fixtures/annotations');
  const OTHER = { 'ls-multi-order.json': 'Price', 'multi.manifest': 'Price', 'ls-taxonomy.json': 'Home > Kitchen' };
  for (const name of readdirSync(FIXTURES).filter((file) => !/doccano|mturk-three/.test(file))) {
    // One of its rows has a hidden character.
    const isKept = (row: string) => !row.includes('\u200B');
    it(`is read as the same tool's, with only that label changed: ${name}`, async () => {
      const { rows, entries } = await readAll(join(FIXTURES, name));
      const label = OTHER[name] ?? entries.find(({ origin }) => origin.label !== entries[0].origin.label).origin.label;
      const kept = await corrected({ [name]: readFileSync(join(FIXTURES, name)) }, { 0: label });
      const copies = ({ text }) => text === entries[0].text;
      assert.deepEqual(
        (await readAll(kept)).rows,
        rows.map((row, index) => (copies(entries[index]) ? `${entries[index].text}|${label}` : row)).filter(isKept),
      );
    });
  }
});
