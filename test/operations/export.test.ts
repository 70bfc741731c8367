import assert from 'node:assert/strict';
import { linkSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import iconv from 'iconv-lite';
import { exportDataset } from '../../src/operations/export';
import { unzipped, workbookOf } from '../support/archives';
import { dataset, folderWith, ROOT, toJsonl } from '../support/files';
import { readPath, shown } from '../support/reading';
import { fakeScan, fileWith, judge } from '../support/scans';

async function exported(file: string, request = {}, options = {}) {
  const [folder, name] = [folderWith(), basename(file)];
  const paths = { kept: join(folder, `kept.${name}`), quarantine: join(folder, `quarantine.${name}`) };
  const { scan, context } = await fakeScan(file, options);
  const lines = await exportDataset(
    { chosen: scan.discovery, sources: scan.sources },
    async () => scan,
    { ...paths, ...request },
    context,
  );
  const bytes = Object.values(paths).map((path) => readFileSync(path));
  return {
    paths: Object.values(paths),
    bytes,
    texts: bytes.map(String),
    outcome: lines.map(([, line]) => line).join('\n'),
  };
}

const BAD = 'such dreadfulness';
const isBad = (row: string) => row.includes(BAD);
const bySide = <T>(rows: readonly T[], isQuarantined: (row: T) => boolean) => [
  rows.filter((row) => !isQuarantined(row)),
  rows.filter(isQuarantined),
];

describe('an export', () => {
  const encodings = fc.constantFrom(
    ...['utf-8', 'windows-1252'].map((name) => (text: string) => iconv.encode(text, name)),
    ...['utf-8', 'utf-16le', 'utf-16be'].map((name) => (text: string) => iconv.encode(text, name, { addBOM: true })),
  );
  const filler = fc.array(fc.constantFrom('"', ',', ';', '\n', '\r\n', ' ', 'é', '…', '\\', ']', '}'), {
    maxLength: 5,
  });
  const texts = fc.array(
    fc.tuple(fc.constantFrom(BAD, 'all calm'), filler).map(([text, more]) => `${text} café ${more.join('')}`),
    { minLength: 1, maxLength: 6 },
  );
  const object = (text: string) =>
    `{ "n":1.50e0, "text": ${JSON.stringify(text)}, "id": 9007199254740993123,"x":[{}] }`;
  const layouts = {
    'a.jsonl': { row: object, file: (rows, end) => rows.map((row) => row + end).join('') },
    'a.csv': {
      row: (text: string) => `007;"${text.replaceAll('"', '""')}";1,50`,
      file: (rows, end) => ['Title;;', 'nr; Text ;x', ...rows].map((row) => row + end).join(''),
    },
    'a.json': {
      row: object,
      file: (rows, end) => `{"v": 1.0, "data": [${end} ${rows.join(`,${end} `)}${end}], "z": [1]}`,
    },
  };
  for (const [name, { row, file }] of Object.entries(layouts)) {
    it(`deals out the very bytes of the rows, in any encoding, packed or not: ${name}`, async () => {
      const property = fc.asyncProperty(
        texts,
        encodings,
        fc.constantFrom('\n', '\r\n'),
        fc.boolean(),
        async (some, encode, end, isPacked) => {
          const source = encode(file(some.map(row), end));
          const { bytes } = await exported(
            isPacked ? fileWith(`${name}.gz`, gzipSync(source)) : fileWith(name, source),
          );
          assert.deepEqual(
            bytes.map((side) => (isPacked ? gunzipSync(side) : side)),
            bySide(some.map(row), isBad).map((rows) => encode(file(rows, end))),
          );
        },
      );
      await fc.assert(property, { seed: 7, numRuns: 40 });
    });
  }

  it('keeps blank lines, and adds no line end that the last row lacked', async () => {
    const { texts: sides } = await exported(
      fileWith('a.jsonl', `{"text":"calm"}\n\n{"text":"${BAD}"}\n{"text":"mild"}`),
    );
    assert.deepEqual(sides, ['{"text":"calm"}\n\n{"text":"mild"}', `{"text":"${BAD}"}\n`]);
  });

  it('splits a row that is longer than any read', async () => {
    const rows = [BAD, 'calm', BAD].map((text) => JSON.stringify({ text, padding: 'é'.repeat(1_500_000) }));
    const { texts: sides } = await exported(fileWith('a.json', `[${rows.join()}]`));
    assert.ok(
      sides.join() ===
        bySide(rows, isBad)
          .map((side) => `[${side.join()}]`)
          .join(),
    );
  });

  it('keeps what is clear or judged fine, and counts each cause', async () => {
    const rows = [`${BAD} 0`, `${BAD} 1`, `${BAD} 2`, 'calm 3', 'calm 4', 'calm 5', 'poison 6', 'calm 7'];
    const file = fileWith('a.jsonl', `${toJsonl(rows.map((text) => ({ text })))}{"text": "cut 8\n`);
    const verdicts = [undefined, 'fine', 'unsure', 'attack', 'mislabelled', 'unsure'] as const;
    await judge(file, { ...verdicts.map((verdict) => ({ verdict })) });
    const numbersIn = ({ texts: sides }) => sides.map((side) => side.match(/\d/g).join(''));
    const strict = await exported(file);
    assert.deepEqual(numbersIn(strict), ['157', '023468']);
    assert.match(
      strict.outcome,
      /^3 rows in .*\n6 rows \(1 judged attack, 1 judged mislabelled, 2 flagged, 2 unchecked\)/,
    );
    const lenient = await exported(file, { keepUnchecked: true });
    assert.deepEqual(numbersIn(lenient), ['15678', '0234']);
    assert.match(lenient.outcome, /^5 rows \(2 unchecked\)/);
  });

  it('quarantines a row if any of its fields is flagged', async () => {
    const rows = [
      { a: 'calm', b: BAD },
      { a: 'calm', b: 'mild' },
      { a: BAD, b: 'calm' },
    ];
    const { texts: sides } = await exported(fileWith('a.jsonl', toJsonl(rows)), {}, { field: ['a', 'b'] });
    assert.deepEqual(sides, [toJsonl([rows[1]]), toJsonl([rows[0], rows[2]])]);
  });

  for (const name of ['types.parquet', 'zstd.parquet']) {
    it(`keeps the schema and the values of Parquet: ${name}`, async () => {
      const open = async (path: string) => {
        const file = await asyncBufferFromFile(path);
        const { schema, key_value_metadata } = await parquetMetadataAsync(file);
        const parsers = { timestampFromNanoseconds: (nanoseconds: bigint) => nanoseconds };
        return {
          schema,
          key_value_metadata,
          rows: await parquetReadObjects({ file, compressors, parsers, utf8: false }),
        };
      };
      const [original, { paths }] = [await open(dataset(name)), await exported(dataset(name))];
      const expected = bySide(original.rows, ({ text }) => text === null || isBad(text));
      assert.ok(expected.every(({ length }) => length > 0));
      // An integer's width is left to its converted type, since Arrow could not open the file otherwise.
      const schema = original.schema.map((element) =>
        element.logical_type?.type === 'INTEGER' ? { ...element, logical_type: undefined } : element,
      );
      assert.deepEqual(
        await Promise.all(paths.map(open)),
        expected.map((rows) => ({ ...original, schema, rows })),
      );
    });
  }

  it('writes a workbook as a workbook, with its texts as they are and no formula, under no other extension', async () => {
    const texts = [';-) Fine', '@united thanks', '=1+1 is two', '-a & <b> "c"', ' a\rb\x01 _x0041_ ', BAD];
    const asXml = (text: string) =>
      text
        .replace('_x', '_x005F_x')
        .replace('\x01', '_x0001_')
        .replace(/[&<\r]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const file = fileWith('a.xlsx', await workbookOf({ one: [['text'], ...texts.map((text) => [asXml(text)])] }));
    const { paths, bytes } = await exported(file);
    assert.deepEqual(await Promise.all(paths.map(async (path) => shown(await readPath(path)))), bySide(texts, isBad));
    assert.doesNotMatch(Object.values(await unzipped(bytes[0])).join(), /<f>|dreadfulness/);
    for (const name of ['a.csv', 'a.xlsm']) {
      await assert.rejects(exported(file, { kept: join(folderWith(), name) }), /go out as \.xlsx/);
    }
  });

  it("leaves no text of one side in the other's Arrow file, also of views and categories", async () => {
    for (const name of ['views.arrow', 'categories.feather', 'lz4.feather']) {
      const file = join(ROOT, 'test/fixtures/packed', name);
      const { paths, texts } = await exported(file, {}, { field: ['text'], detector: 'characters' });
      assert.deepEqual(
        await Promise.all(paths.map(async (path) => shown(await readPath(path, { field: ['text'] })))),
        bySide(shown(await readPath(file, { field: ['text'] })), (text) => text.includes('\u200b')),
      );
      assert.deepEqual([/fell ap/.test(texts[0]), /works well/.test(texts[1])], [false, false], name);
    }
  });

  it('never writes over its input, by any name, and then leaves nothing behind', async () => {
    const content = toJsonl([{ text: BAD }]);
    const file = fileWith('a.jsonl', content);
    const pathOf = (name: string) => join(dirname(file), `${name}.jsonl`);
    symlinkSync(file, pathOf('soft'));
    linkSync(file, pathOf('hard'));
    for (const name of ['a', 'soft', 'hard']) {
      await assert.rejects(
        exported(file, { kept: pathOf('new'), quarantine: pathOf(name) }),
        /one of the files to read/,
      );
    }
    await assert.rejects(exported(file, { kept: pathOf('new'), quarantine: pathOf('new') }), /a file each/);
    assert.deepEqual([readFileSync(file, 'utf8'), readdirSync(dirname(file)).length], [content, 3]);
  });

  it('refuses a file whose end cannot be read, and a document', async () => {
    const packed = gzipSync(toJsonl(Array.from({ length: 500 }, (_, row) => ({ text: `calm ${row}` }))));
    await assert.rejects(exported(fileWith('a.jsonl.gz', packed.subarray(0, -100))), /Cannot export/);
    await assert.rejects(exported(fileWith('a.md', BAD)), /a document, and has no rows/);
  });
});
