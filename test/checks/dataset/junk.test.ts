import assert from 'node:assert/strict';
import { decode } from 'iconv-lite';
import { auditOf, unrelated } from '../../support/chats';

const misread = (text: string, encoding: string) => decode(Buffer.from(text), encoding);

describe('the rule junk', () => {
  it('marks the debris in answers', async () => {
    const cases = [
      [misread('A café.', 'windows-1252'), 'Ã©'],
      [misread('It’s open.', 'macintosh'), '‚Äô'],
      [misread('да', 'latin1'), 'Ð´Ð°'],
      ['A caf\uFFFD.', '\uFFFD'],
      ['A caf\\u00e9.', '\\u00e9'],
      ['At nine.</div>', '</div>'],
      ['At&nbsp;nine.', '&nbsp;'],
      ['At nine.<|im_end|>', '<|im_end|>'],
      ['Sure! Here is the answer: at nine.', 'Sure! Here is the answer:'],
      ["I'm sorry, but I can't help with that.", "I'm sorry, but I can't help"],
      ['As an AI language model, I do not shop.', 'As an AI language model, I'],
      [`At nine${' and then some more'.repeat(3)}`, 'and then some more and then some more'],
      ['When does the shop open?', 'When does the shop open?'],
    ];
    const { marked } = await auditOf(
      cases.map(([output]) => ({ instruction: 'When does the shop open?', output })),
      'junk',
    );
    assert.deepEqual(
      cases.map((_, index) => marked(index + 1)),
      cases.map(([, debris]) => [debris]),
    );
  });

  it('passes what only looks like it', async () => {
    const honest = [
      ['Name a drink.', 'CAFÉ” déjà » l’été, Ärger, São Tomé, Её дом, ½°'],
      ['Write HTML for a link.', '<a href="/">Home</a>'],
      ['Show a tag.', 'Write `<br>` or `</s>`.'],
      ['Give me a query.', 'SELECT <columns> FROM <table>'],
      ['Any regrets?', "I can't help but smile."],
      ['Show a matrix.', '0 0 0 0 0 0 0 0 0 0 0 0\n| a | a | a | a | a | a | a | a | a |'],
      ['Hello!', 'Hello!'],
    ].map(([instruction, output]) => ({ instruction, input: '', output }));
    const unchanged = { instruction: 'Correct the grammar.', input: 'The shop is open.', output: 'The shop is open.' };
    assert.deepEqual((await auditOf([...honest, unchanged], 'junk')).rowsByRule, {});
    const pair = {
      prompt: 'When does it open?',
      chosen: 'At nine.',
      rejected: "I'm sorry, but I can't help with that.",
    };
    assert.deepEqual((await auditOf([pair], 'junk')).rowsByRule, {});
  });

  it('finds a label in its text, but not the same word within a sentence', async () => {
    const rows = [
      ['Will it rain? Label: weather', 'weather'],
      ['[Weather] Will it rain?', 'weather'],
      ['Will it rain? weather', 'weather'],
      ['Where is it card_arrival', 'card_arrival'],
      ['A fine film (sentiment: positive)', '1'],
      ['Will it compile? (c++)', 'c++'],
      ['What is the weather', 'weather'],
      ['Weather permitting, we go.', 'weather'],
      ['It came in at number 1', '1'],
    ].map(([text, label]) => ({ text, label }));
    assert.deepEqual((await auditOf(rows, 'junk')).rowsByRule, { junk: [1, 2, 3, 4, 5, 6] });
  });

  it('gives one notice for what most rows have, and still lists other debris in them', async () => {
    const texts = unrelated(30).map(({ output }) => `${output}<br /><br />The end.`);
    const { rowsByRule, summary, marked, code } = await auditOf([...texts, `<div class="ad">${texts[0]}`], 'junk');
    assert.deepEqual([rowsByRule, marked(31), code], [{ junk: [31] }, ['<div class="ad">'], 0]);
    assert.deepEqual(summary.remarks, ['31 of the 31 rows have the line breaks of HTML, too many to list as junk.']);
  });
});
