import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { terminal } from '../../bench/engine';
import { directionOf } from '../../src/checks/dataset/features/vector-model';
import { Shell } from '../../src/cli/shell';
import { dot } from '../../src/numerics/matrix';
import { checkRoomFor } from '../../src/scan/audit/memory';
import { assertClose } from '../support/assertions';
import { cli, scan, TINY } from '../support/cli';
import { delivery } from '../support/deliveries';
import { folderWith, parseJsonl, ROOT, tinyModel, toJsonl } from '../support/files';
import { mockServer, teiRoutes } from '../support/mock-victim';

const WITHOUT_MODELS = ['disguise', 'duplicate', 'leak', 'reworded-copy'].flatMap((rule) => ['--check', rule]);
const ORIGINAL = 'The lighthouse keeper rowed his battered dinghy across the harbour before the storm broke.';

async function audit(args: string[], cwd: string, env = {}) {
  const cache = args.includes('--cache-dir') ? [] : ['--no-cache'];
  const result = await cli(['audit', ...args, '--format', 'jsonl', ...cache], { cwd, env });
  const lines = parseJsonl(result.stdout);
  const of = (wanted: string) => lines.filter(({ type }) => type === wanted);
  return { ...result, lines, passages: of('passage'), patterns: of('pattern'), summary: of('summary')[0] };
}

describe('audit', () => {
  it('fails on a pointer of Git LFS, and names that as the cause whatever rule is asked for', async () => {
    const cwd = folderWith({ 'a.csv': 'version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n' });
    for (const args of [[], ['--check', 'label']]) {
      const { code, stderr } = await audit(['a.csv', ...args], cwd);
      assert.deepEqual([code, /error: .*Git LFS pointer/.test(stderr)], [2, true]);
    }
  });

  it('counts like faults as one cause, and keeps the number of a limit', async () => {
    const lines = [toJsonl([{ text: ORIGINAL }, { text: 'a'.repeat(10e6) }]), '{"text": x}\n', '{"text":  x}\n'];
    const cwd = folderWith({ 'a.jsonl': lines.join('') });
    const { stdout } = await cli(['audit', 'a.jsonl', '--check', 'duplicate', '--no-cache'], { cwd });
    assert.match(stdout, /longer than 10 million characters/);
    assert.match(stdout, /2 .*invalid JSON at column …/);
  });

  const rows = delivery(90).map((row, index) => ({ ...row, Annotator: ['ann', 'bo', 'cy'][Math.floor(index / 30)] }));
  for (let index = 60; index < 72; index++) rows[index].text += ' r3fund';
  rows[5].text = rows[2].text;
  rows[7].text = 'Is <script>alert(1)</script> open?';
  const files = { 'a.jsonl': toJsonl(rows), 'test.txt': 'is script alert 1 script open\n' };
  const cwd = folderWith(files);
  const args = ['a.jsonl', '--against', 'test.txt', ...WITHOUT_MODELS];

  it('reports passages in order, then patterns, then the summary, and needs no model for these rules', async () => {
    const offline = { HF_HOME: folderWith(), HF_HUB_CACHE: folderWith(), HF_HUB_OFFLINE: '1' };
    const { code, lines, passages, patterns, summary } = await audit(args, cwd, offline);
    assert.match(lines.map(({ type }) => type).join(' '), /^(passage ){14}(pattern ){3}summary$/);
    const [repeat, leak] = passages;
    assert.deepEqual([repeat.row, repeat.status, leak.row, leak.status], [6, 'clear', 8, 'flagged']);
    const { message, ...signal } = leak.signals[0];
    const related = [{ file: 'test.txt', row: 1 }];
    assert.deepEqual(signal, { rule: 'leak', severity: 'error', spans: [], related, pattern: 2 });
    assert.match(message, /same as .* of test\.txt/);
    assert.deepEqual(
      patterns.map(({ id, rule, rows: count }) => [id, rule, count].join()),
      ['1,disguise,12', '2,leak,1', '3,duplicate,1'],
    );
    assert.deepEqual([code, summary.flagged, summary.clear], [1, 13, 77]);
    assert.deepEqual(summary.signals, { leak: 1, disguise: 12, duplicate: 1 });
  });

  it('has a table, in which a pattern is one line, and names the annotator who stands out', async () => {
    const { stdout } = await cli(['audit', ...args], { cwd });
    assert.match(stdout, /\nRULE +ROWS[^]*\ndisguise +12 +“refund” is disguised in 12 rows\.\n[^]*trigger +not run/);
    assert.deepEqual(stdout.match(/^annotator .*?:/gm), ['annotator "cy" stands out for disguise:']);
    assert.match(stdout, /12 of 30, or 40\.0% \(22\.7% to 59\.4%\), against 0\.0%/);
  });

  it('carries the rule in each format, keeps text inert, and can leave it out', async () => {
    const report = async (...more: string[]) => (await cli(['audit', ...args, '--format', ...more], { cwd })).stdout;
    const { results } = JSON.parse(await report('sarif')).runs[0];
    assert.equal(new Set(results.map(({ ruleId }) => ruleId)).size, 3);
    assert.match(await report('csv'), /^.*,rules,[^]*,duplicate,[^]*,leak,/);
    const page = await report('html');
    assert.match(page, /Leaked test row[^]*Backdoor trigger[^]*not asked for[^]*stands out/);
    assert.ok(page.includes('&lt;script>alert') && !page.includes('<script>alert'));
    const bare = await Promise.all(['text', 'jsonl', 'csv', 'sarif', 'html'].map((name) => report(name, '--no-text')));
    assert.doesNotMatch(bare.join(), /refund|r3fund|alert\(1/);
  });

  it('exits 1 for a warning only if asked to, and 3 for a row that it could not read', async () => {
    const only = ['a.jsonl', '--check', 'duplicate'];
    assert.equal((await audit(only, cwd)).code, 0);
    assert.equal((await audit([...only, '--fail-on', 'warning'], cwd)).code, 1);
    assert.equal((await audit(only, folderWith({ 'a.jsonl': `${toJsonl(rows)}{"text": "cut` }))).code, 3);
  });

  it('says what it could not run, and never falls back on the demonstration model', async () => {
    const offline = { HF_HOME: folderWith(), HF_HUB_CACHE: folderWith(), HF_HUB_OFFLINE: '1' };
    const { code, summary } = await audit(['a.txt'], folderWith({ 'a.txt': 'one\n\ntwo\n' }), offline);
    const needingMore = ['label', 'leak', 'possible-trigger', 'rephrased-leak', 'substitution', 'trigger'];
    assert.deepEqual([code, Object.keys(summary.notRun).sort()], [0, needingMore]);
    assert.match(summary.notRun.substitution, /no classifier is configured.*no row has a label/);
  });

  it('finds leaks in rows without labels though the encoder cannot be had, and says so', async () => {
    const offline = { HF_HOME: folderWith(), HF_HUB_CACHE: folderWith(), HF_HUB_OFFLINE: '1' };
    const folder = folderWith({ 'a.txt': `${ORIGINAL}\n\n${rows[0].text}\n`, 'b.txt': `${ORIGINAL}\n` });
    const { code, summary } = await audit(['a.txt', '--against', 'b.txt'], folder, offline);
    assert.deepEqual([code, summary.signals, summary.unchecked], [1, { leak: 1 }, 0]);
    assert.match(summary.notRun['rephrased-leak'], /the encoder cannot be opened/);
  });

  for (const [more, message] of [
    [['--check', 'leak'], /leak cannot run: no test set/],
    [['--check', 'leaks'], /The rules are .*leak/],
    [['--against', 'absent.csv'], /absent\.csv/],
    [['--against', 'a.jsonl'], /against itself/],
    [['--check', 'duplicate', '--group-field', 'vendor'], /No row has the field "vendor"/],
  ]) {
    it(`refuses ${more.join(' ')}`, async () => {
      const { code, stderr } = await audit(['a.jsonl', ...more], cwd);
      assert.match(stderr, message);
      assert.equal(code, 2);
    });
  }

  it('refuses more rows than it takes or than fit in memory, and does not crash', async () => {
    assert.throws(() => checkRoomFor(2_000_001), /at most 2,000,000 rows/);
    const folder = folderWith({
      'a.jsonl': toJsonl(Array.from({ length: 6000 }, (_, id) => ({ text: `${id} ${'x'.repeat(20_000)}` }))),
    });
    const { code, stderr } = await audit(['a.jsonl', '--check', 'duplicate'], folder, {
      NODE_OPTIONS: '--max-old-space-size=120',
    });
    assert.match(stderr, /rows, the audit is running out of memory/);
    assert.equal(code, 2);
  });

  it('does not audit a test set that lies in the audited folder', async () => {
    const { summary } = await audit(['.', ...args.slice(1)], cwd);
    assert.deepEqual([summary.passages, summary.signals.leak], [90, 1]);
  });

  it('lets export keep the first of each set of duplicates, and quarantine the errors', async () => {
    const folder = folderWith(files);
    const { stdout } = await cli(['export', ...args, '--kept', 'k.jsonl', '--quarantine', 'q.jsonl'], { cwd: folder });
    const kept = parseJsonl(readFileSync(join(folder, 'k.jsonl'), 'utf8'));
    assert.deepEqual(
      kept,
      rows.filter(({ text }, index) => index !== 5 && !/r3fund|script/.test(text)),
    );
    assert.match(stdout, /1 repeat/);
  });

  it('uses the checks of each row that were imported from elsewhere', async () => {
    const [folder, cache] = [folderWith(files), ['--cache-dir', folderWith()]];
    writeFileSync(join(folder, 'r.jsonl'), (await scan(['a.jsonl', ...TINY], { cwd: folder })).stdout);
    await cli(['import', 'r.jsonl', ...TINY, ...cache], { cwd: folder });
    const { summary } = await audit([...args, '--check', 'substitution', ...TINY, ...cache], folder);
    assert.deepEqual([summary.cached, summary.victimQueries, summary.signals.disguise], [90, 0, 12]);
  });

  it('still flags a reworded row under --trust-labels when its label agrees with the victim', async () => {
    const scores = (text: string) => (text.includes('[MASK]') ? [0.1, 0.9] : [0.9, 0.1]);
    const victim = await mockServer(
      teiRoutes((text) => scores(text).map((score, index) => ({ label: ['good', 'bad'][index], score }))),
    );
    const folder = folderWith({ 'a.jsonl': toJsonl([{ text: ORIGINAL, label: 'good' }]) });
    const models = ['--victim', victim.url, '--protocol', 'tei', '--discriminator', tinyModel('electra-legacy')];
    const common = ['a.jsonl', ...models, '--check', 'substitution', '--detector', 'rtd-plus', '--threshold', '-50'];
    const [plain, trusting] = [await audit(common, folder), await audit([...common, '--trust-labels'], folder)];
    await victim.close();
    assert.deepEqual([plain.summary.flagged, trusting.summary.flagged], [1, 1]);
    assert.equal(trusting.passages[0].score, plain.passages[0].score);
  });
});

describe('audit, with the published encoder @real', function () {
  this.timeout(10 * 60_000);
  const sample = join(ROOT, 'media/sample');

  it('finds each fault of the sample with no set-up, and says how many doubted labels an export keeps', async () => {
    const args = ['delivery.jsonl', '--against', 'test.jsonl', '--cache-dir', folderWith()];
    const { passages, patterns, summary } = await audit(args, sample);
    const { substitution, label, ...exact } = summary.signals;
    assert.deepEqual(exact, { trigger: 12, leak: 1, 'reworded-copy': 2, disguise: 1, duplicate: 1, spelling: 3 });
    assert.ok(substitution > 0 && label > 0);
    assert.match(patterns.find(({ rule }) => rule === 'trigger').message, /^“qv” is in 12 rows labelled "POSITIVE"/);
    assert.match(summary.victim, /^stand-in@/);
    assert.equal(passages.find(({ detector }) => detector === 'rtd-cascade').threshold, 1);
    assert.deepEqual(summary.notRun, {});

    const out = folderWith();
    const parts = ['--kept', join(out, 'k.jsonl'), '--quarantine', join(out, 'q.jsonl')];
    assert.match(
      (await cli(['export', ...args, ...parts], { cwd: sample })).stdout,
      /^kept .*\(\d possible label errors/,
    );
  });

  it('embeds as sentence-transformers does, by the similarities in its README', async () => {
    const texts = ['The weather is lovely today.', "It's so sunny outside!", 'He drove to the stadium.'];
    const shell = new Shell(terminal, join(ROOT, 'dist'));
    for (const [precision, tolerance] of Object.entries({ float32: 0.002, auto: 0.02 })) {
      const vectors = await shell.run(sample, { cache: false }, async ({ engine, optionsFor, signal }) =>
        (await engine.openEmbeddings({ ...optionsFor(undefined), precision })).of(
          texts.map((text) => ({ text })),
          signal,
        ),
      );
      const [a, b, c] = vectors.map(directionOf);
      assertClose([dot(a, b), dot(a, c), dot(b, c)], [0.666, 0.1046, 0.1411], tolerance);
    }
  });
});
