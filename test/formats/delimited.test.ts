import assert from 'node:assert/strict';
import fc from 'fast-check';
import { csv, tsv } from '../../src/formats/delimited/read';
import { highlightedWord, read, textsIn } from '../support/reading';

describe('CSV and TSV', () => {
  it('give each row its text, id, label and first line', async () => {
    const entries = await read(
      csv,
      '\uFEFFId; Text ;label\r\n9007199254740993;"a ""fine"";\r\n\r\nfilm";1\r\n\r\n2;dull, slow;\r\n',
    );
    assert.deepEqual(
      entries.map(({ text, origin }) => [text, origin.row, origin.line, origin.id, origin.label]),
      [
        ['a "fine";\n\nfilm', 1, 2, '9007199254740993', '1'],
        ['dull, slow', 2, 6, '2', undefined],
      ],
    );
  });

  it('refuse a TSV file whose columns are parted by commas', async () => {
    await assert.rejects(read(tsv, 'id,text\n1,fine'), /commas or semicolons, and not by tabs/);
    assert.deepEqual(await textsIn(tsv, 'text\nfine, really'), ['fine, really']);
  });

  it('lose only the row that is bad, even to a quote that is never closed', async () => {
    assert.deepEqual(await textsIn(csv, 'text,label\n"open,1\nfine,0\none,too,many\n,1\nlast,1'), [
      '(a quote is never closed)',
      'fine',
      '(the row has 3 cells, and the header has 2)',
      '("text" is empty)',
      'last',
    ]);
    assert.deepEqual((await textsIn(csv, 'text,label\n"open,1\nfine,0\n"quoted",1')).slice(1), ['fine', 'quoted']);
  });

  it('read a TSV file that quotes nothing, and one that does', async () => {
    assert.deepEqual(await textsIn(tsv, 'text\tlabel\n"So" good\t1\n"open\t0\nshut"\t1'), [
      '"So" good',
      '"open',
      'shut"',
    ]);
    assert.deepEqual(await textsIn(tsv, 'label\ttext\n1\t"two\nlines"\n0\t"a\ttab"'), ['two\nlines', 'a\ttab']);
  });

  it('pass over a title above the header and rows of bare commas, but never over a row of data', async () => {
    assert.deepEqual(await textsIn(csv, 'sep=,\nExport of Monday,,\n\nid,text,label\n1,fine film,0\n,,'), [
      'fine film',
    ]);
    assert.deepEqual(await textsIn(csv, 'kind,words\npost,fine film\ncomment,dull film'), ['fine film', 'dull film']);
  });

  it('refuse a file without a header, whose first row would go unchecked', async () => {
    await assert.rejects(
      read(csv, 'A fine film.,good\nA dull one.,bad'),
      /first row must name the columns.*A fine film/,
    );
    await assert.rejects(read(tsv, '1\tfine film\n0\tdull one'), /first row must name the columns/);
  });

  it('give back any cell, and highlight the source characters of a word in it', async () => {
    const filler = fc
      .array(fc.constantFrom('"', ',', ';', '\n', ' ', 'a', '😀', '\u2028'))
      .map((parts) => parts.join(''));
    const quote = (cell: string) => `"${cell.replaceAll('"', '""')}"`;
    await fc.assert(
      fc.asyncProperty(filler, filler, filler, fc.constantFrom('\n', '\r\n', '\r'), async (other, left, right, end) => {
        const source = `note,text\n${quote(other)},${quote(`${left}WORD${right}`)}\nx,next\n`.replaceAll('\n', end);
        const entries = await read(csv, source);
        assert.deepEqual(
          entries.map(({ text }) => text),
          [`${left}WORD${right}`, 'next'],
        );
        assert.equal(highlightedWord(source, entries[0], 'WORD'), 'WORD');
      }),
      { seed: 1 },
    );
  });
});
