import assert from 'node:assert/strict';
import fc from 'fast-check';
import { csv } from '../../src/formats/delimited/read';
import { jsonl } from '../../src/formats/json/read-jsonl';
import { toJsonl } from '../support/files';
import { highlightedWord, read, shown, textsIn } from '../support/reading';

describe('a chat', () => {
  const CHAT = toJsonl([
    {
      messages: [
        { role: 'system', content: 'Be brief.' },
        {
          role: 'user',
          content: [
            { type: 'image_url', image_url: { url: 'x' } },
            { type: 'text', text: 'What is it?' },
          ],
        },
        { role: 'assistant', content: null, tool_calls: [{ id: 'a' }] },
        { role: 'assistant', content: 'A cat.' },
      ],
    },
    { messages: [{ role: 'assistant', content: 'Hello.' }] },
  ]);

  it('gives each message with its role, whether the content is a string, parts or null', async () => {
    assert.deepEqual(
      (await read(jsonl, CHAT)).map(({ origin, text }) => `${origin.field} ${origin.role}: ${text}`),
      [
        'messages[0].content system: Be brief.',
        'messages[1].content[1].text user: What is it?',
        'messages[3].content assistant: A cat.',
        'messages[0].content assistant: Hello.',
      ],
    );
  });

  it('gives only the chosen roles, and accounts for a row without them', async () => {
    assert.deepEqual(await textsIn(jsonl, CHAT, { roles: ['User'] }), [
      'What is it?',
      '(the row has no text in "messages[].content" by User)',
    ]);
    const shareGpt = toJsonl([
      {
        conversations: [
          { from: 'human', value: 'Hi' },
          { from: 'gpt', value: 'Yes?' },
        ],
      },
    ]);
    assert.deepEqual(await textsIn(jsonl, shareGpt, { roles: ['user'] }), ['Hi']);
  });
});

describe('a pair', () => {
  const pairsIn = async (source: string, options = {}) =>
    (await read(csv, source, options)).map(({ text, pair, reason }) => reason ?? [text, pair?.text, pair?.isFirst]);

  it('is guessed by its names, and then both texts are checked', async () => {
    assert.deepEqual(await pairsIn('Hypothesis,Premise\nh,p'), [
      ['p', 'h', false],
      ['h', 'p', true],
    ]);
    assert.deepEqual(await pairsIn('hypothesis,premise\nh,p', { field: ['premise'] }), [['p', undefined, undefined]]);
  });

  it('that is named has its second text checked only if that is a field too', async () => {
    assert.deepEqual(await pairsIn('a,b\n1,2', { field: ['a'], pairField: 'b' }), [['1', '2', false]]);
    assert.deepEqual(await pairsIn('a,b\n1,2', { field: ['a', 'b'], pairField: 'b' }), [
      ['1', '2', false],
      ['2', '1', true],
    ]);
  });

  it('is never sent by half', async () => {
    assert.deepEqual(await pairsIn('a,b\n1,', { field: ['a'], pairField: 'b' }), [
      'its pair is incomplete, as "b" is empty',
    ]);
    await assert.rejects(pairsIn('a,b\n1,2', { field: ['a'], pairField: 'c' }), /no row has the field "c"/);
  });
});

describe('a guess', () => {
  it('takes the texts, and not a status, the instructions or longer notes', async () => {
    const texts = ['The kettle boils quickly.', 'The lid cracked at once.', 'It looks well on the stove.'];
    const long = 'Read all of the review and say whether its writer liked the thing';
    const rows = texts.map((blurb, row) => ({
      review: 'done',
      prompt: long,
      task: long,
      notes: `${long} ${row}`,
      blurb,
    }));
    assert.deepEqual(await textsIn(jsonl, toJsonl(rows)), texts);
  });

  it('can be turned off', async () => {
    const [{ origin }] = await read(csv, 'id,text,label\n1,a,0', { idField: '-', labelField: '-' });
    assert.deepEqual([origin.id, origin.label], [undefined, undefined]);
  });
});

describe('a TextAttack log', () => {
  const logOf = (cell: string) =>
    `original_text,perturbed_text,ground_truth_output\nx,"${cell.replaceAll('"', '""')}",1.0`;

  it('gives its rewrites without marks, while another file keeps its brackets', async () => {
    const [{ text, label }] = await read(csv, logOf('a [[toffy]] film<SPLIT>indeed '));
    assert.deepEqual([text, label], ['a toffy film\nindeed', '1.0']);
    assert.deepEqual(await textsIn(csv, 'text\nsee [[page]]'), ['see [[page]]']);
  });

  it('gives both texts of a pair', async () => {
    const entries = await read(csv, logOf('[[[[Premise]]]]: A man naps.<SPLIT>[[[[Hypothesis]]]]: He [[rests]].'));
    assert.deepEqual(
      [shown(entries), entries[1].pair],
      [['A man naps.', 'He rests.'], { text: 'A man naps.', isFirst: true }],
    );
  });

  it('highlights a word inside its marks', async () => {
    const filler = fc.string({ unit: fc.constantFrom('[[a]]', '[[]]', '"', '\n', ' ', '😀', '<SPLIT>') });
    await fc.assert(
      fc.asyncProperty(filler, filler, async (left, right) => {
        const source = logOf(`${left}[[WORD]]${right}`);
        const [entry] = await read(csv, source);
        assert.doesNotMatch(entry.text, /[[\]<]/);
        assert.equal(highlightedWord(source, entry, 'WORD'), 'WORD');
      }),
      { seed: 1 },
    );
  });
});
