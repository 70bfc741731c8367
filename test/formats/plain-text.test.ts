import assert from 'node:assert/strict';
import { join } from 'node:path';
import { plainText } from '../../src/formats/text/read';
import { folderWith } from '../support/files';
import { highlightedWord, read, readAll, readAllOf, textsIn } from '../support/reading';

describe('plain text', () => {
  it('is read by paragraph, whatever the line ends', async () => {
    const source = '\uFEFF  One 😀 line\r\n\tand the next \n \r\rLast';
    const passages = await read(plainText, source);
    assert.deepEqual(
      passages.map(({ text, origin }) => [origin.row, origin.line, text]),
      [
        [1, 1, 'One 😀 line\nand the next'],
        [2, 5, 'Last'],
      ],
    );
    for (const word of ['One', 'line', 'next']) assert.equal(highlightedWord(source, passages[0], word), word);
  });

  it('is not mistaken for text when it is binary', async () => {
    assert.match((await textsIn(plainText, 'a\0b\0'))[0], /NUL bytes/);
  });
});

describe('a .txt file', () => {
  const [A, B] = ['The kettle boils quickly.', 'The lid cracked at once.'];

  it("gives fastText's labels, wherever they stand, and the places of its words", async () => {
    const source = `__label__a __label__b ${A}\n${B} __label__2\n__label__1 , ${A}\n${B}\n__label__c`;
    const { rows, entries } = await readAllOf('a.txt', source, { labelMap: { 2: 'bad' } });
    assert.deepEqual(rows, [`${A}|a, b`, `${B}|2`, `${A}|1`, B, '(the line has only labels)|c']);
    assert.deepEqual([entries[1].label, highlightedWord(source, entries[0], 'kettle')], ['bad', 'kettle']);
  });

  it('gives a label that follows a semicolon', async () => {
    const { rows } = await readAllOf('a.txt', 'i feel fine;joy\ni feel low, today;sadness\n'.repeat(2));
    assert.deepEqual(rows.slice(0, 3), ['i feel fine|joy', 'i feel low, today|sadness', 'i feel fine|joy']);
  });

  it('gives an example for each line unless they are wrapped, and says which it took them for', async () => {
    const examples = [A, B, 'no stop here', A, B];
    const wrapped =
      'We stayed for three nights in\nearly spring and found all the\nrooms warm, the beds firm and\nthe staff ready with a map or\nan umbrella.';
    const [lines, prose] = [await readAllOf('a.txt', examples.join('\n')), await readAllOf('a.txt', wrapped)];
    assert.deepEqual([lines.rows, prose.rows], [examples, [wrapped]]);
    assert.match(lines.notes + prose.notes, /read as rows.*read as a paragraph/);
    assert.deepEqual(await textsIn(plainText, examples.join('\n')), [examples.join('\n')]);
    assert.deepEqual((await readAllOf('a.txt', `\t${A}\n\t${B}`)).rows, [`${A}\n${B}`]);
  });

  it('takes its labels from the file beside it, by line', async () => {
    for (const [texts, labels] of [
      ['reviews.txt', 'labels.txt'],
      ['x_dev.txt', 'y_dev.txt'],
      ['a.txt', 'a.label'],
      ['emails.txt', 'labels.txt'],
    ]) {
      const { rows } = await readAll(folderWith({ [texts]: `${A}\n\n${B}\n`, [labels]: '1\r\n1\r\n0' }));
      assert.deepEqual(rows, [`${A}|1`, `${B}|0`]);
    }
  });

  it('takes none from a file of another length, and reads one of sentences as text', async () => {
    const { rows, notes } = await readAll(folderWith({ 'a.txt': `${A}\n${B}`, 'a_labels.txt': '1\n1\n0' }));
    assert.deepEqual(rows, [A, B]);
    assert.match(notes, /it has 2 lines and a_labels.txt has 3/);
    assert.deepEqual((await readAll(folderWith({ 'a.txt': A, 'a_target.txt': B }))).rows, [A, B]);
  });

  it('takes its label from its folder only where the folders are classes', async () => {
    const rowsIn = async (one: string, other: string, more = {}) =>
      (await readAll(join(folderWith({ [`${one}/1.txt`]: A, [`${other}/1.txt`]: B, ...more }), one))).rows.join();
    assert.equal(await rowsIn('5_stars', 'Bad'), `${A}|5_stars`);
    assert.equal(await rowsIn('unsup', 'pos'), A);
    assert.equal(await rowsIn('train', 'test'), A);
    assert.equal(await rowsIn('batch 1', 'batch 2'), A);
    assert.equal(await rowsIn('letters', 'tools', { 'tools/a.py': '' }), A);
  });
});
