import assert from 'node:assert/strict';
import { markdown } from '../../src/formats/markdown/read';
import { highlightedWord, read, readAllOf, textsIn } from '../support/reading';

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

  it('names the rest as left out, and gives any of it that has odd characters', async () => {
    assert.match((await readAllOf('a.md', DOCUMENT)).leftOut.join(), /which no model read/);
    assert.deepEqual((await readAllOf('a.md', '# Only *plain* prose\n\n- é')).leftOut, []);
    const plain = await textsIn(markdown, DOCUMENT);
    for (const word of ['front', '"title', '`code', 'fenced', 'indented', 'comment', 'center', 'label']) {
      const odd = `${word.slice(0, 3)}\u200B${word.slice(3)}`;
      const source = DOCUMENT.replace(word, odd);
      const added = (await read(markdown, source)).filter(({ text }) => !plain.includes(text));
      assert.equal(added.length, 1, word);
      assert.equal(highlightedWord(source, added[0], odd), odd);
    }
    assert.deepEqual(await textsIn(markdown, '```\n└── café\n```\n\n\u2060\n\n&#8203;\n\n- \uFEFF\u200B'), [
      '\u2060',
      '\u200B',
      '\uFEFF\u200B',
    ]);
  });

  it('loses no line of a paragraph that is too long to be parsed in one step', async () => {
    const lines = Array.from({ length: 3000 }, (_, line) => `line ${line} of many`);
    const texts = await textsIn(markdown, lines.join('\n'));
    assert.deepEqual([texts.length, texts.join('\n')], [3, lines.join('\n')]);
  });

  it('gives the same passages wherever a section of a long document ends', async () => {
    const body = `${DOCUMENT.slice(DOCUMENT.indexOf('#'))}\n1. one\n\n    within\n2. two [label]\n\n> - a\n>\n>     b\n\n`;
    const once = await textsIn(markdown, body);
    assert.deepEqual(once.slice(-5), ['one', 'within', 'two label', 'a', 'b']);
    for (let shift = 0; shift < body.length; shift += 11) {
      const filler = 'x'.repeat(19_990 - shift);
      assert.deepEqual((await readAllOf('a.md', `${filler}\n\n${body}${body}`)).rows, [filler, ...once, ...once]);
    }
  });

  it('reads a table whose lines end in spaces', async () => {
    assert.deepEqual(await textsIn(markdown, '| a | b |  \n|---|---|  \n| c | d |  '), ['a', 'b', 'c', 'd']);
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
