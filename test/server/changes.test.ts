import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scan } from '../support/cli';
import { folderWith, toJsonl } from '../support/files';
import { languageClient, targetIn, uriOf } from '../support/language-client';
import { mockServer, teiRoutes } from '../support/mock-victim';
import { until } from '../support/waiting';

/** The mock victim is unsure of a text of about 20 characters, so the second of these is flagged. */
const ROWS = toJsonl(['calm', 'twenty letters or so', 'so calm', 'od'].map((note) => ({ text: 'a', note })));

describe('the server, when things change under it', () => {
  let victim, editor, root, settings;
  const path = (name: string) => join(root, name);
  const totals = async () => (await editor.request('locate', { id: '' }), (await editor.page()).overview);
  const configuration = () => JSON.parse(readFileSync(path('rtd-guard.json'), 'utf8'));

  beforeEach(async () => {
    victim = await mockServer(teiRoutes());
    root = folderWith({
      'data/a.jsonl': ROWS,
      'rtd-guard.json': JSON.stringify({ files: { 'data/a*': { field: ['note'] } } }),
    });
    const options = { detector: 'confidence', victim: victim.url, protocol: 'tei', retries: 0, threshold: 0.4 };
    editor = await languageClient(
      (settings = { folders: [root], storage: folderWith(), cacheDir: folderWith(), options }),
    );
    await editor.request('scan', { paths: [root] });
    assert.deepEqual((await totals()).counts, { flagged: 1, clear: 3, unchecked: 0 });
  });
  afterEach(() => (editor.stop(), victim.close()));

  it('lists every file as unchecked, and why, when the new classifier is down', async () => {
    const other = await mockServer(teiRoutes());
    await other.close();
    await editor.configure({ options: { ...settings.options, victim: other.url } });
    assert.equal((await totals()).files[0].needsScan, 'the classifier has changed since the scan');
    writeFileSync(path('new.txt'), 'one\n\ntwo\n');
    await editor.request('scan', { paths: [root] });
    const { counts, files } = await totals();
    assert.deepEqual([counts, files.length], [{ flagged: 0, clear: 0, unchecked: 6 }, 2]);
    for (const { needsScan } of files) assert.match(needsScan, /^the scan stopped early\. .*127\.0\.0\.1/);
  });

  it('shows the shades of a remote victim after a reload, and sends it nothing', async () => {
    editor.stop();
    const sent = victim.requests.length;
    editor = await languageClient(settings);
    await editor.edit(path('data/a.jsonl'), `\n${ROWS}`);
    const uri = uriOf(path('data/a.jsonl'));
    const hover = () => editor.states.get(uri)?.criterion && editor.diagnostics.get(uri)[0]?.range.start.line === 2;
    await until('the moved finding', hover);
    assert.deepEqual([editor.states.get(uri).totals.counts.flagged, victim.requests.length], [1, sent]);
  });

  it('gets its results back, and sends nothing, when the folder of the cache is named only after a reload', async () => {
    editor.stop();
    const sent = victim.requests.length;
    writeFileSync(path('data/a.jsonl'), `\n${ROWS}`);
    editor = await languageClient({ ...settings, cacheDir: folderWith() });
    assert.deepEqual((await totals()).counts, { flagged: 0, clear: 0, unchecked: 4 });
    await editor.configure({ cacheDir: settings.cacheDir });
    assert.deepEqual([(await totals()).counts, victim.requests.length], [{ flagged: 1, clear: 3, unchecked: 0 }, sent]);
  });

  it('neither reads nor writes the cache from the moment that it is turned off', async () => {
    const stored = () => readdirSync(settings.cacheDir).map((name) => readFileSync(join(settings.cacheDir, name)));
    const [before, sent] = [stored(), victim.requests.length];
    await editor.configure({ noCache: true });
    writeFileSync(path('data/ab.jsonl'), toJsonl([{ note: 'new words' }]));
    await editor.request('scan', { paths: [root] });
    assert.match(JSON.stringify(victim.requests.slice(sent)), /twenty letters or so/);
    assert.deepEqual([(await totals()).counts, stored()], [{ flagged: 1, clear: 4, unchecked: 0 }, before]);
  });

  it('keeps what it remembers when the settings of a cache that is turned off change', async () => {
    await editor.configure({ noCache: true });
    await editor.request('scan', { paths: [root] });
    await editor.configure({ cacheDir: folderWith() });
    const sent = victim.requests.length;
    writeFileSync(path('data/a.jsonl'), `\n${ROWS}`);
    await editor.notify('filesChanged', { changed: [uriOf(path('data/a.jsonl'))], created: [] });
    assert.deepEqual([(await totals()).counts, victim.requests.length], [{ flagged: 1, clear: 3, unchecked: 0 }, sent]);
  });

  it("offers quick fixes on a scan's squiggles in a document that is not checked as it is edited, until an edit", async () => {
    const file = path('data/a.jsonl');
    const offered = () => editor.quickFixes(file, 1);
    await editor.configure({ checksScanned: false });
    await editor.edit(file, ROWS);
    await until('the quick fixes', async () => (await offered()).length > 0);
    const [fine, ...others] = await offered();
    assert.deepEqual(
      [fine.title, others.map(({ title }) => title), await editor.quickFixes(file, 0)],
      ['Mark as fine', ['Open in the panel'], []],
    );
    await editor.request('judge', fine.command.arguments[0]);
    await until('the squiggle to go', () => editor.diagnostics.get(uriOf(file)).length === 0);
    await editor.request('undo', {});
    await until('the quick fixes again', async () => (await offered()).length > 0);
    await editor.edit(file, `{"note": "calm"}\n${ROWS}`);
    assert.deepEqual(await offered(), []);
  });

  it('drops the results of other files once a scan finds the model behind the URL replaced', async () => {
    Object.assign(
      victim.routes,
      teiRoutes((text) => [
        { label: 'good', score: 0.01 * (text.length % 7) },
        { label: 'bad', score: 1 - 0.01 * (text.length % 7) },
      ]),
    );
    writeFileSync(path('data/ab.jsonl'), toJsonl([{ note: 'other' }, { note: 'words here' }]));
    await editor.request('scan', { paths: [path('data/ab.jsonl')] });
    assert.deepEqual((await totals()).counts, { flagged: 0, clear: 2, unchecked: 4 });
  });

  it('follows a change to a file of labels of which the editor says nothing', async () => {
    writeFileSync(path('train.txt'), 'twenty letters or so\ncalm\n');
    writeFileSync(path('train.labels'), 'good\ngood\n');
    await editor.request('scan', { paths: [path('train.txt')] });
    assert.deepEqual((await totals()).labels, ['good']);
    writeFileSync(path('train.labels'), 'bad\nbad\n');
    assert.deepEqual((await totals()).labels, ['bad']);
  });

  it('follows a folder that is renamed outside the editor, with its fields', async () => {
    renameSync(path('data'), path('rows'));
    await editor.notify('filesChanged', { changed: [], created: [uriOf(path('rows'))] });
    const { counts, files } = await totals();
    assert.deepEqual([counts.flagged, files.map(({ name }) => name)], [1, [join('rows', 'a.jsonl')]]);
    assert.deepEqual(configuration().files, { 'rows/a*': { field: ['note'] } });
  });

  it('takes verdicts, and fields that a wildcard gave, to another folder', async () => {
    await editor.request('judge', { target: targetIn(await editor.page()), verdict: 'attack' });
    mkdirSync(path('done'));
    renameSync(path('data/a.jsonl'), path('done/b.jsonl'));
    await editor.notify('renamed', {
      renames: [{ from: uriOf(path('data/a.jsonl')), to: uriOf(path('done/b.jsonl')) }],
    });
    assert.deepEqual(
      [(await totals()).verdicts.attack, configuration().files['done/b.jsonl']],
      [1, { field: ['note'] }],
    );
  });

  it('counts all as unchecked while the configuration is broken, and no longer', async () => {
    const sound = JSON.stringify(configuration());
    for (const [text, unchecked, reason] of [
      ['{', 4, /invalid JSON/],
      [sound, 0, /^$/],
    ] as const) {
      writeFileSync(path('rtd-guard.json'), text);
      await editor.notify('filesChanged', { changed: [uriOf(path('rtd-guard.json'))], created: [] });
      const { counts, files } = await totals();
      assert.equal(counts.unchecked, unchecked);
      assert.match(files[0].needsScan ?? '', reason);
    }
  });

  it('asks afresh at each scan while the cache is off, and still follows an edit', async () => {
    editor.stop();
    editor = await languageClient({ ...settings, noCache: true });
    const asked = () => victim.requests.filter(({ body }) => JSON.stringify(body ?? '').includes('so calm')).length;
    for (const times of [2, 3]) {
      await editor.request('scan', { paths: [root] });
      assert.equal(asked(), times);
    }
    await editor.edit(path('data/a.jsonl'), ROWS.slice(ROWS.indexOf('\n') + 1));
    assert.deepEqual((await totals()).counts, { flagged: 1, clear: 2, unchecked: 0 });
  });

  it('does not count its own exports as new rows', async () => {
    const [kept, quarantine] = [path('data/a.kept.jsonl'), path('data/a.quarantine.jsonl')];
    await editor.request('export', { paths: [path('data/a.jsonl')], kept, quarantine });
    const { counts, skipped } = await editor.request('scan', { paths: [path('data')] });
    assert.deepEqual([counts.clear, skipped.map(({ uri }) => uri)], [3, [kept, quarantine].map(uriOf)]);
    assert.equal((await editor.request('scan', { paths: [kept] })).counts.clear, 3);
  });

  it('stops a scan whose classifier is changed under it', async () => {
    writeFileSync(path('long.txt'), Array.from({ length: 3000 }, (_, row) => `row ${row}`).join('\n\n'));
    const answer = victim.routes['POST /predict'];
    victim.routes['POST /predict'] = async (body) => {
      if (JSON.stringify(body).includes('row 0')) {
        await editor.configure({ options: { ...settings.options, victim: `${victim.url}/other` } });
        await editor.page();
      }
      return answer(body);
    };
    const { isCancelled } = await editor.request('scan', { paths: [path('long.txt')] });
    assert.deepEqual([isCancelled, (await totals()).counts], [true, { flagged: 0, clear: 0, unchecked: 3004 }]);
  });
});

describe('a file that was renamed unseen', () => {
  it('is scanned with a warning that its fields were left behind', async () => {
    const cwd = folderWith({ 'b.jsonl': ROWS, 'rtd-guard.json': '{"files": {"a.jsonl": {"field": ["note"]}}}' });
    assert.match(
      (await scan(['b.jsonl', '--detector', 'characters'], { cwd })).stderr,
      /warning: .*chooses fields for "a\.jsonl", which is not there/,
    );
  });
});
