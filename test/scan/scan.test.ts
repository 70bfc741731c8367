import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { describeProgress } from '../../src/core/wording/progress';
import { discover } from '../../src/scan/discovery';
import { Load, Meter } from '../../src/scan/meter';
import { Scan } from '../../src/scan/scan';
import { DiskCache } from '../../src/store/disk-cache';
import { fakeChecker, NEVER, recorder } from '../support/fakes';
import { folderWith, toJsonl } from '../support/files';
import { until } from '../support/waiting';

describe('a scan', () => {
  const rows = toJsonl(Array.from({ length: 300 }, (_, index) => ({ text: `Row ${index} is as calm as can be.` })));

  /** Awaits `before` ahead of each batch, with its number. */
  async function run(
    files,
    {
      before = (batch, scan, folder): unknown => [batch, scan, folder],
      signal = NEVER,
      options = {},
      cache = undefined,
      limits = {},
      sampling = undefined,
    } = {},
  ) {
    const { checker, asked } = await fakeChecker(cache, limits);
    const [folder, observer] = [folderWith(files), recorder()];
    let batches = 0;
    const scan = new Scan(await discover([folder], NEVER), {
      engine: { checkerFor: async () => checker },
      optionsFor: () => resolveOptions(options),
      observer,
      sampling,
      schedule: async (work) => (await before(batches++, scan, folder), signal.throwIfAborted(), work()),
    });
    const findings = [];
    for await (const batch of scan.run(signal)) findings.push(...batch.flatMap((result) => result.findings));
    return { scan, counts: scan.tally.counts, findings, asked, observer };
  }

  it('reports in input order, and asks once about equal texts', async () => {
    const { findings, asked } = await run({
      'a.jsonl': '{"text": "dreadfulness"}\nbad\n{"text": "calm"}\n{"text": "calm"}',
      'b.parquet': 'x',
    });
    assert.deepEqual(
      findings.map(({ status }) => status),
      ['flagged', 'unchecked', 'clear', 'clear', 'unchecked'],
    );
    assert.equal(asked.length, 4);
  });

  it('spends nothing on a copy far down the file, or on a reordered file, but does on another pair', async () => {
    const cache = new DiskCache({ cacheDir: folderWith() }, recorder());
    const costOf = async (content: string) => (await run({ 'a.jsonl': content }, { cache })).asked.length;
    const reversed = rows.split('\n').reverse().join('\n');
    const paired = toJsonl([{ premise: 'Row 0 is as calm as can be.', hypothesis: 'Row 1 is as calm as can be.' }]);
    assert.deepEqual([await costOf(rows + rows), await costOf(reversed), await costOf(paired)], [600, 0, 4]);
  });

  it('masks one text of a pair at a time, and keeps their order', async () => {
    const { asked } = await run({ 'a.csv': 'premise,hypothesis\nit rained,so wet' });
    assert.deepEqual(asked, [
      'it rained | so wet',
      'it [MASK] | so wet',
      'it rained | so wet',
      'it rained | so [MASK]',
    ]);
  });

  it('gives a row whose label is no class its own status, and maps the labels that it is told to', async () => {
    const file = { 'a.csv': 'text,label\ncalm,-1\ncalm,1\ncalm,5.0\ncalm,Bad\nx,0' };
    const { findings } = await run(file, { options: { trustLabels: true, labelMap: { 1: 'good', 5: 'bad' } } });
    assert.deepEqual(
      findings.map(({ status, origin, contradicted }) => `${status} ${origin.label} ${contradicted}`),
      ['clear -1 undefined', 'clear 1 undefined', 'clear 5.0 bad', 'clear Bad bad', 'clear 0 undefined'],
    );
  });

  it('finds an attack in the last paragraph of 573 kB of Markdown', async () => {
    const page = `${'A calm day by the sea, with not a cloud in the sky. '.repeat(10)}\n\n`;
    const { findings, counts } = await run({ 'a.md': `${page.repeat(1100)}Sheer dreadfulness.` });
    assert.deepEqual([counts, findings.at(-1).status], [{ flagged: 1, clear: 1100, unchecked: 0 }, 'flagged']);
  });

  it('counts every remaining row as unchecked when the models fail', async () => {
    const before = (batch: number) => batch === 1 && Promise.reject(new Problem('It broke.'));
    const { scan, counts } = await run({ 'a.jsonl': rows, 'b.txt': 'calm' }, { before });
    assert.equal(scan.failure, 'It broke.');
    assert.ok(counts.clear > 0 && counts.clear < 100);
    assert.equal(counts.clear + counts.unchecked, 301);
  });

  it('stops at once when it is cancelled, and says how much is left', async () => {
    const controller = new AbortController();
    const before = async (batch: number, scan) =>
      batch === 1 && (await until('the count', () => scan.progress.total)) && controller.abort();
    const { scan, counts } = await run({ 'a.jsonl': rows, 'b.txt': 'calm' }, { before, signal: controller.signal });
    assert.ok(counts.clear > 0 && counts.clear < 100);
    assert.deepEqual(
      scan.remainder.map(({ rows }) => rows),
      [300 - counts.clear, 1],
    );
  });

  it('keeps the finished windows of a long text that it was stopped in', async () => {
    const cache = new DiskCache({ cacheDir: folderWith() }, recorder());
    const text = Array.from({ length: 6000 }, (_, index) => `w${index}`).join(' ');
    const { checker, asked } = await fakeChecker(cache, { wordLimit: 100 });
    const { score } = checker.models.discriminator;
    checker.models.discriminator.score = (texts) =>
      asked.length > 60 ? Promise.reject(new Error('killed')) : score(texts);
    await assert.rejects(checker.examine([{ text }], NEVER), /killed/);
    const resumed = await run({ 'a.txt': text }, { cache, limits: { wordLimit: 100 } });
    assert.equal(asked.length + resumed.asked.length, resumed.findings[0].evidence.queries);
  });

  it('notices a file that changes under it', async () => {
    const before = (batch: number, _scan, folder: string) =>
      batch === 1 && appendFileSync(join(folder, 'a.jsonl'), '\n');
    const { findings, observer } = await run({ 'a.jsonl': rows }, { before });
    assert.match(findings.at(-1).reason, /changed during the scan/);
    assert.equal(observer.notices.filter(({ kind }) => kind === 'warning').length, 1);
  });

  it('pilots on whole rows from all of a sorted file, and predicts the whole', async () => {
    const sorted = Array.from({ length: 2000 }, (_, index) => ({
      a: `Row ${index} is ${index < 1600 ? 'calm' : 'dreadfulness'}`,
      b: 'calm',
    }));
    const pilot = (seed: number) =>
      run({ 'a.jsonl': toJsonl(sorted) }, { options: { field: ['a', 'b'] }, sampling: { rows: 200, seed } });
    const { scan, findings } = await pilot(0);
    const rowsOf = (some) => some.map(({ origin }) => origin.row);
    assert.deepEqual([findings.length, new Set(rowsOf(findings)).size], [400, 200]);
    assert.deepEqual(
      rowsOf(findings),
      rowsOf(findings).toSorted((a, b) => a - b),
    );
    assert.notDeepEqual(rowsOf((await pilot(1)).findings), rowsOf(findings));
    const { rows: total, passages, victimQueries, flaggedLow, flaggedHigh, seconds } = scan.forecast;
    assert.deepEqual([total, passages, victimQueries], [2000, 4000, 8000]);
    assert.ok(flaggedLow > 200 && flaggedLow < 400 && flaggedHigh > 400 && flaggedHigh < 700 && seconds > 0);
  });
});

describe('the pace of a scan', () => {
  const passages = (count: number) => Array(count).fill({ text: 'ten chars.' });

  it('is judged by fresh work, and not by the cache', () => {
    let now = 0;
    const meter = new Meter(() => now);
    meter.record(passages(9000), 'cached');
    now += 20;
    meter.record(passages(10), 'fresh');
    const progress = meter.progressThrough([new Load().add(passages(10_000))]);
    assert.equal(progress.rate, 500);
    assert.ok(Math.abs(progress.secondsLeft * progress.rate - 990) < 1e-6);
  });

  it('is told with the rate and the time left', () => {
    assert.equal(
      describeProgress({ done: 1200, total: 200_000, rate: 18.26, secondsLeft: 10_887 }),
      '1,200 of 200,000, 18 a second, 3 h 1 min left',
    );
  });
});
