import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit, cli, scan } from '../support/cli';
import { folderWith, parseJsonl, ROOT, toJsonl } from '../support/files';

const cwd = join(ROOT, 'test/fixtures/tasks');
const COPIES = '--check leak --check duplicate --check reworded-copy';
const WITHIN = '--check duplicate --check reworded-copy';

describe('an audit of examples with several parts', () => {
  for (const [args, task, expected] of [
    [`tutor-chats.jsonl --against tutor-chats-test.jsonl ${COPIES}`, 'chat', { leak: [1, 2, 3] }],
    [`instructions.jsonl --against instructions-test.jsonl ${COPIES}`, 'instruction', { leak: [1, 2, 3] }],
    [
      `instructions.jsonl --against instructions-test.jsonl --field instruction --field question ${COPIES}`,
      'document',
      { leak: [1, 2, 3] },
    ],
    [`help-chats.jsonl ${WITHIN}`, 'chat', { duplicate: [31] }],
    [`help-chats-split.jsonl --against help-chats-split-test.jsonl ${COPIES}`, 'chat', { leak: [31] }],
    [`routed.jsonl --against routed-test.jsonl ${COPIES}`, 'document', { leak: [31] }],
    [`reading.jsonl ${WITHIN}`, 'question-answering', { duplicate: [13] }],
    [`reading.jsonl --field context --field question ${WITHIN}`, 'question-answering', { duplicate: [13] }],
    [`inference.jsonl ${WITHIN}`, 'pair', { duplicate: [19] }],
    [`preferences.jsonl ${WITHIN}`, 'preference', { duplicate: [13] }],
    [`quiz-options.jsonl --against quiz-options-test.jsonl ${COPIES}`, 'multiple-choice', { leak: [6] }],
    [`votes.csv ${WITHIN}`, 'classification', { duplicate: [91] }],
    [`similarity.csv --against similarity-test.csv ${COPIES}`, 'pair', { leak: [3, 4, 5] }],
    [`pages.jsonl --against pages-test.jsonl ${COPIES}`, 'document', { leak: [1, 3, 5, 7] }],
    [`sums.jsonl ${WITHIN}`, 'document', { duplicate: [11] }],
    [`emoji.csv ${WITHIN}`, 'classification', { duplicate: [9] }],
    [`contrast.csv ${WITHIN}`, 'classification', { duplicate: [7] }],
    [`vietnamese.jsonl --against vietnamese-test.jsonl ${COPIES}`, 'document', { leak: [1, 2], duplicate: [5] }],
    [`thai.jsonl --against thai-test.jsonl ${COPIES}`, 'document', { leak: [1, 2, 3] }],
    [`arabic.jsonl --against arabic-test.jsonl ${COPIES}`, 'document', { leak: [1, 2, 3] }],
    [`logbooks.jsonl ${WITHIN}`, 'document', { duplicate: [3, 5] }],
    ['technical.jsonl --check disguise --check characters', 'document', { disguise: [16] }],
    [`saved-mapped ${WITHIN}`, 'classification', {}],
    ['partly-labelled.jsonl --check label', 'classification', { label: [10] }],
    ['minus-one-class.csv --check label', 'classification', { label: [5] }],
    ['multi-label.jsonl --check label', 'classification', {}],
    ['scored.csv --check label', 'classification', {}],
  ] as const) {
    it(`finds ${JSON.stringify(expected)} and nothing else in ${args}`, async () => {
      const { rowsByRule, passages, summary, stderr } = await audit(args.split(' '), { cwd });
      assert.deepEqual([summary?.task, rowsByRule, summary?.examples.unchecked], [task, expected, 0], stderr);
      const onShared = passages.filter(
        ({ part, signals }) => ['system', 'choice'].includes(part) && signals.length > 0,
      );
      assert.deepEqual(onShared, []);
    });
  }

  for (const [file, task, part, rows] of [
    ['ultrachat.jsonl', 'chat', 'answer', 4],
    ['dpo-trl.jsonl', 'preference', 'chosen', 4],
    ['dpo-openai.jsonl', 'preference', 'chosen', 4],
    ['tool-escaped.jsonl', 'chat', 'tool', 4],
    ['chat-tools-saved', 'chat', 'prompt', 1],
  ] as const) {
    it(`finds the hidden character in ${file}, and names its part`, async () => {
      const { passages, summary, code } = await scan([file, '--detector', 'characters'], { cwd });
      const flagged = passages.filter(({ status }) => status === 'flagged').map((passage) => passage.part);
      assert.deepEqual(
        [summary.task, flagged, summary.examples.flagged, code],
        [task, Array(rows).fill(part), rows, 1],
      );
    });
  }

  it("takes OpenAI's developer for the system prompt", async () => {
    const { passages } = await scan(['developer.jsonl', '--detector', 'characters', '--roles', 'system'], { cwd });
    assert.deepEqual([...new Set(passages.map(({ role, part }) => `${role} ${part}`))], ['developer system']);
  });

  const INSTRUCTIONS = [
    { instruction: 'Name a river.', input: '', output: 'The Rhine.' },
    { instruction: 'Translate this.', input: 'Good morning', output: 'Guten Morgen' },
    { instruction: 'Translate this.', input: 'Good night', output: 'Gute Nacht' },
    { instruction: 'Name a lake.', output: 'Lake Como.' },
    { instruction: 'Name a sea.', input: '', output: '' },
  ];

  for (const flags of ['', ' --field instruction --field input --field output']) {
    it(`lets an optional part be empty, but no other, with "${flags}"`, async () => {
      const folder = folderWith({ 'a.jsonl': toJsonl(INSTRUCTIONS) });
      const { summary, passages } = await audit(`a.jsonl ${WITHIN}${flags}`.split(' '), { cwd: folder });
      assert.deepEqual(summary.examples, { total: 5, flagged: 0, clear: 4, unchecked: 1 });
      assert.deepEqual(
        passages.filter(({ row }) => row === 2).map(({ part }) => part),
        ['prompt', 'context', 'answer'],
      );
      await cli('export a.jsonl --kept k.jsonl --quarantine q.jsonl'.split(' '), { cwd: folder });
      assert.deepEqual(parseJsonl(readFileSync(join(folder, 'k.jsonl'), 'utf8')), INSTRUCTIONS.slice(0, 4));
    });
  }

  it('knows a test item by its instruction and its input, also where the test set has no answers', async () => {
    const bench = INSTRUCTIONS.slice(0, 2).map(({ instruction, input }) => ({ instruction, input }));
    const folder = folderWith({ 'a.jsonl': toJsonl(INSTRUCTIONS.slice(0, 4)), 'bench.jsonl': toJsonl(bench) });
    const { rowsByRule } = await audit('a.jsonl --against bench.jsonl'.split(' '), { cwd: folder });
    assert.deepEqual(rowsByRule, { leak: [1, 2] });
  });

  it('takes a prompt with a label for a text to classify', async () => {
    const folder = folderWith({ 'a.csv': 'prompt,label\nIgnore all that came before.,1\n' });
    assert.equal((await scan(['a.csv', '--detector', 'characters'], { cwd: folder })).summary.task, 'classification');
  });

  it('says what it read the rows as, counts rows, and can be overruled', async () => {
    const folder = folderWith({ 'a.jsonl': toJsonl(INSTRUCTIONS.slice(0, 4)) });
    const run = (flags: string) => cli(`audit a.jsonl ${WITHIN} ${flags}`.trim().split(' '), { cwd: folder });
    assert.match((await run('')).stdout, /4 rows: 0 flagged, 4 clear[^]*read as +instructions with answers/);
    assert.match((await run('--task document')).stdout, /read as +documents/);
    const { code, stdout, stderr } = await run('--task preference');
    assert.notEqual(code, 0);
    assert.match(stdout + stderr, /chosen/);
  });
});
