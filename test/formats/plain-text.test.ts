import assert from 'node:assert/strict';
import { plainText } from '../../src/formats/text/read';
import { highlightedWord, read, textsIn } from '../support/reading';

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
