import assert from 'node:assert/strict';
import fc from 'fast-check';
import { json } from '../../src/formats/json/read-json';
import { highlightedWord, read, readAllOf, readFileOf, shown, textsIn } from '../support/reading';

describe('JSON', () => {
  it('gives the rows of a list, of lists under keys, or of JSONL that is named .json', async () => {
    for (const source of [
      '[{"text": "a b"}, {"text": "c d"}]',
      '["a b", "c d"]',
      '{"version": "[1]", "meta": {"list": [{"name": "no one"}]}, "data": [{"text": "a b"}, {"text": "c d"},\n]}',
      '{"labels": ["neg", "pos"], "train": [{"text": "a b"}], "te\\"st": [{"body": "c d"}]}',
      '{"columns": ["id", "text"], "data": [[1, "a b"], [2, "c d"]]}',
      '{"text": "a b", "tags": ["x y"]}\n\n{"text": "c d"}\n',
    ]) {
      assert.deepEqual(await textsIn(json, source), ['a b', 'c d'], source);
    }
  });

  const [A, B] = ['The kettle boils quickly.', 'The lid cracked at once.'];

  it('names the path of a row, takes a field with or without it, and names the lists that it leaves out', async () => {
    const source = '{"people": [{"name": "A B"}],\n "all": {"data": [{"words": "a b"}]}}';
    for (const field of ['words', 'all.data[].words']) {
      const { entries, leftOut } = await readAllOf('a.json', source, { field: [field] });
      assert.deepEqual(
        entries.map(({ origin }) => [origin.table, origin.row, origin.line, origin.field]),
        [['all.data', 1, 2, 'words']],
      );
      assert.match(leftOut.join(), /^"people", which/);
    }
  });

  it('lets the field option reach any list', async () => {
    const source = { meta: { tags: ['web shop'] }, a: { rows: [{ text: A, notes: [B] }] }, b: { words: [B], n: [1] } };
    const rowsBy = async (field: string) => (await readAllOf('a.json', source, { field: [field] })).rows;
    assert.deepEqual(
      await Promise.all(['meta.tags', 'meta.tags[]', 'a.rows', 'a.rows[].notes', 'b.words'].map(rowsBy)),
      [['web shop'], ['web shop'], [A], [B], [B]],
    );
  });

  it('gives each text its own label, however the file holds them', async () => {
    const rows = [
      { text: A, label: 1 },
      { text: B, label: 0 },
    ];
    for (const source of [
      [{ batch: 1, rows }],
      [rows],
      { rows: rows.map((row, index) => ({ index, row })) },
      { category: 'reviews', task: 'Label each of the reviews.', data: rows },
      { first: rows[0], second: rows[1] },
      { train_text: [A], train_label: [1], test: rows.slice(1) },
      { description: [A, B], label: [1, 0] },
      { label: { a: 1, b: 0 }, blurb: { a: A, b: B } },
    ]) {
      assert.deepEqual((await readAllOf('a.json', source)).rows, [`${A}|1`, `${B}|0`], JSON.stringify(source));
    }
  });

  it('reads columns and keyed rows past those that its outline holds', async () => {
    const ids = Array.from({ length: 1200 }, (_, id) => id);
    const byId = (valueOf: (id: number) => unknown) => Object.fromEntries(ids.map((id) => [id, valueOf(id)]));
    for (const source of [
      { text: byId((id) => `${A} ${id}`), label: byId((id) => id) },
      byId((id) => ({ text: `${A} ${id}`, label: id })),
    ]) {
      assert.deepEqual(
        (await readAllOf('a.json', source)).rows,
        ids.map((id) => `${A} ${id}|${id}`),
      );
    }
  });

  it('says both readings of lists that may be columns, and checks all under either', async () => {
    const source = { kettles: [A, A], lids: [B, B] };
    const { rows, notes } = await readAllOf('a.json', source);
    assert.deepEqual(rows, [A, B, A, B]);
    assert.match(notes, /may be the columns of one table, or separate lists.*"kettles\[\]", "lids\[\]"/);
    assert.deepEqual((await readAllOf('a.json', source, { field: ['kettles[]', 'lids[]'] })).rows, [A, A, B, B]);
  });

  it('counts as unchecked a text that is a key, or lies in damage beside the rows', async () => {
    assert.match((await readAllOf('a.json', { [A]: 'good' })).rows.join(), /some texts are keys/);
    const damaged = `{"train": [{"text": "${A}"}], "n": 1 "test": [{"text": "${B}"}]}`;
    assert.match((await readAllOf('a.json', damaged)).rows.join(), /"n" is not read: invalid JSON/);
  });

  it('loses only a bad row, and keeps the rows before a cut', async () => {
    const source =
      '[\n{"text": "a"},\n{"text":\n  oops},\n{"text": "lost quote\n},\n{"text": "b", "n": NaN},\n{"text": "c';
    assert.deepEqual(shown(await readFileOf('a.json', source)), [
      'a',
      '(invalid JSON at line 4, column 3)',
      '(invalid JSON at column 10)',
      'b',
      '(the file is cut short, or the row on line 8 is never closed)',
    ]);
  });

  it('says why a file has no rows, or more than its JSON', async () => {
    await assert.rejects(read(json, '{"size": {"0": 1}}'), /no rows of text/);
    await assert.rejects(read(json, 'text,label'), /not a JSON list or object/);
    assert.deepEqual(shown(await readFileOf('a.json', '["a"] ["b"]')), [
      'a',
      '(its JSON ends before line 1, column 7, and the rest is not read)',
    ]);
  });

  it('places a word far along a file of one line', async () => {
    const source = JSON.stringify(
      Array.from({ length: 9000 }, (_, index) => ({ text: `é😀 "${'x'.repeat(60)}" w${index}!` })),
    );
    const entries = await readFileOf('a.json', source);
    assert.equal(entries.length, 9000);
    for (const index of [0, 3500, 8999]) {
      assert.equal(highlightedWord(source, entries[index], `w${index}!`), `w${index}!`);
    }
  });

  it('agrees with JSON.parse on any rows and layout, and highlights the source of a word', async () => {
    const filler = fc.string({ unit: fc.constantFrom(...'"\\[]{},:\n é😀\u2028') });
    const row = fc.record({
      before: fc.jsonValue({ maxDepth: 2 }),
      text: fc.tuple(filler, filler).map((sides) => sides.join('WORD')),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(row, { minLength: 1, maxLength: 4 }),
        fc.constantFrom(0, 2, '\t'),
        fc.constantFrom('\n', '\r\n', '\r'),
        fc.boolean(),
        async (rows, indent, end, isKeyed) => {
          const source = `\uFEFF${JSON.stringify(isKeyed ? { rows } : rows, null, indent).replaceAll('\n', end)}`;
          const entries = await read(json, source, { field: ['text'] });
          assert.deepEqual(
            shown(entries),
            rows.map(({ text }) => text),
          );
          for (const entry of entries) assert.equal(highlightedWord(source, entry, 'WORD'), 'WORD');
        },
      ),
      { seed: 1 },
    );
  });
});
