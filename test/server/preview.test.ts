import assert from 'node:assert/strict';
import { join } from 'node:path';
import { largeDelivery } from '../support/deliveries';
import { folderWith, tinyModel, toJsonl } from '../support/files';
import { languageClient, targetIn, uriOf } from '../support/language-client';
import { mockServer, teiRoutes } from '../support/mock-victim';

describe('a large audit, while its classifier has yet to answer', () => {
  const { rows, lines } = largeDelivery();
  let editor, victim, file, audit, release;
  const overview = async () => (await editor.page()).overview;
  const queue = async () =>
    (await editor.page()).lines.map(({ place, rule, status }) => `${place} ${rule?.id} ${status}`);
  const EARLY = [
    `line ${lines.disguise} disguise flagged`,
    `line ${lines.label} label unchecked`,
    `line ${lines.duplicate} duplicate unchecked`,
  ];

  beforeEach(async () => {
    const [routes, held] = [teiRoutes(), new Promise((resolve) => (release = resolve))];
    let onAsked;
    const asked = new Promise((resolve) => (onAsked = resolve));
    victim = await mockServer({
      ...routes,
      async 'POST /predict'(body) {
        if (/referee|noodle|cheque/.test(JSON.stringify(body))) await (onAsked(), held);
        return routes['POST /predict'](body);
      },
    });
    const root = folderWith({ 'a.jsonl': toJsonl(rows) });
    const options = {
      victim: victim.url,
      protocol: 'tei',
      detector: 'confidence',
      embedder: tinyModel('bert-masked'),
      threshold: 1000,
    };
    editor = await languageClient({ folders: [root], storage: folderWith(), cacheDir: folderWith(), options });
    audit = editor.startScan({ paths: [(file = join(root, 'a.jsonl'))], against: [] });
    await Promise.race([asked, audit.ended.then((result) => assert.fail(JSON.stringify(result)))]);
  });
  afterEach(() => (release(), editor.stop(), victim.close()));

  it('shows the findings of the other rules to the last row, and no row as clear', async () => {
    assert.deepEqual(await queue(), EARLY);
    const { counts, spotCheck } = await overview();
    assert.deepEqual(counts, { flagged: 1, clear: 0, unchecked: rows.length - 1 });
    assert.match(spotCheck.obstacle, /waits for a whole scan/);
    const { unreached, needsScan } = editor.listings.get(uriOf(file));
    assert.deepEqual([unreached, needsScan], [rows.length - 1, undefined]);
  });

  it('takes a verdict that still stands when the audit has ended', async () => {
    await editor.request('judge', { target: targetIn(await editor.page()), verdict: 'attack' });
    release();
    assert.deepEqual((await audit.ended).counts, { flagged: 1, clear: rows.length - 1, unchecked: 0 });
    const { counts, verdicts, spotCheck } = await overview();
    assert.deepEqual([counts.unchecked, verdicts.attack, spotCheck.obstacle], [0, 1, undefined]);
    assert.deepEqual(
      await queue(),
      EARLY.map((line) => line.replace('unchecked', 'clear')),
    );
  });

  it('keeps them when it is cancelled, and asks for a scan of the rest', async () => {
    await audit.cancel();
    assert.deepEqual(await queue(), EARLY);
    assert.equal((await overview()).counts.clear, 0);
    assert.notEqual(editor.listings.get(uriOf(file)).needsScan, undefined);
  });
});
