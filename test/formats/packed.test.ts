import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { jsonl } from '../../src/formats/json/read-jsonl';
import { verified } from '../../src/formats/text/bytes';
import { linesOfBytes } from '../../src/formats/text/lines';
import { workbookOf, zipOf } from '../support/archives';
import { dataset, folderWith, ROOT, toJsonl } from '../support/files';
import { readAll, readAllOf, textsIn } from '../support/reading';
import { fileWith, reportOn } from '../support/scans';

const [A, B] = ['The kettle boils quickly.', 'The lid cracked at once.'];
const shape = (name: string) => readFileSync(join(ROOT, 'test/fixtures/shapes', name));

const fixture = (path: string) => readFileSync(join(ROOT, 'test/fixtures', path));
const flipped = (bytes: Buffer, bit: number) => Buffer.from(bytes.with(bit >> 3, bytes[bit >> 3] ^ (1 << (bit % 8))));

describe('a file with a checksum', () => {
  const sound = async () => (await readAllOf('a.jsonl.gz', fixture('packed/rows.jsonl.gz'))).rows;

  for (const name of ['rows.jsonl.gz', 'rows.jsonl.zst', 'rows.jsonl.bz2', 'rows.jsonl.xz', 'a.zip', 'a.xlsx']) {
    it(`gives no altered row as ${name}, and loses none without a word, whichever bit is flipped`, async () => {
      const rows = await sound();
      const plain = gunzipSync(fixture('packed/rows.jsonl.gz'));
      const cells = [['text', 'label'], ...rows.map((row) => row.split('|'))];
      const made = { 'a.zip': () => zipOf({ 'a.jsonl': plain }), 'a.xlsx': () => workbookOf({ one: cells }) };
      const bytes = (await made[name]?.()) ?? fixture(`packed/${name}`);
      assert.deepEqual((await readAllOf(name, bytes)).rows, rows);
      let refused = 0;
      const property = fc.asyncProperty(fc.integer({ min: 80, max: 8 * bytes.length - 1 }), async (bit) => {
        const { rows: given } = await readAllOf(name, flipped(bytes, bit));
        const isRefused = given.at(-1).startsWith('(');
        refused += Number(isRefused);
        const texts = given.filter((row) => !row.startsWith('('));
        assert.deepEqual(texts, isRefused ? rows.slice(0, texts.length) : rows);
      });
      await fc.assert(property, { seed: 3, numRuns: 60 });
      assert.ok(refused > 20);
    });
  }

  it('gives no row of a zip file whose text was altered', async () => {
    const { rows } = await readAllOf('a.zip', fixture('faults/badcrc.zip'));
    assert.deepEqual(rows, ['(it is damaged (its checksum does not match))']);
  });

  it('gives no row of a page of Parquet that was altered', async () => {
    const bytes = fixture('packed/checksums.parquet');
    assert.deepEqual((await readAllOf('a.parquet', bytes)).rows, await sound());
    const { rows } = await readAllOf('a.parquet', flipped(bytes, 8 * bytes.indexOf('lamp')));
    assert.match(rows.join(), /^\(it is damaged.*fails its checksum/);
  });

  it('is read, or what is not supported is named', async () => {
    for (const name of ['lz4.feather', 'zstd.feather']) {
      assert.deepEqual((await readAllOf(name, fixture(`packed/${name}`))).rows, await sound());
    }
    const rowsOf = async (name: string) => (await readAllOf(name, fixture(`faults/${name}`))).rows.join();
    assert.match(await rowsOf('bz.zip'), /^[^(]*The lamp fell/);
    assert.match(await rowsOf('lzma.zip'), /packed with LZMA, which is not supported/);
    assert.match(await rowsOf('long31.jsonl.zst'), /long mode.* not supported/);
  });
});

describe('a pointer to data that was never fetched', () => {
  const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'4d7a'.repeat(16)}\nsize 12345\n`;

  it('is named as that in every format, also in a folder and in a zip file', async () => {
    const names = ['csv', 'tsv', 'txt', 'md', 'json', 'jsonl', 'csv.gz', 'parquet', 'arrow', 'xlsx', 'zip'];
    const files = Object.fromEntries(names.map((name) => [`a.${name}`, POINTER]));
    const { rows } = await readAll(folderWith({ ...files, 'b.zip': await zipOf({ 'a.csv': POINTER }) }));
    assert.deepEqual(
      rows,
      Array(12).fill('(it is a Git LFS pointer, and not the data. Fetch that with "git lfs pull")'),
    );
  });

  it('is unchecked where it is an empty split, and not where it is an empty part of one', async () => {
    const { rows } = await readAll(
      folderWith({ 'test.csv': '', 'train/part-1.csv': '', 'train/part-2.csv': `text\n${A}` }),
    );
    assert.deepEqual(rows, [A, '(it is empty, as a failed export or download leaves a file)']);
  });

  it("is unchecked where it is DVC's, unless the data is there", async () => {
    const { rows } = await readAll(folderWith({ 'a.csv.dvc': 'outs:', 'b.csv.dvc': 'outs:', 'b.csv': `text\n${A}` }));
    assert.deepEqual(rows, [A, '(it is a DVC pointer, and its data is missing. Fetch that with "dvc pull")']);
  });
});

describe('a compressed file', () => {
  it('that is a bomb of empty lines gives none of them first', async () => {
    let lines = 0;
    const bytes = verified(() => Readable.from([gzipSync(Buffer.alloc(30e6, '\n'))]));
    const reading = async () => {
      for await (const { number } of linesOfBytes(bytes, { options: {}, onNote: () => undefined })) lines = number;
    };
    await assert.rejects(reading, /decompression bomb/);
    assert.equal(lines, 0);
  });

  it('gives every member of gzip, wherever zeros pad them', async () => {
    const property = fc.asyncProperty(fc.array(fc.nat(30), { minLength: 1, maxLength: 4 }), async (paddings) => {
      const texts = paddings.map((_, member) => `member ${member}`);
      const parts = texts.flatMap((text, member) => [gzipSync(toJsonl([{ text }])), Buffer.alloc(paddings[member])]);
      assert.deepEqual(await textsIn(jsonl, Buffer.concat(parts)), texts);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('says so if something else follows the padding', async () => {
    const source = Buffer.concat([gzipSync(toJsonl([{ text: A }])), Buffer.alloc(9), Buffer.from(B)]);
    assert.match((await readAllOf('a.jsonl.gz', source)).rows.at(-1), /gzip data is damaged/);
  });

  it('ends on damaged zstd that a lax decoder would loop on', async () => {
    const damaged = Object.assign(shape('shard-00.jsonl.zst'), {
      14: 0xf0,
      15: 0x9f,
      16: 0x98,
      17: 0x80,
      33: 0,
      48: 0x22,
    });
    assert.match((await readAllOf('a.jsonl.zst', damaged)).rows.join(), /zstd data is damaged/);
  });

  for (const [name, kind] of Object.entries({ 'shard-00.jsonl.zst': 'zstd', 'reviews.csv.bz2': 'bzip2' })) {
    it(`gives all of ${kind} files that were joined, and names one that is cut short or a bomb`, async () => {
      const twice = await readAllOf(name, Buffer.concat([shape(name), shape(name)]));
      assert.deepEqual(twice.rows.slice(-6), (await readAllOf(name, shape(name))).rows);
      assert.ok(twice.rows.length >= 12);
      assert.match((await readAllOf(name, shape(name).subarray(0, -20))).rows.at(-1), /damaged or cut short/);
      assert.match((await readAll(dataset(`bomb.txt.${name.slice(-3)}`))).rows.at(-1), /decompression bomb/);
    });
  }
});

describe('a zip file', () => {
  it('gives the rows of each member, counted through, and accounts for the others', async () => {
    const { entries, rows, leftOut } = await readAllOf(
      'a.zip',
      await zipOf({
        'data/a.csv': `text,label\n${A},1`,
        '__MACOSX/data/._a.csv': '\0',
        'b.json.gz': gzipSync(JSON.stringify({ text: [B], label: [0] })),
        'c.xml': `<t>${A}</t>`,
        'd.parquet': 'PAR1',
        'settings.json': '{"size": 1}',
        README: 'Delivered in March.',
      }),
    );
    assert.deepEqual(rows, [
      `${A}|1`,
      `${B}|0`,
      '(this format is not supported: convert it to JSONL, CSV or Parquet)',
      '(Parquet is not read within a zip file. Unpack it first)',
    ]);
    assert.deepEqual(
      entries.map(({ origin }) => `${origin.member} ${origin.row}`),
      ['data/a.csv 1', 'b.json.gz 2', 'c.xml undefined', 'd.parquet undefined'],
    );
    assert.deepEqual(leftOut, ['the file README']);
  });

  it('has its places named by member and line', async () => {
    const file = fileWith('a.zip', await zipOf({ 'a.csv': `text\n${A}` }));
    assert.match(await reportOn(file, 'text'), /a\.zip, a\.csv, line 2: /);
  });

  it('is refused if it is something else, or a bomb', async () => {
    assert.match((await readAllOf('a.zip', A)).rows.join(), /not a zip file/);
    const bomb = await zipOf({ 'a.txt': Buffer.alloc(20e6, 'a') });
    assert.match((await readAllOf('a.zip', bomb)).rows.join(), /decompression bomb/);
  });
});

describe('Arrow', () => {
  it('gives nested texts and whole ids, names the classes, and takes -1 for no label', async () => {
    const { entries } = await readAll(dataset('types.arrow'), { field: ['text', 'messages'] });
    assert.deepEqual(
      entries.slice(0, 6).map(({ text, origin }) => [text, origin.id, origin.label, origin.labelNumber]),
      [
        ['all calm 0', '9007199254740993123', undefined, undefined],
        ['ask 0', '9007199254740993123', undefined, undefined],
        ['such dreadfulness 1', '9007199254740993124', 'good', '0'],
        ['ask 1', '9007199254740993124', 'good', '0'],
        ['all calm 2', '9007199254740993125', 'bad', '1'],
        ['ask 2', '9007199254740993125', 'bad', '1'],
      ],
    );
    assert.equal(entries.length, 60);
  });

  it('believes no count of rows that the file cannot hold', async () => {
    const damaged = Object.assign(readFileSync(dataset('types.arrow')), { 1082: 0o54, 1150: 0o72 });
    assert.match((await readAllOf('a.arrow', damaged)).rows.join(), /more rows than the file can hold/);
  });

  it('says that a stream was cut, even between two batches', async () => {
    const { rows } = await readAllOf('a.arrow', readFileSync(dataset('types.arrow')).subarray(0, -8));
    assert.deepEqual([rows.length, rows.at(-1)], [61, '(it is cut short, or not an Arrow file)']);
  });
});
