import assert from 'node:assert/strict';
import fc from 'fast-check';
import { csv, tsv } from '../../src/formats/delimited/read';
import { highlightedWord, read, readAllOf, textsIn } from '../support/reading';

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

  const [A, B, C] = ['The kettle boils quickly.', 'The lid cracked at once.', 'It looks well on the stove.'];
  const LABELLED = [`${A}|1`, `${B}|0`, `${C}|1`];
  const body = `${A},1\n${B},0\n${C},1\n`;
  const SAME = {
    'no header': body,
    "no header, and Excel's hint at the delimiter": `sep=,\n${body}`,
    'no header, semicolons and ids': `1;${A};1\n2;${B};0\n3;${C};1`,
    'the numbers that pandas writes for a header': `0,1\n${body}`,
    'a title that holds a comma': `Reviews, March\ntext,label\n${body}`,
    'such a title over unusual names': `Reviews, March\nwording,label\n${body}`,
    'such a title over more columns': `Reviews, March\nwording;label;n\n${A};1;5\n${B};0;6\n${C};1;7`,
    'a header that is a sentence': `Tell us what you thought of it.,label\n${body}`,
    'a space after each comma': `label, text\n1, ${A}\n0, "${B}"\n1, ${C}`,
    'a row of totals': `text,label\n${body}Total,2\n\nAverage:,0.67\n`,
    'a short row of totals': `text,label\n${body}Total: 3 rows`,
  };
  for (const [title, source] of Object.entries(SAME)) {
    it(`give the same rows with ${title}`, async () =>
      assert.deepEqual((await readAllOf('a.csv', source)).rows, LABELLED));
  }

  it('keep a first row whose label is missing or odd', async () => {
    for (const label of ['n/a', '#DIV/0!', 'about 1', '１', '1.0E+00']) {
      assert.deepEqual(await textsIn(csv, `${A},${label}\n${body}`), [A, A, B, C]);
    }
  });

  it('keep a first row whose class no other of the first rows has', async () => {
    const texts = ['i feel quite fine today', 'i feel a little low', 'i feel low once more'];
    assert.deepEqual(await textsIn(csv, `${texts[0]},joy\n${texts[1]},grief\n${texts[2]},grief`), texts);
  });

  it('know a header by the dates under it, and name a title as left out', async () => {
    const source = `Stays, March\nWhen,How was your stay with us\n2024/03/05 10:15:00 AM GMT+1,${A}\n3/5/2024 10:16,${B}`;
    const { rows, leftOut } = await readAllOf('a.csv', source);
    assert.deepEqual(
      [rows, leftOut],
      [
        [A, B],
        ['line 1, taken for a title', 'line 2, taken for the header'],
      ],
    );
  });

  it('take a row for the totals only at the end', async () => {
    assert.deepEqual(await textsIn(csv, `text,label\n${A},1\nTotal,0\nTotal rubbish,0`), [A, 'Total', 'Total rubbish']);
  });

  it('check every column of sentences where none has a name, whatever name the options give', async () => {
    const { rows } = await readAllOf('a.tsv', `1\t${A}\t${B}\n1\t${C}\t${A}`, { field: ['text'] });
    assert.deepEqual(
      rows,
      [A, B, C, A].map((text) => `${text}|1`),
    );
  });

  it('say both readings of a first row that may be either, and obey the option that chooses', async () => {
    const source = `Great kettle\n${A}\n${B}`;
    const { rows, notes } = await readAllOf('a.csv', source);
    assert.deepEqual(rows, ['Great kettle', A, B]);
    assert.match(notes, /line 1 may be the header or a row of data. It is read as data, unless "headerRow" is 1/);
    assert.deepEqual((await readAllOf('a.csv', source, { headerRow: 1 })).rows, [A, B]);
    assert.deepEqual((await readAllOf('a.csv', `Kettle\n${A}`, { headerRow: 0 })).rows, ['Kettle', A]);
    assert.match((await readAllOf('a.csv', source, { headerRow: 9 })).rows[0], /names row 9, which is empty/);
  });

  it("read Spark's backslashes however late they come, and keep those of other files", async () => {
    const plain = `${A},1\n`.repeat(120);
    const source = `text,label\n${plain}"a \\"so\\", \\\\ b",0\n"in setup\\",1`;
    const entries = await read(csv, source);
    assert.deepEqual(
      entries.slice(120).map(({ text }) => text),
      ['a "so", \\ b', 'in setup\\'],
    );
    assert.equal(highlightedWord(source, entries[120], '"so'), '\\"so');
  });

  it('tell a cell that has swallowed rows from one that has lines of prose', async () => {
    assert.match(
      (await textsIn(csv, `id,text,label\n1,"${A},1\n2,${B},0\n3,Some 5",1`)).join(),
      /^\(.*swallowed rows[^,]*\)$/,
    );
    assert.deepEqual(await textsIn(csv, 'id,text,label\n1,"Well, it boils\nat once, I think",1'), [
      'Well, it boils\nat once, I think',
    ]);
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
