import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { URI } from 'vscode-uri';
import { Scheduler } from '../../src/scan/engine/scheduler';
import { Desk } from '../../src/server/desk/desk';
import { DiskScans } from '../../src/server/results/disk-scans';
import { Problems } from '../../src/server/features/problems';
import { Refresher } from '../../src/server/results/refresher';
import { Stamps } from '../../src/server/results/stamps';
import { MemoryCache } from '../../src/store/result-cache';
import { Results } from '../../src/server/results/results';
import { Workspace } from '../../src/server/workspace';
import { LastRuns } from '../../src/store/last-runs';
import { Verdicts } from '../../src/store/verdicts';
import { fakeChecker, NEVER, recorder } from '../support/fakes';
import { folderWith, toJsonl } from '../support/files';
import { targetIn } from '../support/language-client';

/** Of 300 rows, every tenth is flagged, and all of those that have an even tenth are by one vendor. */
const ROWS = Array.from({ length: 300 }, (_, id) => ({
  id,
  text: id % 10 ? `calm ${id}` : `${id % 30 ? 'dreadfulness' : 'dreadfulnesses'} ${id}`,
  label: id < 100 ? 'good' : 'bad',
  vendor: id % 20 ? `v${id % 3}` : 'shady',
}));

/** A server's worth of state. Given the folders of another, it is that window reloaded. */
async function windowOn(root = folderWith({ 'a.jsonl': `${toJsonl(ROWS)}{"text": 1}\n` }), storage = folderWith()) {
  const [{ checker, asked }, observer] = [await fakeChecker(new MemoryCache()), recorder()];
  const workspace = new Workspace(
    { options: {}, include: [], folders: [root], isTrusted: true, typingHosts: [] },
    observer,
  );
  const services = {
    engine: {
      checkerFor: async () => checker,
      cachedCheckerFor: async (_, reason) => checker.fromCacheOnly(reason),
      lastIdentityFor: () => checker.identity,
      refresh: () => undefined,
    },
    workspace,
    optionsOf: (uri) => workspace.optionsFor(uri),
    patternsAt: () => undefined,
    stamps: new Stamps(new Map(), workspace),
    verdicts: new Verdicts(observer),
    lastRuns: new LastRuns(observer, process.env),
    scheduler: new Scheduler(),
    scanning: { files: new Set(), isPaused: false },
    observer,
    onSteps: () => undefined,
  };
  const listings = [];
  const results = new Results(storage, true, services, (changed) => listings.push(...changed));
  const refresher = new Refresher({ ...services, results }, () => undefined);
  const desk = new Desk(results, refresher, services, () => ({}));
  const queryOf = (query) => ({ show: 'findings', ...query });
  const page = (query = {}, cursor = {}, top = undefined) => desk.page({ query: queryOf(query), cursor, top });
  return {
    root,
    storage,
    desk,
    results,
    refresher,
    listings,
    asked,
    page,
    scan: (onProgress = async (): Promise<unknown> => undefined) =>
      new DiskScans({ ...services, results, refresher }, onProgress).run({ paths: [root] }, NEVER),
    judgeGroup: (query, group: string, verdict) => desk.judge({ target: { query: queryOf(query), group }, verdict }),
    async judgeAt(position: number, verdict, query = {}) {
      const { chosen } = await page(query, { position });
      await desk.judge({ target: targetIn({ chosen }), verdict });
      return chosen.line.id;
    },
  };
}

async function scanned() {
  const window = await windowOn();
  await window.scan();
  return window;
}

describe('the review desk', () => {
  it('fills while the scan runs', async () => {
    const { scan, page } = await windowOn();
    const lengths = [];
    await scan(async () => lengths.push((await page()).length));
    assert.ok(lengths[0] > 0 && lengths[0] < 30, String(lengths));
  });

  it('gives the coverage, and the chosen row with its other fields', async () => {
    const { overview, length, chosen } = await (await scanned()).page();
    assert.deepEqual([length, overview.counts], [30, { flagged: 30, clear: 270, unchecked: 1 }]);
    assert.deepEqual([overview.reasons.length, overview.labels], [1, ['bad', 'good']]);
    assert.deepEqual([chosen.panelText.text, chosen.panelText.cells.vendor], ['dreadfulnesses 0', 'shady']);
  });

  it('moves the threshold at no inference, lists the worst first, a page at a time, and saves it', async () => {
    const { page, asked, desk, root, refresher } = await scanned();
    asked.length = 0;
    const { lines, length, overview } = await page({ threshold: -1 });
    assert.deepEqual([length, overview.counts.flagged, lines.length < length, asked], [300, 300, true, []]);
    assert.equal(
      lines.findLastIndex(({ score }) => score > 0.1),
      29,
    );
    const far = await page({ threshold: -1 }, {}, 290);
    assert.equal(far.offset + far.lines.length, 300);
    desk.saveThreshold(undefined, 0.99);
    refresher.check();
    assert.equal(JSON.parse(readFileSync(join(root, 'rtd-guard.json'), 'utf8')).threshold, 0.99);
    assert.equal((await page()).length, 0);
  });

  it('filters by file, label, verdict, and text in any field', async () => {
    const { page, judgeAt, root, scan } = await windowOn();
    writeFileSync(join(root, 'b.txt'), 'more dreadfulness');
    await scan();
    await judgeAt(0, 'attack');
    const queries = [
      {},
      { uri: URI.file(join(root, 'b.txt')).toString() },
      { label: 'good' },
      { verdict: 'attack' },
      { verdict: 'none' },
      { text: 'NESSES' },
      { text: 'shady' },
      { show: 'unchecked' },
    ];
    const lengths = await Promise.all(queries.map(async (query) => (await page(query)).length));
    assert.deepEqual(lengths, [31, 1, 10, 1, 30, 10, 15, 1]);
  });

  it('groups by suspect word and by column, so that a campaign is one line', async () => {
    const { page } = await scanned();
    const groupsBy = async (groupBy) =>
      (await page({ groupBy })).lines.map(({ name, size, outOf }) => [name, size, outOf]);
    assert.deepEqual(await groupsBy('word'), [
      ['dreadfulness', 20, 300],
      ['dreadfulnesses', 10, 300],
    ]);
    assert.deepEqual((await groupsBy('column:vendor')).slice(0, 2), [
      ['shady', 15, 15],
      ['v1', 5, 95],
    ]);
    assert.equal((await page({ groupBy: 'word', openGroup: 'dreadfulnesses' })).length, 12);
  });

  it('judges a group but for what was judged already, and one undo takes that back', async () => {
    const { page, judgeAt, judgeGroup, desk } = await scanned();
    await judgeAt(0, 'fine');
    assert.equal((await judgeGroup({ groupBy: 'column:vendor' }, 'shady', 'attack')).rows, 14);
    assert.deepEqual((await page()).overview.verdicts, { attack: 14, drop: 0, mislabelled: 0, fine: 1, unsure: 0 });
    await desk.undo();
    assert.deepEqual((await page()).overview.verdicts, { attack: 0, drop: 0, mislabelled: 0, fine: 1, unsure: 0 });
  });

  it('steps to the next line without a verdict, also when the last has left the queue', async () => {
    const { page, judgeAt } = await scanned();
    await judgeAt(1, 'fine');
    const cursor = { id: await judgeAt(0, 'attack'), position: 0, step: 'unjudged' };
    for (const query of [{}, { verdict: 'none' }]) {
      assert.equal((await page(query, cursor)).chosen.panelText.anchor.id, '20');
    }
  });

  it('stops past the last line without a verdict, where a further key finds nothing to change', async () => {
    const { page, judgeAt } = await scanned();
    await judgeAt(29, 'fine');
    const cursor = { id: await judgeAt(28, 'attack'), position: 28 };
    assert.equal((await page({}, { ...cursor, step: 'unjudged' })).chosen, undefined);
    assert.equal((await page({}, cursor)).chosen.line.review.verdict, 'attack');
  });

  it('counts only its findings against a group, however many of its clear rows were judged', async () => {
    const { page, desk } = await scanned();
    await desk.changeSpotCheck({ more: 40 });
    const clear = (await page({ show: 'spotCheck' })).lines.filter(({ status }) => status === 'clear');
    assert.ok(clear.length >= 10);
    for (const { id } of clear) {
      await desk.judge({ target: targetIn(await page({ show: 'spotCheck' }, { id })), verdict: 'fine' });
    }
    const { lines } = await page({ groupBy: 'column:vendor' });
    assert.deepEqual(
      lines.map(({ size, unjudged }) => [size, unjudged]),
      [
        [15, 15],
        [5, 5],
        [5, 5],
        [5, 5],
      ],
    );
    assert.equal(lines[0].name, 'shady');
  });

  it("gives a group a note, and takes all of a group's verdicts back", async () => {
    const { page, judgeGroup, desk } = await scanned();
    const query = { show: 'findings', groupBy: 'column:vendor' };
    await assert.rejects(judgeGroup(query, 'shady', null), /No row of this group has a verdict/);
    await judgeGroup(query, 'shady', 'attack');
    await desk.judge({ target: { query, group: 'shady' }, note: 'One vendor.' });
    assert.equal((await judgeGroup(query, 'shady', null)).rows, 15);
    assert.deepEqual(
      (await page({ text: 'one vendor' })).lines.map(({ review }) => review),
      Array(15).fill({ note: 'One vendor.', verdict: undefined }),
    );
  });

  it('finds a row by its place, and keeps the other fields of one without text', async () => {
    const { page, scan } = await windowOn(
      folderWith({ 'a.jsonl': toJsonl([...ROWS, { id: 'x', text: '', label: 'odd', vendor: 'v9' }]) }),
    );
    await scan();
    assert.deepEqual(
      (await page({ text: 'Line 21' })).lines.map(({ place }) => place),
      ['line 21'],
    );
    const [{ cells, label }] = (await page({ show: 'unchecked', text: 'v9' })).lines;
    assert.deepEqual([cells, label], [{ id: 'x', label: 'odd', vendor: 'v9' }, 'odd']);
    assert.equal((await page({ show: 'unchecked', groupBy: 'column:vendor' })).lines[0].name, 'v9');
  });

  it('draws only when asked, and keeps the draw when it draws more, and in the next window', async () => {
    const { page, desk, root, storage } = await scanned();
    const drawnIn = async (ask) => (await ask({ show: 'spotCheck' })).lines.map(({ place }) => place);
    assert.deepEqual(await drawnIn(page), []);
    await desk.changeSpotCheck({ more: 20 });
    const first = await drawnIn(page);
    await desk.changeSpotCheck({ more: 20 });
    const all = await drawnIn(page);
    assert.deepEqual([new Set(all).size, all.slice(0, 20)], [40, first]);
    assert.deepEqual(await drawnIn((await windowOn(root, storage)).page), all);
  });

  it('signs off by the verdicts of the spot check, and by no others', async () => {
    const { page, desk, judgeAt, root, storage } = await scanned();
    const inSpotCheck = { show: 'spotCheck' };
    const signOff = async () => (await page()).overview.spotCheck.signOff;
    await desk.changeSpotCheck({ more: 300, tolerance: 0.2 });
    await judgeAt(0, 'attack');
    assert.equal(await signOff(), undefined);
    for (let position = 0; position < 40; position++) {
      await desk.judge({ target: targetIn(await page(inSpotCheck, { position })), verdict: 'fine', inSpotCheck });
      if (position === 3) assert.equal((await signOff()).decision, 'undecided');
    }
    const { decision, judged, faulty } = await signOff();
    assert.deepEqual([decision, judged, faulty], ['accept', 40, 0]);
    await desk.undo();
    assert.equal((await signOff()).judged, 39);
    assert.deepEqual(await signOff(), (await (await windowOn(root, storage)).page()).overview.spotCheck.signOff);
    assert.equal(JSON.parse(readFileSync(join(root, 'rtd-guard.json'), 'utf8')).tolerance, 0.2);
  });

  it('corrects a row to its suggestion or to a typed label, refuses a slip, and undoes each', async () => {
    const rows = [
      { text: 'calm', label: 'bad' },
      { text: 'so calm', label: 'good' },
    ];
    const { scan, page, desk } = await windowOn(
      folderWith({ 'a.jsonl': toJsonl(rows), 'rtd-guard.json': '{"trustLabels": true}' }),
    );
    await scan();
    const target = targetIn(await page());
    const corrected = async () => (await page()).overview.kept.corrected;
    assert.deepEqual([(await desk.judge({ target, correction: {} })).label, await corrected()], ['good', 1]);
    await desk.undo();
    assert.equal(await corrected(), 0);
    await assert.rejects(desk.judge({ target, correction: { label: 'goood' } }), /Did you mean "good"/);
    assert.equal((await desk.judge({ target, correction: { label: 'GOOD' } })).label, 'good');
  });

  it('has its findings and verdicts in the next window, where what is fine is no problem', async () => {
    const { root, storage, judgeAt, page } = await scanned();
    await judgeAt(0, 'fine');
    const next = await windowOn(root, storage);
    assert.deepEqual(await next.page(), await page());
    next.results.publish();
    const { totals, findings } = next.listings.at(-1);
    assert.deepEqual([totals.verdicts.fine, findings.filter(({ status }) => status === 'flagged').length], [1, 29]);
  });

  it('follows a file that has changed, at no inference, and says which verdict lapsed', async () => {
    const { root, judgeAt, page, scan, asked } = await scanned();
    await judgeAt(0, 'fine');
    writeFileSync(join(root, 'a.jsonl'), toJsonl(ROWS.with(0, { ...ROWS[0], text: 'now calm' }).reverse()));
    asked.length = 0;
    const { counts, files } = (await page()).overview;
    assert.deepEqual(
      [counts, files[0].needsScan, asked],
      [{ flagged: 29, clear: 270, unchecked: 1 }, 'the text has changed since the scan', []],
    );
    await scan();
    const { overview, lines, chosen } = await page({ verdict: 'lapsed' });
    assert.deepEqual(
      [overview.lapsed, lines.length, chosen.panelText.text, chosen.line.lapsed],
      [{ verdicts: 1, rows: 1 }, 1, 'now calm', { verdict: 'fine', rules: ['substitution'] }],
    );
  });

  it('calls the rest of a file unchecked if the window died during its scan', async () => {
    const { root, storage } = await scanned();
    const log = join(storage, readdirSync(storage)[0]);
    truncateSync(log, Math.round(statSync(log).size / 2));
    const { counts, reasons } = (await (await windowOn(root, storage)).page()).overview;
    assert.ok(counts.clear > 0 && counts.clear < 270);
    assert.match(reasons[0][0], /interrupted/);
  });

  it('counts and filters by rule, at any threshold', async () => {
    const rows = ['dreadfulness', 'cal\u200Bm', 'calm'].map((text) => ({ text, label: 'bad' }));
    const root = folderWith({ 'a.jsonl': toJsonl(rows), 'rtd-guard.json': '{"trustLabels": true}' });
    const { scan, page } = await windowOn(root);
    await scan();
    const countsAt = async (threshold) =>
      (await page({ threshold })).overview.signals.map(([{ id }, passages]) => `${id} ${passages}`);
    assert.deepEqual(await countsAt(undefined), ['characters 1', 'substitution 1', 'label 1']);
    assert.deepEqual(
      (await page()).overview.warnings.map(({ rule, rows }) => [rule.id, rows]),
      [['label', 1]],
    );
    assert.deepEqual(await countsAt(-1), ['characters 1', 'substitution 3']);
    assert.deepEqual(await countsAt(9), ['characters 1', 'label 1']);
    assert.deepEqual(
      (await page({ rule: 'label' })).lines.map(({ place, rule }) => [place, rule.title]),
      [['line 3', 'Possible label error']],
    );
  });

  it("has a scan's findings in the Problems list, until the open document's own check knows as much", async () => {
    const listing = (await scanned()).listings.at(-1);
    const [{ uri }, sent] = [listing, []];
    const problems = new Problems({
      sendDiagnostics: ({ diagnostics }) => sent.push(diagnostics),
      sendState: () => undefined,
      holds: () => true,
      isPaused: () => false,
    });
    const state = { uri, totals: listing.totals, pending: 0 };
    problems.showScans([listing], [uri]);
    problems.showDocument({ ...state, pending: 300 }, []);
    problems.showDocument(state, []);
    problems.showScans([listing], [uri]);
    problems.releaseDocument(uri);
    problems.showScans([], []);
    assert.deepEqual(
      sent.map(({ length }) => length),
      [31, 31, 0, 31, 0],
    );
    const [{ code, message, codeDescription }] = sent[0];
    assert.deepEqual([code, codeDescription.href.split(':')[0]], ['substitution', 'rtd-guard']);
    assert.match(message, /^Possibly reworded: “dreadfulnesses” looks swapped in \(score 0\.\d+, threshold 0\.09/);
  });

  it('locates a finding that lies far into a line, in its file and in its record', async () => {
    const text = `${'so calm '.repeat(6300)}wor\u200Bse`;
    const { scan, page, results } = await windowOn(folderWith({ 'a.jsonl': toJsonl([{ text }]) }));
    await scan();
    const { range, offset } = results.locate((await page()).chosen.line.id);
    assert.deepEqual([range.start.character - '{"text":"'.length, offset], Array(2).fill(text.indexOf('\u200B')));
  });

  it('works from memory where the findings cannot be saved', async () => {
    const { scan, page } = await windowOn(undefined, join(folderWith({ file: '' }), 'file/findings'));
    await scan();
    assert.equal((await page({ text: 'nesses' })).length, 10);
  });
});
