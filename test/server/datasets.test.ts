import assert from 'node:assert/strict';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, toJsonl } from '../support/files';
import { languageClient, targetIn, uriOf } from '../support/language-client';
import { projectWith } from '../support/projects';
import { until } from '../support/waiting';

const SYSTEM = { role: 'system', content: 'You help the customers of a bicycle shop.' };
const chatOf = (question: string, answer = `About that: ${question.length}.`) => ({
  messages: [SYSTEM, { role: 'user', content: question }, { role: 'assistant', content: answer }],
});
const [OPEN, BELLS] = [chatOf('Is the shop open on Sundays?'), chatOf('Do you sell bells?')];
const TWICE = chatOf('I want a r3fund', 'Of cour\u200bse.');
const TRAIN = [BELLS, OPEN, TWICE, TWICE];

describe('the server, after the audit of a folder of chats', () => {
  let editor, project, settings;
  const path = (name: string) => join(project.cwd, name);
  const overview = async () => (await editor.request('locate', { id: '' }), (await editor.page()).overview);
  const problems = (name = 'data/train.jsonl') =>
    (editor.diagnostics.get(uriOf(path(name))) ?? [])
      .map(({ range, code }) => `${range.start.line + 1} ${code}`)
      .sort()
      .join(', ');
  const shows = (expected: string) => until(expected, () => problems() === expected);
  const ALL = '2 leak, 3 characters, 3 disguise, 4 characters, 4 disguise';

  beforeEach(async () => {
    project = projectWith({ 'data/train.jsonl': TRAIN, 'data/test.jsonl': [OPEN] });
    editor = await languageClient(
      (settings = { folders: [project.cwd], storage: folderWith(), cacheDir: folderWith() }),
    );
    await editor.request('scan', { paths: [path('data')], against: [] });
  });
  afterEach(() => editor.stop());

  it('counts and lists rows, and marks each part that has a signal', async () => {
    await shows(ALL);
    const { overview, lines } = await editor.page();
    assert.deepEqual(
      [overview.counts, lines.length, problems('data/test.jsonl')],
      [{ flagged: 3, clear: 2, unchecked: 0 }, 3, ''],
    );
    assert.equal(editor.listings.get(uriOf(path('data/train.jsonl'))).findings.length, 3);
  });

  it('shows the other parts and the copies that a verdict covers', async () => {
    const page = await editor.page({ rule: 'disguise' });
    const { line, row } = page.chosen;
    assert.deepEqual(
      [line.place, row.rules.sort(), row.otherParts.map(({ name }) => name), row.copies],
      ['train.jsonl, line 3, messages[2].content', ['characters', 'disguise'], ['messages[1].content'], 1],
    );
    assert.deepEqual(
      row.parts.map(({ speaker, text, isLead }) => [speaker, text, isLead]),
      [
        ['system', [SYSTEM.content], false],
        ['user', ['I want a ', 'r3fund', ''], false],
        ['assistant', ['Of cour', '⟨U+200B⟩', 'se.'], true],
      ],
    );
    assert.equal((await editor.request('judge', { target: targetIn(page), verdict: 'fine' })).copies, 1);
    await shows('2 leak, 4 duplicate');
  });

  for (const isOpen of [false, true]) {
    it(`takes a quick fix for its own part's signal alone, in a file that is ${isOpen ? 'open' : 'closed'}`, async () => {
      if (isOpen) await editor.edit(path('data/train.jsonl'), toJsonl(TRAIN));
      await shows(ALL);
      if (isOpen) await until('the document', () => editor.states.get(uriOf(path('data/train.jsonl')))?.pending === 0);
      const [{ command }] = await editor.quickFixes(path('data/train.jsonl'), 2);
      await editor.request('judge', command.arguments[0]);
      await until('one rule to go', () => /^2 leak, 3 (characters|disguise), 4 /.test(problems()));
      const { chosen, overview } = await editor.page({ rule: 'disguise' });
      assert.deepEqual(
        [chosen.line.review, chosen.row.outgrown.verdict, overview.causes.flagged],
        [undefined, 'fine', 3],
      );
    });
  }

  it('follows a change to another split, and a split that is added', async () => {
    writeFileSync(path('data/test.jsonl'), toJsonl([BELLS]));
    await overview();
    await shows(ALL.replace('2 leak', '1 leak'));
    writeFileSync(path('data/dev.jsonl'), toJsonl([OPEN]));
    assert.deepEqual((await overview()).counts, { flagged: 4, clear: 2, unchecked: 0 });
  });

  it('follows an edit to another split before it is saved', async () => {
    await editor.edit(path('data/test.jsonl'), toJsonl([OPEN]));
    await editor.edit(path('data/test.jsonl'), toJsonl([BELLS]));
    await shows(ALL.replace('2 leak', '1 leak'));
  });

  it('keeps its findings when the folder is renamed, and after a reload', async () => {
    renameSync(path('data'), path('v2'));
    await editor.notify('renamed', { renames: [{ from: uriOf(path('data')), to: uriOf(path('v2')) }] });
    assert.deepEqual((await overview()).counts, { flagged: 3, clear: 2, unchecked: 0 });
    editor.stop();
    editor = await languageClient(settings);
    await until('the findings', () => problems('v2/train.jsonl') === ALL);
  });

  it('exports the folder, or one split by the audit of all', async () => {
    await editor.request('export', { paths: [path('data')], kept: path('k'), quarantine: path('q') });
    await editor.request('export', {
      paths: [path('data/train.jsonl')],
      kept: path('k.jsonl'),
      quarantine: path('q.jsonl'),
    });
    assert.deepEqual(['k/train.jsonl', 'k/test.jsonl', 'k.jsonl'].map(project.rowsIn), [[BELLS], [OPEN], [BELLS]]);
  });

  it('shares its last audit with the command line, both ways', async () => {
    assert.deepEqual(await project.quarantined('data/train.jsonl'), [2, 3, 4]);
    await project.run('audit data --check leak');
    await editor.notify('clearFindings', {});
    await until('the findings to go', () => editor.listings.size === 0);
    await editor.request('export', { paths: [path('data')], kept: path('k'), quarantine: path('q') });
    assert.deepEqual(project.rowsIn('q/train.jsonl'), [OPEN]);
  });

  it('saves fields without hiding the classifier above', async () => {
    writeFileSync(path('rtd-guard.json'), '{"victim": "none"}');
    await editor.request('saveFields', { uri: uriOf(path('data/train.jsonl')), choice: { field: ['messages'] } });
    const { victim, files } = JSON.parse(project.read('rtd-guard.json'));
    assert.deepEqual(
      [victim, files, existsSync(path('data/rtd-guard.json'))],
      ['none', { 'data/train.jsonl': { field: ['messages'] } }, false],
    );
  });
});
