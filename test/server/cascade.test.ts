import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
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

describe('rows that stopped early', () => {
  it('are unchecked in the desk below their ceilings, until a scan has run their other stages', async () => {
    const root = projectWith({ detector: 'rtd-cascade' });
    const client = await languageClient({ folders: [root], storage: folderWith(), cacheDir: folderWith() });
    try {
      const counts = async (query = {}) => (await client.page(query)).overview.counts;
      await client.request('scan', { paths: [root] });
      assert.deepEqual(await counts(), { flagged: 20, clear: 20, unchecked: 0 });
      assert.deepEqual(await counts({ threshold: -50 }), { flagged: 20, clear: 0, unchecked: 20 });
      const { lines, chosen } = await client.page({ threshold: -50, show: 'unchecked' });
      assert.deepEqual([lines.length, lines[0].reason], [20, 'its check stopped too early for a threshold this low']);
      const { assessment } = await client.request('explain', { panelText: chosen.panelText });
      assert.deepEqual([assessment.status, assessment.evidence.masking.tokens.length], ['clear', 3]);

      await client.request('saveThreshold', { uri: uriOf(join(root, 'a.jsonl')), threshold: -50 });
      assert.equal((await counts()).clear, 0);
      assert.notEqual((await client.page()).overview.files[0].needsScan, undefined);
      await client.request('scan', { paths: [root] });
      assert.deepEqual(await counts(), { flagged: 40, clear: 0, unchecked: 0 });
    } finally {
      client.stop();
    }
  });

  for (const victim of [MODELS.victim, 'none']) {
    it(`are imported with their ceilings, and the others with their second looks: ${victim === 'none' ? 'no' : 'a'} victim`, async () => {
      const cwd = projectWith({ detector: 'rtd-cascade', victim });
      const there = await scan(['a.jsonl'], { cwd });
      await cli(['scan', 'a.jsonl', '--format', 'jsonl', '--all', '--no-cache', '--output', 'report.jsonl'], { cwd });
      assert.equal((await cli(['import', 'report.jsonl', '--cache-dir', 'cache'], { cwd })).code, 0);
      const here = await scan(['a.jsonl', '--cache-dir', 'cache'], { cwd });
      const essence = ({ passages }) =>
        passages.map(({ score, ceiling, restored, reason }) => [score, ceiling, restored, reason?.slice(0, 12)]);
      assert.deepEqual([here.summary.cached, essence(here)], [40, essence(there)]);
      assert.equal((await scan(['a.jsonl', '--cache-dir', 'cache', '--threshold=-50'], { cwd })).summary.cached, 20);
    });
  }
});

describe('an implausible share of findings', () => {
  it("brings a threshold from the scan's own scores, in the terminal and in the editor alike", async () => {
    const cwd = projectWith({ detector: 'rtd-cascade', victim: 'none', allowWords: [] });
    const { stderr, summary } = await scan(['a.jsonl'], { cwd });
    const flags = /add (--detector \S+ --threshold \S+)\./.exec(stderr)[1].split(' ');
    assert.deepEqual([summary.flagged, Number(flags[3])], [40, summary.suggestedThreshold]);
    assert.ok((await scan(['a.jsonl', ...flags], { cwd })).summary.flagged <= 1);

    const client = await languageClient({ folders: [cwd], storage: folderWith(), cacheDir: folderWith() });
    try {
      const { suggestedThreshold: threshold } = await client.request('scan', { paths: [cwd] });
      await client.request('saveThreshold', { threshold, within: [cwd] });
      assert.equal(JSON.parse(readFileSync(join(cwd, 'rtd-guard.json'), 'utf8')).threshold, summary.suggestedThreshold);
    } finally {
      client.stop();
    }
  });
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
