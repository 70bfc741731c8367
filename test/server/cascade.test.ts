import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, scan } from '../support/cli';
import { folderWith, tinyModel, toJsonl } from '../support/files';
import { languageClient, uriOf } from '../support/language-client';

/** To a random discriminator every word is odd, but for those that are allowed. */
const MODELS = {
  discriminator: tinyModel('bert-masked'),
  victim: tinyModel('bert-classifier'),
  allowWords: ['good', 'film'],
};
const ROWS = Array.from({ length: 40 }, (_, id) => ({
  id,
  text: `${id % 2 ? 'good film' : 'the dull plot was a joy'} ${id}`,
}));

const projectWith = (options: object) =>
  folderWith({ 'a.jsonl': toJsonl(ROWS), 'rtd-guard.json': JSON.stringify({ ...MODELS, ...options }) });

describe('the default detector', () => {
  it('has a score for every row, so that the desk can take any threshold without a scan', async () => {
    const root = projectWith({ detector: 'rtd-cascade' });
    const client = await languageClient({ folders: [root], storage: folderWith(), cacheDir: folderWith() });
    try {
      const counts = async (query = {}) => (await client.page(query)).overview.counts;
      await client.request('scan', { paths: [root] });
      assert.deepEqual(await counts(), { flagged: 20, clear: 20, unchecked: 0 });
      assert.deepEqual(await counts({ threshold: -50 }), { flagged: 40, clear: 0, unchecked: 0 });
      await client.request('saveThreshold', { uri: uriOf(join(root, 'a.jsonl')), threshold: -50 });
      assert.deepEqual(await counts(), { flagged: 40, clear: 0, unchecked: 0 });
    } finally {
      client.stop();
    }
  });

  for (const victim of [MODELS.victim, 'none']) {
    it(`is imported with all that its stages found: ${victim === 'none' ? 'no' : 'a'} victim`, async () => {
      const cwd = projectWith({ detector: 'rtd-cascade', victim });
      const long = { id: 40, text: 'the dull plot was a joy and '.repeat(4).trim() };
      appendFileSync(join(cwd, 'a.jsonl'), toJsonl([long]));
      const there = await scan(['a.jsonl'], { cwd });
      assert.equal(there.passages.at(-1).refilled?.length > 0, victim !== 'none');
      await cli(['scan', 'a.jsonl', '--format', 'jsonl', '--all', '--no-cache', '--output', 'report.jsonl'], { cwd });
      assert.equal((await cli(['import', 'report.jsonl', '--cache-dir', 'cache'], { cwd })).code, 0);
      const here = await scan(['a.jsonl', '--cache-dir', 'cache'], { cwd });
      const essence = ({ passages }) =>
        passages.map((row) => ['score', 'grounds', 'restored', 'refilled', 'afterRefilling'].map((name) => row[name]));
      assert.deepEqual([here.summary.cached, essence(here)], [41, essence(there)]);
    });
  }
});

describe('a large share of findings', () => {
  const cases = [
    [
      'among ordinary rows is called a poisoned delivery',
      3,
      /^33\.3% .* may be poisoned.* leave the threshold as it is/,
    ],
    ['with no ordinary row is laid to the classifier', 1, /^100\.0% .* does not suit this text/],
  ] as const;
  for (const [name, every, expected] of cases) {
    it(`${name}, in the terminal and in the editor alike`, async () => {
      const cwd = projectWith({ detector: 'rtd-cascade', victim: 'none' });
      const rows = Array.from({ length: 42 }, (_, id) => ({ text: ROWS[id % every ? 1 : 0].text + id }));
      writeFileSync(join(cwd, 'a.jsonl'), toJsonl(rows));
      const { stderr, summary } = await scan(['a.jsonl'], { cwd });
      assert.match(summary.warning, expected);
      assert.ok(stderr.includes(summary.warning));
      assert.doesNotMatch(stderr, /--threshold|implausible/);

      const client = await languageClient({ folders: [cwd], storage: folderWith(), cacheDir: folderWith() });
      try {
        const { surge } = await client.request('scan', { paths: [cwd] });
        assert.deepEqual(surge, { isPoisoning: every > 1, message: summary.warning });
      } finally {
        client.stop();
      }
    });
  }
});

describe('a project with a threshold and no detector', () => {
  it('stays on rtd-plus', async () => {
    const { summary } = await scan(['a.jsonl'], { cwd: projectWith({ threshold: 1 }) });
    assert.equal(summary.detector, 'rtd-plus');
  });

  it('cannot do without a victim', async () => {
    const { code, stderr } = await scan(['a.jsonl'], { cwd: projectWith({ detector: 'rtd-plus', victim: 'none' }) });
    assert.equal(code, 2);
    assert.match(stderr, /needs a classifier.*need none are rtd-cascade, ppl and characters/);
  });
});
