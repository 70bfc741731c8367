/** Where two views once differed, and the random runs of truth.test.ts do not reach. */
import assert from 'node:assert/strict';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { delivery } from '../support/deliveries';
import { folderWith, tinyModel, toJsonl } from '../support/files';
import { languageClient, uriOf } from '../support/language-client';
import { mockServer, teiRoutes } from '../support/mock-victim';
import { projectWith } from '../support/projects';
import { until } from '../support/waiting';

const MODELS = { discriminator: tinyModel('bert-masked'), victim: tinyModel('bert-classifier') };

describe('the editor', () => {
  let editor, root;
  const path = (name: string) => join(root, name);
  const overview = async (query = {}) => (
    await editor.request('locate', { id: '' }),
    (await editor.page(query)).overview
  );
  const audit = (name: string) => editor.request('scan', { paths: [path(name)], against: [] });
  async function start(files, settings = {}) {
    root = projectWith(files).cwd;
    editor = await languageClient({ folders: [root], storage: folderWith(), cacheDir: folderWith(), ...settings });
  }
  afterEach(() => editor.stop());

  it('counts the rest of a paused scan as unchecked, and asks nothing more of the open file', async () => {
    const routes = teiRoutes();
    const server = await mockServer(routes);
    try {
      const rows = delivery(120).map(({ text }) => ({ text: `${text} `.repeat(8).trim() }));
      const options = { victim: server.url, protocol: 'tei', detector: 'confidence', threshold: 1 };
      await start({ 'a.jsonl': rows, 'b.jsonl': ['Not reached'] }, { options, typingHosts: ['127.0.0.1'] });
      const predict = routes['POST /predict'];
      routes['POST /predict'] = async (body) => {
        if (String(body.inputs).includes(rows[0].text)) await editor.notify('pauseScan', { isPaused: true });
        return predict(body);
      };
      await editor.edit(path('a.jsonl'), toJsonl(rows));
      const scan = editor.startScan({ paths: [root] });
      await until('the pause', () => editor.progress.at(-1)?.isPaused);
      const uri = uriOf(path('a.jsonl'));
      const { counts } = await overview({ uri });
      assert.ok(
        counts.clear > 0 && counts.unchecked > 0 && counts.clear + counts.unchecked === 120,
        JSON.stringify(counts),
      );
      const shown = () =>
        JSON.stringify([editor.listings.get(uri).totals.counts, editor.states.get(uri)?.totals.counts]);
      await until('the status bar', () => shown() === JSON.stringify([counts, counts]));
      assert.equal((await overview()).counts.unchecked, counts.unchecked + 1);

      const asked = server.requests.length;
      await editor.edit(path('a.jsonl'), toJsonl(rows));
      await until('the edit', () => editor.states.get(uri).version === 2 && editor.states.get(uri).pending === 0);
      assert.equal(server.requests.length, asked);

      routes['POST /predict'] = predict;
      await scan.cancel();
      const all = { flagged: 0, clear: 120, unchecked: 0 };
      await until('both to have every row', () => shown() === JSON.stringify([all, all]));
    } finally {
      await server.close();
    }
  });

  it("lists what an open document's own check had found before its scan was cancelled", async () => {
    const rows = [{ text: 'the dull plot' }, { text: 'a good film' }];
    await start({ 'a.jsonl': rows }, { options: MODELS, include: ['*.jsonl'] });
    const uri = uriOf(path('a.jsonl'));
    await editor.edit(path('a.jsonl'), toJsonl(rows));
    await until('its own check', () => editor.states.get(uri)?.criterion && editor.states.get(uri).pending === 0);
    const { counts } = editor.states.get(uri).totals;
    const scan = editor.startScan({ paths: [root] }, { isPaused: true });
    await until('the pause', () => editor.progress.at(-1)?.isPaused);
    await scan.cancel();
    assert.deepEqual((await overview()).counts, { ...counts, unchecked: 0 });
  });

  it("gives a scan's squiggles the hover and the quick fixes of an open document", async () => {
    const rows = [{ text: 'the dull plot was a joy' }, { text: 'good fi\u200Blm' }];
    await start({ 'a.jsonl': rows }, { options: { ...MODELS, threshold: -50 } });
    await editor.request('scan', { paths: [root] });
    const offered = async () => {
      const places = [
        [0, 14],
        [0, 20],
        [1, 16],
      ] as const;
      return Promise.all(
        places.map(async (place) => [
          await editor.hover(path('a.jsonl'), ...place),
          await editor.quickFixes(path('a.jsonl'), ...place),
        ]),
      );
    };
    const ofScan = await offered();
    await editor.edit(path('a.jsonl'), toJsonl(rows));
    await until('its own check', () => editor.states.get(uriOf(path('a.jsonl')))?.suspects.length > 0);
    assert.deepEqual(ofScan, await offered());
    assert.match(JSON.stringify(ofScan), /Suspect word.*Allow “/);
  });

  it('keeps apart the patterns of two datasets that have the same sentence', async () => {
    await start({ 'a.jsonl': ['A r3fund, please', 'Hello'], 'b.jsonl': ['A r3fund, please', 'Good day'] });
    for (const name of ['a.jsonl', 'b.jsonl']) await audit(name);
    const { lines } = await editor.page({ groupBy: 'pattern' });
    assert.deepEqual(
      lines.map(({ name, size, dataset }) => [name, size, dataset]),
      ['a.jsonl', 'b.jsonl'].map((name) => [lines[0].name, 1, name]),
    );
  });

  it("gives an annotator's rate of each rule, in any spelling of the name, and counts warnings as left to review", async () => {
    const rows = [
      ['It is od\u200Bd', 'cy'],
      ['It is od\u200Bd', ' Cy'],
      ['Calm', 'CY'],
      ['Calm', 'cy'],
      ['Fine', 'al'],
    ];
    await start({ 'a.jsonl': rows.map(([text, annotator]) => ({ text, annotator })) });
    await audit('a.jsonl');
    const { lines, overview } = await editor.page({ groupBy: 'column:annotator' });
    assert.deepEqual(
      lines.map(({ name, outOf, signals }) => [name, outOf, Object.fromEntries(signals)]),
      [['cy', 4, { characters: 2, duplicate: 2 }]],
    );
    assert.deepEqual([overview.counts.flagged, overview.review.left], [2, 3]);
  });

  it('draws no score that equals the threshold as flagged', async () => {
    await start({ 'a.jsonl': ['the dull plot', 'a good film'] }, { options: MODELS });
    await editor.request('scan', { paths: [root] });
    const [{ score }] = (await editor.page({ threshold: -50 })).lines;
    assert.deepEqual((await overview({ threshold: score })).scores.above.filter(Boolean), []);
  });

  describe("with an audit's own stand-in", () => {
    const options = { discriminator: MODELS.discriminator, embedder: tinyModel('bert-masked'), languages: ['any'] };
    const ROWS = Array.from({ length: 200 }, (_, id) => ({
      text: `${id % 2 ? 'good film' : 'the dull plot'} ${id}`,
      label: id % 2 ? 'up' : 'down',
    }));

    it('keeps the results of a file that is replaced and then renamed', async () => {
      await start({ 'a.jsonl': ROWS }, { options });
      assert.match((await audit('a.jsonl')).models.join(), /stand-in/);
      writeFileSync(path('a.jsonl'), toJsonl(ROWS.slice(3)));
      await audit('a.jsonl');
      const { counts } = await overview();
      renameSync(path('a.jsonl'), path('b.jsonl'));
      await editor.notify('renamed', { renames: [{ from: uriOf(path('a.jsonl')), to: uriOf(path('b.jsonl')) }] });
      assert.deepEqual((await overview()).counts, { ...counts, unchecked: 0 });
    });

    it('serves the next delivery with it, under another name and with a few rows changed', async () => {
      const next = [...ROWS.slice(4), { text: 'a good film again', label: 'up' }];
      await start({ 'a.jsonl': ROWS, 'b.jsonl': next, 'c.jsonl': ROWS.slice(100) }, { options });
      const standInOf = async (name: string) => (await audit(name)).models.find((model) => model.includes('stand-in'));
      const first = await standInOf('a.jsonl');
      assert.deepEqual([first === (await standInOf('b.jsonl')), first === (await standInOf('c.jsonl'))], [true, false]);
    });

    it('calibrates on that stand-in', async () => {
      await start({ 'a.jsonl': ROWS }, { options });
      await audit('a.jsonl');
      await editor.request('calibrate', { uri: uriOf(path('a.jsonl')), goal: { reviewBudget: 5 } });
      assert.equal((await overview()).scores.criterion.calibration, 'calibrated');
    });
  });
});
