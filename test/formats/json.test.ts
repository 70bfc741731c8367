import assert from 'node:assert/strict';
import fc from 'fast-check';
import { json } from '../../src/formats/json/read-json';
import { highlightedWord, read, readFileOf, shown, textsIn } from '../support/reading';

describe('JSON', () => {
  it('gives the rows of a list, of lists under keys, or of JSONL that is named .json', async () => {
    for (const source of [
      '[{"text": "a b"}, {"text": "c d"}]',
      '["a b", "c d"]',
      '{"version": "[1]", "meta": {"list": [{"text": "no"}]}, "data": [{"text": "a b"}, {"text": "c d"},\n]}',
      '{"labels": ["neg", "pos"], "train": [{"text": "a b"}], "te\\"st": [{"body": "c d"}]}',
      '{"columns": ["id", "text"], "data": [[1, "a b"], [2, "c d"]]}',
      '{"text": "a b", "tags": ["x y"]}\n\n{"text": "c d"}\n',
    ]) {
      assert.deepEqual(await textsIn(json, source), ['a b', 'c d'], source);
    }
  });

  it('names the key of a row, takes a field with or without it, and says what it passed over', async () => {
    const source = '{"people": [{"name": "A B"}],\n "data": [{"words": "a b"}]}';
    for (const field of ['words', 'data[].words']) {
      const guesses: string[] = [];
      const [{ origin }] = await read(json, source, { field: [field] }, (guess) => guesses.push(guess));
      assert.deepEqual([origin.table, origin.row, origin.line, origin.field], ['data', 1, 2, 'words']);
      assert.match(guesses.join(), /passed over "people", where no row has the field/);
    }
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
    await assert.rejects(read(json, '{"text": {"0": "a b"}}'), /no list of rows/);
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
