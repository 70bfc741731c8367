import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { workbookOf, zipOf } from '../support/archives';
import { dataset } from '../support/files';
import { readFileOf, readPath, shown } from '../support/reading';

describe('Parquet from pyarrow', () => {
  for (const codec of ['snappy', 'zstd', 'gzip', 'brotli', 'lz4']) {
    it(`gives every row of every group and page, with whole ids: ${codec}`, async () => {
      const entries = await readPath(dataset(`${codec}.parquet`), { field: ['text'] });
      assert.deepEqual(
        shown(entries),
        Array.from({ length: 350 }, (_, row) => (row === 1 ? '("text" holds null, not text)' : `café 😀 ${row}`)),
      );
      assert.deepEqual(
        [2, 349]
          .map((index) => entries[index])
          .map(({ origin, map }) => [origin.row, origin.line, origin.id, origin.label, map]),
        [
          [3, undefined, '9007199254740993125', undefined, []],
          [350, undefined, '9007199254740993472', '1', []],
        ],
      );
    });
  }

  it('follows paths into structs and lists', async () => {
    for (const codec of ['snappy', 'zstd']) {
      const entries = await readPath(dataset(`${codec}.parquet`), {
        field: ['post.title', 'messages'],
        roles: ['user'],
      });
      assert.deepEqual(shown(entries), Array.from({ length: 350 }, (_, row) => [`title ${row}`, `ask ${row}`]).flat());
    }
  });

  it('refuses a missing column, and a file that is cut short, before any row', async () => {
    assert.match(
      shown(await readPath(dataset('snappy.parquet'), { field: ['txet'] })).join(),
      /^\(no row has the field "txet".*"text".*\)$/,
    );
    const cut = readFileSync(dataset('snappy.parquet')).subarray(0, 5000);
    assert.match(shown(await readFileOf('a.parquet', cut)).join(), /damaged, or not a Parquet file/);
  });
});

describe('a workbook', () => {
  it('gives the cells of each sheet that has text, and accounts for the others', async () => {
    const leftOut: string[] = [];
    const entries = await readPath(dataset('shared-strings.xlsx'), {}, { onLeftOut: (what) => leftOut.push(what) });
    assert.deepEqual(shown(entries), [
      'a <fine> & _x000D_ film\r\nindeed',
      '("Review Text" is empty)',
      'half bold',
      'from a formula',
      '("Review Text" holds a formula error, not text)',
      ...Array.from({ length: 400 }, (_, row) => `${'😀é'.repeat(40)} ${row}`),
      'These reviews were gathered over one week.',
    ]);
    assert.deepEqual(
      entries.slice(0, 2).map(({ origin: { table, cell, id, label } }) => [table, cell, id, label]),
      [
        ['Reviews', 'C4', '9007199254740993123', '1'],
        ['Reviews', 'C6', '2', 'TRUE'],
      ],
    );
    assert.deepEqual(leftOut, ['row 1 of "Reviews", taken for a title']);
  });

  it('needs no header', async () => {
    const rows = [
      ['Great kettle', 'good'],
      ['The lid cracked at once.', 'bad'],
      ['It boils in a minute.', 'good'],
    ];
    const entries = await readFileOf('a.xlsx', await workbookOf({ one: rows }));
    assert.deepEqual(
      entries.map(({ text, origin }) => [text, origin.label]),
      rows,
    );
  });

  it('is read as other programs write it', async () => {
    for (const name of ['inline-strings.xlsx', 'openpyxl.xlsx']) {
      assert.deepEqual(shown(await readPath(dataset(name))), [' a fine film ']);
    }
  });

  it('is refused if it is something else, or a decompression bomb', async () => {
    assert.match(shown(await readFileOf('a.xlsx', 'text\nfine')).join(), /not an \.xlsx workbook/);
    const bomb = await zipOf({ 'xl/_rels/workbook.xml.rels': Buffer.alloc(20e6, ' ') });
    assert.match(shown(await readFileOf('a.xlsx', bomb)).join(), /decompression bomb/);
  });
});
