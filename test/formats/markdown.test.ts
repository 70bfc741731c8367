import assert from 'node:assert/strict';
import { markdown } from '../../src/formats/markdown/read';
import { highlightedWord, read, textsIn } from '../support/reading';

const DOCUMENT = `---
title: front matter
---
# A 😀 heading

Some **bo**ld, a [link](https://example.com "title"), \`code\` and caf&eacute; \\*stars\\*.

> A quote that
> goes on

-\tAn item

\`\`\`
fenced code
\`\`\`

    indented code

| Left | 12 |
|---|---|
| cell | \`x\` |

<!-- a comment -->

<p align="center">Inside &amp;
<b>tags</b></p>

[label]: https://example.com
`;

describe('Markdown', () => {
  it('reads the prose and nothing else', async () => {
    assert.deepEqual(await textsIn(markdown, DOCUMENT), [
      'A 😀 heading',
      'Some bold, a link,  and café *stars*.',
      'A quote that\ngoes on',
      'An item',
      'Left',
      '12',
      'cell',
      'Inside &\ntags',
    ]);
  });

  for (const lineEnd of ['\n', '\r\n', '\r']) {
    it(`highlights the source of a word, with ${JSON.stringify(lineEnd)} line ends`, async () => {
      const source = DOCUMENT.replaceAll('\n', lineEnd);
      const passages = await read(markdown, source);
      const sourceOf = (word: string) =>
        highlightedWord(
          source,
          passages.find(({ text }) => text.includes(word)),
          word,
        );
      assert.deepEqual(['heading', 'bold', 'link', 'café', '*stars', 'goes', 'item', 'cell', 'tags'].map(sourceOf), [
        'heading',
        'bo**ld',
        'link',
        'caf&eacute;',
        '\\*stars',
        'goes',
        'item',
        'cell',
        'tags',
      ]);
    });
  }

  it('leaves a paragraph whose UTF-8 is damaged unchecked', async () => {
    assert.deepEqual(await textsIn(markdown, Buffer.from('caf\xc3\xa9\n\ncaf\xc3', 'latin1')), [
      'café',
      '(the line is not valid utf-8. See the "encoding" option)',
    ]);
  });
});
