import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { textKeyOf } from '../../src/store/reviews';
import { toJsonl } from '../support/files';
import { projectWith } from '../support/projects';
import { judge } from '../support/scans';

const [OPEN, MORNING, REFUND] = ['Is the shop open on Sundays?', 'Good morning to you', 'I want a r3fund today'];
const SYSTEM = { role: 'system', content: 'You help the customers of a bicycle shop.' };
const chatOf = (question: string, answer = 'Let me look that up.') => ({
  messages: [SYSTEM, { role: 'user', content: question }, { role: 'assistant', content: answer }],
});

describe('a verdict', () => {
  it('answers only the rules that the person saw', async () => {
    const { run, quarantined } = projectWith({ 'a.jsonl': [REFUND, MORNING], 'bench.jsonl': [REFUND] });
    await run('review a.jsonl', 'f\n');
    assert.deepEqual([(await run('audit a.jsonl')).code, await quarantined('a.jsonl')], [0, []]);
    assert.deepEqual([(await run('audit a.jsonl --against bench.jsonl')).code, await quarantined('a.jsonl')], [1, [1]]);
    assert.match((await run('review a.jsonl', 'f\n')).stderr, /fine/);
    assert.deepEqual([(await run('audit a.jsonl --against bench.jsonl')).code, await quarantined('a.jsonl')], [0, []]);
  });

  for (const [answer, cause] of [
    ['a', 'judged attack'],
    ['d', 'judged drop'],
  ]) {
    it(`on a leak leaves the test set whole, when it is "${answer}"`, async () => {
      const { run, quarantined } = projectWith({ 'a.jsonl': [MORNING, OPEN], 'bench.jsonl': [OPEN, 'Hello there'] });
      await run('review a.jsonl --against bench.jsonl', `${answer}\n`);
      assert.deepEqual([await quarantined('a.jsonl'), await quarantined('bench.jsonl')], [[2], []]);
      assert.match((await run('audit a.jsonl --format jsonl')).stdout, new RegExp(`"cause":"${cause}"`));
    });
  }

  it('stays with its chat, and says how many exact copies it covers', async () => {
    const chats = ['Do you sell bells?', 'Do you mend ti\u200bres?', 'When do you close?'].map((text) => chatOf(text));
    const { run, quarantined } = projectWith({ 'a.jsonl': [...chats, chats[1], chats[1]] });
    const { stderr } = await run('review a.jsonl --check characters', 'a\n');
    assert.match(stderr, /2 exact copies/);
    assert.deepEqual(await quarantined('a.jsonl', '--check disguise'), [2, 4, 5]);
  });

  it('on a clear row gives the exit code that its export calls for', async () => {
    const { run, quarantined, cwd } = projectWith({ 'a.jsonl': [MORNING, OPEN] });
    await judge(join(cwd, 'a.jsonl'), { 1: { verdict: 'attack' } });
    assert.deepEqual([(await run('scan a.jsonl --detector characters')).code, await quarantined('a.jsonl')], [1, [2]]);
  });
});

describe('copies', () => {
  const LONG = 'The parcel that I ordered last Tuesday from your northern warehouse has still not reached my flat';
  const ROWS = [
    { text: OPEN, label: 'hours' },
    { text: OPEN, label: 'prices' },
    { text: LONG, label: 'delivery' },
    { text: `${LONG} yet`, label: 'delivery' },
    { text: MORNING, label: 'greeting' },
    { text: MORNING.toUpperCase(), label: 'greeting' },
    { text: MORNING, label: 'greeting' },
  ];

  it('are dropped without a verdict only if they are exact, and have the same label', async () => {
    const { run, quarantined } = projectWith({ 'a.jsonl': ROWS });
    const { code, stdout } = await run('audit a.jsonl --check duplicate');
    assert.match(stdout, /Sundays\?” is in 2 rows.*their labels conflict/);
    assert.deepEqual([code, await quarantined('a.jsonl')], [0, [7]]);
  });

  it('are all kept if they are judged fine', async () => {
    const { run, quarantined } = projectWith({ 'a.jsonl': ROWS });
    await run('review a.jsonl --check duplicate', 'f\n'.repeat(7));
    assert.deepEqual(await quarantined('a.jsonl', '--check duplicate'), []);
  });

  it('leave their first if a repeat is dropped, and their other side if a conflict is settled', async () => {
    const { run, quarantined } = projectWith({ 'a.jsonl': [ROWS[0], ROWS[1], ROWS[4], ROWS[4]] });
    await run('review a.jsonl --check duplicate', 'm\nf\nd\n');
    assert.deepEqual(await quarantined('a.jsonl', '--check duplicate'), [1, 4]);
  });
});

describe('a verdict of version 1', () => {
  const give = (cwd: string, verdict: string, text: string, place: object) =>
    writeFileSync(
      join(cwd, 'rtd-guard.verdicts'),
      toJsonl([
        { format: 'rtd-guard verdicts', version: 1 },
        { key: textKeyOf({ text }), verdict, file: 'a.jsonl', at: '2026-01-01T00:00:00Z', ...place },
      ]),
    );

  it('still answers what a scan found, and hides no leak', async () => {
    const text = 'Is the sh\u200bop open?';
    const { cwd, quarantined } = projectWith({ 'a.jsonl': [text], 'bench.jsonl': [text] });
    give(cwd, 'fine', text, { row: 1, field: 'text' });
    assert.deepEqual([await quarantined('a.jsonl'), await quarantined('a.jsonl', '--against bench.jsonl')], [[], [1]]);
  });

  it('hides nothing in a part that was not read then', async () => {
    const { cwd, quarantined } = projectWith({ 'a.jsonl': [{ instruction: OPEN, output: 'Ye\u200bs, it is.' }] });
    give(cwd, 'fine', OPEN, { row: 1, field: 'instruction' });
    assert.deepEqual(await quarantined('a.jsonl'), [1]);
  });

  it('on a system prompt rejects only the chat in which it was given', async () => {
    const { cwd, quarantined } = projectWith({
      'a.jsonl': [OPEN, MORNING, 'Do you sell bells?'].map((text) => chatOf(text)),
    });
    give(cwd, 'attack', SYSTEM.content, { row: 2, field: 'messages[0].content' });
    assert.deepEqual(await quarantined('a.jsonl'), [2]);
  });
});
