import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, parseJsonl, toJsonl } from '../support/files';
import { languageClient, uriOf } from '../support/language-client';
import { until } from '../support/waiting';

const TEXTS = ['Where is it?', 'I want a r3fund', 'Is it open?', 'where is it', 'A r3fund, please', 'Good morning'];
const fileOf = (texts: string[]) => toJsonl(texts.map((text) => ({ text })));

describe('the server, after an audit', () => {
  let editor, root, settings;
  const path = (name: string) => join(root, name);
  const overview = async () => (await editor.request('locate', { id: '' }), (await editor.page()).overview);
  const problems = () => editor.diagnostics.get(uriOf(path('a.jsonl'))) ?? [];
  const shows = (expected: string) =>
    until(
      expected,
      () =>
        problems()
          .map(({ range, code }) => `${range.start.line + 1} ${code}`)
          .sort()
          .join(', ') === expected,
    );

  beforeEach(async () => {
    root = folderWith({ 'a.jsonl': fileOf(TEXTS), 'test.jsonl': fileOf(['IS IT OPEN']) });
    editor = await languageClient((settings = { folders: [root], storage: folderWith(), cacheDir: folderWith() }));
    await editor.request('scan', { paths: [path('a.jsonl')], against: [path('test.jsonl')] });
  });
  afterEach(() => editor.stop());

  it('lists each rule under Problems with its related row, and says what did not run', async () => {
    await shows('2 disguise, 3 leak, 4 duplicate, 5 disguise');
    const [{ location }] = problems().find(({ code }) => code === 'leak').relatedInformation;
    assert.deepEqual([location.uri, location.range.start.line], [uriOf(path('test.jsonl')), 0]);
    const { counts, auditRemarks } = await overview();
    assert.deepEqual(counts, { flagged: 3, clear: 3, unchecked: 0 });
    assert.match(auditRemarks.join(), /trigger.*no row has a label/);
  });

  it('still has them after a reload', async () => {
    editor.stop();
    editor = await languageClient(settings);
    await editor.edit(path('a.jsonl'), fileOf(TEXTS));
    await shows('2 disguise, 3 leak, 4 duplicate, 5 disguise');
  });

  it('clears a repeat whose first copy is deleted, and finds a new one, before the file is saved', async () => {
    await editor.edit(path('a.jsonl'), fileOf(TEXTS));
    await editor.edit(path('a.jsonl'), fileOf([...TEXTS.slice(1), TEXTS[5]]));
    await shows('1 disguise, 2 leak, 4 disguise, 6 duplicate');
  });

  it('follows a change to the test set', async () => {
    writeFileSync(path('test.jsonl'), fileOf(['Good  morning.']));
    await editor.notify('filesChanged', { changed: [uriOf(path('test.jsonl'))], created: [] });
    await shows('2 disguise, 4 duplicate, 5 disguise, 6 leak');
  });

  it('follows a change to the test set of which the editor says nothing', async () => {
    await overview();
    writeFileSync(path('test.jsonl'), fileOf(['Something else']));
    assert.deepEqual((await overview()).counts, { flagged: 2, clear: 4, unchecked: 0 });
  });

  it('follows a change of which the editor says nothing, though the panel was the first to meet it', async () => {
    const { panelText } = (await editor.page()).chosen;
    writeFileSync(path('a.jsonl'), fileOf([TEXTS[0]]));
    await editor.request('explain', { panelText });
    assert.deepEqual((await overview()).counts, { flagged: 0, clear: 1, unchecked: 0 });
  });

  it('audits again when it is asked to scan the file, and exports what it shows', async () => {
    await editor.request('scan', { paths: [root] });
    await shows('2 disguise, 3 leak, 4 duplicate, 5 disguise');
    await editor.request('export', { paths: [path('a.jsonl')], kept: path('k.jsonl'), quarantine: path('q.jsonl') });
    assert.deepEqual(
      parseJsonl(readFileSync(path('k.jsonl'), 'utf8')),
      [0, 3, 5].map((row) => ({ text: TEXTS[row] })),
    );
  });
});
