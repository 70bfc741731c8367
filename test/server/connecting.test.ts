import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT, toJsonl } from '../support/files';
import { languageClient, uriOf } from '../support/language-client';
import { mockServer, teiRoutes } from '../support/mock-victim';

const ROWS = toJsonl([{ text: 'A calm film.' }, { text: 'A very dull film, and a secret.' }]);
const STAND_IN = join(ROOT, 'test/fixtures/stored/victim-1');

describe('a choice in the editor', () => {
  let editor, root, server, settings;
  const uri = (name: string) => uriOf(join(root, name));
  const viaServer = () => ({ victim: server.url, protocol: 'tei' });
  const start = async (files: Record<string, string>, given = {}) => {
    root = folderWith(files);
    settings = {
      folders: [root],
      storage: folderWith(),
      cacheDir: folderWith(),
      options: { detector: 'confidence' },
      ...given,
    };
    editor = await languageClient(settings);
  };
  /** Saves it in the usual way, and gives what the user was told of each dataset. */
  const connect = async (name: string, choice: object) => {
    const request = { choice, dataset: uri(name), isInSettings: false };
    const [{ reach, datasets }] = await editor.request('planConnection', request);
    await editor.request('saveConnection', { ...request, reach });
    return datasets.map(({ name, classifier, isCovered }) => `${name} ${isCovered ? 'loses' : 'keeps'} ${classifier}`);
  };
  before(async () => (server = await mockServer(teiRoutes())));
  after(() => server.close());
  afterEach(() => editor.stop());

  it('of the first classifier reaches the datasets whose own rtd-guard.json holds only their fields', async () => {
    await start({
      'a/a.jsonl': ROWS,
      'b/b.jsonl': ROWS,
      'b/rtd-guard.json': '{"files": {"b.jsonl": {"field": ["text"]}}}',
    });
    assert.deepEqual(await connect('a/a.jsonl', viaServer()), [
      'a/a.jsonl loses the demonstration',
      'b/b.jsonl loses the demonstration',
    ]);
    const { models } = await editor.request('scan', { paths: [join(root, 'b')] });
    assert.match(models.join(), /Classifier: .*127\.0\.0\.1/);
  });

  for (const folder of ['news/', '']) {
    it(`of a stand-in for ${folder}news.jsonl is for that alone, and outlasts another dataset's server`, async () => {
      await start({ [`${folder}news.jsonl`]: ROWS, 'reviews.jsonl': ROWS });
      assert.deepEqual(await connect(`${folder}news.jsonl`, { victim: STAND_IN }), [
        `${folder}news.jsonl loses the demonstration`,
        'reviews.jsonl keeps the demonstration',
      ]);
      assert.deepEqual(await connect('reviews.jsonl', viaServer()), [
        'reviews.jsonl loses the demonstration',
        `${folder}news.jsonl keeps victim-1`,
      ]);
      assert.equal((await connect(`${folder}news.jsonl`, viaServer()))[0], `${folder}news.jsonl loses victim-1`);
    });
  }

  it("is tried as the scan will use it, without an earlier server's labels", async () => {
    const earlier = { victim: 'http://127.0.0.1:9', protocol: 'mlflow', labels: ['x', 'y', 'z'] };
    await start({ 'a.jsonl': ROWS }, { options: { detector: 'confidence', ...earlier } });
    const request = { choice: viaServer(), dataset: uri('a.jsonl'), isInSettings: false };
    assert.equal((await editor.request('testConnection', request)).reason, undefined);
    await connect('a.jsonl', viaServer());
    assert.equal((await editor.request('scan', { paths: [root] })).counts.unchecked, 0);
  });

  it('fails its trial where the scan would', async () => {
    await start({ 'a.jsonl': ROWS }, { options: { detector: 'confidence', labels: ['x', 'y', 'z'] } });
    const { reason } = await editor.request('testConnection', {
      choice: viaServer(),
      dataset: uri('a.jsonl'),
      isInSettings: false,
    });
    assert.match(reason, /the classes x, y, z/);
    assert.deepEqual(readdirSync(root), ['a.jsonl']);
  });

  it("of a calibration is fitted on the dataset's classifier, and replaces its threshold", async () => {
    const trusted = toJsonl(
      Array.from({ length: 60 }, (_, length) => ({ text: `A film${' and more'.repeat(length)}.` })),
    );
    const files = { 'data/reviews.jsonl': { ...viaServer(), threshold: 0 } };
    await start({
      'data/reviews.jsonl': ROWS,
      'trusted/clean.jsonl': trusted,
      'rtd-guard.json': JSON.stringify({ version: 2, files }),
    });
    const dataset = join(root, 'data/reviews.jsonl');
    const lines = new Map(
      await editor.request('calibrate', { uri: uri('trusted/clean.jsonl'), goal: { falseAlarms: 0.05 }, dataset }),
    );
    const { rules } = await editor.request('scan', { paths: [dataset] });
    assert.deepEqual(
      [lines.get('applies to'), lines.get('replaces'), rules[0].calibration],
      ['data/reviews.jsonl', 'the threshold 0', 'calibrated'],
    );
  });

  it('that is misspelt in one root leaves its files unchecked, and the other root is scanned', async () => {
    const other = folderWith({ 'b.jsonl': ROWS, 'rtd-guard.json': '{"treshold": 1}' });
    await start({ 'a.jsonl': ROWS }, { options: { detector: 'characters' } });
    await editor.configure({ folders: [other, root] });
    const { counts } = await editor.request('scan', { paths: [other, root] });
    assert.deepEqual(counts, { flagged: 0, clear: 2, unchecked: 1 });
    assert.match((await editor.page()).overview.reasons[0][0], /"treshold": there is no such option/);
    assert.match((await editor.request('scan', { paths: [other] })).reason, /"treshold"/);
  });

  describe('of noCache', () => {
    const isStored = () =>
      readdirSync(settings.storage).some((name) =>
        readFileSync(join(settings.storage, name), 'utf8').includes('a secret'),
      );

    it('keeps every text off the disk, and the desk works', async () => {
      await start({ 'a.jsonl': ROWS }, { options: { detector: 'characters' } });
      await editor.request('scan', { paths: [root] });
      assert.ok(isStored());
      await editor.configure({ noCache: true });
      await editor.request('scan', { paths: [root] });
      assert.deepEqual([isStored(), (await editor.page({ text: 'SECRET' })).length], [false, 1]);
    });

    it('removes what an earlier window stored', async () => {
      await start({ 'a.jsonl': ROWS }, { options: { detector: 'characters' } });
      await editor.request('scan', { paths: [root] });
      editor.stop();
      editor = await languageClient({ ...settings, noCache: true });
      await editor.page();
      assert.ok(!existsSync(settings.storage));
    });
  });
});
