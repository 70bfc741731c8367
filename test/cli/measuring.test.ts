import assert from 'node:assert/strict';
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/core/statistics/random';
import { readAttackLog } from '../../src/eval/attack-log';
import { aucOf, rocOf } from '../../src/eval/roc';
import { cli, scan } from '../support/cli';
import { alteredModel, folderWith, ROOT, tinyModel, toJsonl, withKeys } from '../support/files';
import { labelled, mockServer, teiRoutes } from '../support/mock-victim';

const random = new Random(0);
const WORDS = 'the film was a joy and cast good bad not it story'.split(' ');
const sentences = (count: number) =>
  Array.from({ length: count }, () => Array.from({ length: 7 }, () => random.pick(WORDS)).join(' '));
const MODELS = ['--discriminator', tinyModel('electra-zip'), '--victim', tinyModel('bert-classifier'), '--no-cache'];

describe('rtd-guard eval', () => {
  const [attacks, clean] = [sentences(30), sentences(60)];
  const logOf = (texts: string[]) =>
    `original_text,perturbed_text,ground_truth_output,result_type\n${texts.map((text, index) => `[[a]] ${text},[[joy]] ${text},0,${index % 5 ? 'Successful' : 'Failed'}\n`).join('')}`;
  const cwd = folderWith({
    'a.csv': logOf(attacks),
    '<b>.csv': logOf(attacks.slice(0, 10)),
    'clean.tsv': `sentence\n${clean.join('\n')}`,
  });
  const results = async (...args: string[]) =>
    JSON.parse((await cli(['eval', ...args, ...MODELS, '--format', 'json'], { cwd })).stdout).results;

  it('measures each detector on each log and on all, from the scores that a scan gives', async () => {
    const all = await results(
      'a.csv',
      '<b>.csv',
      '--clean',
      'clean.tsv',
      '--detector',
      'rtd-plus',
      '--detector',
      'confidence',
    );
    assert.deepEqual(
      all.map(({ log, detector, attacks, clean, queriesPerText, tpr1, wordAuc }) =>
        [log, detector, attacks, clean, queriesPerText, tpr1, wordAuc !== null].join(),
      ),
      [
        ['a.csv', 24],
        ['<b>.csv', 8],
        ['all', 32],
      ].flatMap(([log, count]) => [`${log},rtd-plus,${count},60,2,,true`, `${log},confidence,${count},60,1,,false`]),
    );
    const rows = [...attacks.filter((_, index) => index % 5).map((text) => `joy ${text}`), ...clean].map((text) => ({
      text,
    }));
    const scores = (await scan(['-', ...MODELS, '--detector', 'rtd-plus'], { input: toJsonl(rows) })).passages.map(
      ({ score }) => score,
    );
    assert.equal(all[0].auc, aucOf(rocOf({ attacks: scores.slice(0, 24), clean: scores.slice(24) })));
  });

  it("follows the papers' protocol over three seeds, with the failed attacks if asked", async () => {
    const [{ attacks: count, clean: others, standardErrors }] = await results(
      'a.csv',
      '--scenario',
      '2',
      '--include-failed',
    );
    assert.deepEqual([count, others, standardErrors.auc > 0], [8, 8, true]);
  });

  it('writes a page with charts, in which names stay text', async () => {
    await cli(['eval', '<b>.csv', '--clean', 'clean.tsv', ...MODELS, '--format', 'html', '--output', 'report.html'], {
      cwd,
    });
    const page = readFileSync(join(cwd, 'report.html'), 'utf8');
    assert.match(page, /&lt;b>\.csv[^]*ROC curve[^]*<svg[^]*Histogram of scores: rtd-cascade/);
    assert.doesNotMatch(page, /<b>|<script|NaN|https?:/);
  });

  it('refuses what would give a wrong figure', async () => {
    for (const [args, message] of [
      [['clean.tsv'], /not TextAttack's CSV/],
      [['a.csv', '--clean', 'clean.tsv', '--trust-labels'], /No row of clean.tsv has a label/],
      [['a.csv', '--output', 'a.csv'], /one of the files to read/],
      [['a.csv', '--detector', 'magic'], /--detector: .*rtd-plus/],
    ] as const) {
      const { code, stderr } = await cli(['eval', ...args, ...MODELS], { cwd });
      assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
    }
  });
});

describe('rtd-guard attack', () => {
  let server;
  before(async () => {
    server = await mockServer({
      'POST /predict': ({ inputs }) =>
        inputs.map(([text]) => labelled(text, /\bjoy\b/.test(text) ? 0.1 : 0.6 + text.length / 1000)),
    });
  });
  after(() => server.close());
  const rows = ['a "joy",\nto see', 'dull film', 'pure joy', 'the joy of it', 'joy again'].map((text) => ({
    text,
    label: 'good',
  }));
  const victim = () => ['--victim', server.url, '--protocol', 'tei', '--no-cache'];
  const attack = (cwd: string, output: string, ...more: string[]) =>
    cli(['attack', 'rows.jsonl', '--recipe', 'pwws', '--output', output, ...victim(), ...more], { cwd });

  it('writes a log that eval reads, and says where the recipe departs', async () => {
    const cwd = folderWith({ 'rows.jsonl': toJsonl(rows) });
    const { code, stdout, stderr } = await attack(cwd, 'log.csv');
    assert.deepEqual(
      [code, /4 successful.*1 skipped/.test(stdout), /pwws departs from the original/.test(stderr)],
      [0, true, true],
    );
    assert.deepEqual(
      (await readAttackLog(join(cwd, 'log.csv'))).map(({ original }) => original.text),
      rows.map(({ text }) => text),
    );
    const measured = await cli(
      [
        'eval',
        'log.csv',
        '--clean',
        'rows.jsonl',
        '--fooling-only',
        '--detector',
        'confidence',
        '--format',
        'json',
        ...victim(),
      ],
      { cwd },
    );
    assert.equal(measured.code, 0, measured.stderr);
    assert.equal(JSON.parse(measured.stdout).results[0].attacks, 4);
  });

  it('skips a row with an odd label, and refuses a file that has no other', async () => {
    const odd = { text: 'pure joy', label: -1 };
    const { stdout, stderr } = await attack(folderWith({ 'rows.jsonl': toJsonl([odd, rows[0]]) }), 'log.csv');
    assert.match(stdout + stderr, /1 successful.*1 skipped[^]*because the label "-1" is neither/);
    assert.match(
      (await attack(folderWith({ 'rows.jsonl': toJsonl([odd]) }), 'log.csv')).stderr,
      /No row can be attacked.*--ignore-labels/,
    );
  });

  it('stops at its budget, and resumes to the same log, even from a torn row', async () => {
    const cwd = folderWith({ 'rows.jsonl': toJsonl(rows) });
    await attack(cwd, 'whole.csv');
    const { stdout, stderr } = await attack(cwd, 'parts.csv', '--query-budget', '75');
    assert.match(stderr, /budget is spent after [1-4] of 5 rows/);
    assert.ok(Number(/queries +(\d+)/.exec(stdout)![1]) <= 75);
    appendFileSync(join(cwd, 'parts.csv'), '"half a\nrow');
    assert.match((await attack(cwd, 'parts.csv')).stderr, /Resuming after [1-4] row/);
    assert.equal(readFileSync(join(cwd, 'parts.csv'), 'utf8'), readFileSync(join(cwd, 'whole.csv'), 'utf8'));
    assert.match((await attack(cwd, 'parts.csv', '--seed', '1')).stderr, /begun with other settings \(seed\)/);
    assert.match((await attack(cwd, 'rows.jsonl')).stderr, /rows.jsonl: it is one of the files to read/);
    assert.equal(readFileSync(join(cwd, 'rows.jsonl'), 'utf8'), toJsonl(rows));
  });
});

describe('rtd-guard calibrate', () => {
  const trusted = toJsonl(sentences(200).map((text) => ({ text })));

  it('stores a threshold where the dataset sees it, which scans use until a model changes', async () => {
    const cwd = folderWith({ 'data/rows.jsonl': trusted, 'trusted/rows.jsonl': trusted });
    const { stdout } = await cli(['calibrate', 'trusted/rows.jsonl', '--false-alarms', '5%', ...MODELS], { cwd });
    assert.match(stdout, /5\.0% asked for; [\d.]+% to [\d.]+% on other rows/);
    const { calibration } = JSON.parse(readFileSync(join(cwd, 'rtd-guard.json'), 'utf8'));
    const { summary, passages } = await scan(['data', ...MODELS], { cwd });
    assert.deepEqual(
      [summary.calibration, summary.flagged, passages[0].threshold],
      ['calibrated', 9, calibration.threshold],
    );
    const changed = await scan(['data', ...MODELS, '--victim', tinyModel('roberta-classifier')], { cwd });
    assert.deepEqual(
      [changed.summary.calibration, /stale, because the classifier/.test(changed.stderr)],
      ['stale', true],
    );
  });

  it('fits a review budget, and leaves the rest of the configuration as it was', async () => {
    const cwd = folderWith({ 'data/rows.jsonl': trusted, 'rtd-guard.json': '{\n  // Ours\n  "topK": 2\n}\n' });
    await cli(['calibrate', 'data/rows.jsonl', '--review-budget', '30', ...MODELS], { cwd });
    assert.match(
      readFileSync(join(cwd, 'rtd-guard.json'), 'utf8'),
      /^\{\n {2}\/\/ Ours\n {2}"topK": 2,[^]*"data\/\*\*": \{\s+"calibration"/,
    );
    const { summary, stderr } = await scan(['data', ...MODELS], { cwd });
    assert.deepEqual([summary.flagged, /15\.0% of the checked rows are flagged/.test(stderr)], [30, true]);
  });

  it('knows a server again by its answers, without the cache', async () => {
    const server = await mockServer(teiRoutes());
    const cwd = folderWith({ 'rows.jsonl': trusted });
    const flags = ['rows.jsonl', '--victim', server.url, '--protocol', 'tei', '--detector', 'confidence', '--no-cache'];
    await cli(['calibrate', ...flags], { cwd });
    assert.equal((await scan(flags, { cwd })).summary.calibration, 'calibrated');
    server.routes['POST /predict'] = ({ inputs }) => inputs.map(([text]) => labelled(text + text));
    assert.equal((await scan(flags, { cwd })).summary.calibration, 'stale');
    server.close();
  });

  it('writes nothing when the rows are too few', async () => {
    const cwd = folderWith({ 'rows.jsonl': trusted });
    const { code, stderr } = await cli(['calibrate', 'rows.jsonl', '--false-alarms', '0.001', ...MODELS], { cwd });
    assert.deepEqual([code, /Too few rows/.test(stderr), existsSync(join(cwd, 'rtd-guard.json'))], [2, true, false]);
  });
});

describe('rtd-guard fit discriminator', () => {
  const corpus = toJsonl(
    Array.from({ length: 600 }, (_, index) => ({ text: `The film was a joy, and the cast was good, ${index}.` })),
  );
  const fit = (cwd: string, encoder: string, ...more: string[]) =>
    cli(
      ['fit', 'discriminator', 'clean.jsonl', '--encoder', encoder, '--output', 'head', '--words', '20000', ...more],
      { cwd },
    );
  const tryHead = (head: string, text = 'The film was a joy, and the cast was purple, 7.') =>
    scan(['-', ...MODELS, '--discriminator', head, '--top-k', '1'], { input: toJsonl([{ text }]) });

  for (const encoder of ['bert-masked', 'roberta-masked', 'xlm-roberta-masked', 'distilbert-masked', 'electra-wide']) {
    it(`learns to point at a swapped word on ${encoder}`, async () => {
      const cwd = folderWith({ 'clean.jsonl': corpus });
      const { stdout, stderr } = await fit(cwd, tinyModel(encoder));
      assert.ok(Number(/word AUC, all +([\d.]+)/.exec(stdout)?.[1]) > 0.75, stdout + stderr);
      assert.equal(/masked LM/.test(stdout), encoder.endsWith('masked'));
      assert.match((await tryHead(join(cwd, 'head'))).passages[0].maskedText, /cast was \[MASK\], 7/);
    });
  }

  it('gives the same head for the same seed, which knows its language and its encoder', async () => {
    const encoder = alteredModel('bert-masked', {});
    const [cwd, again] = [folderWith({ 'clean.jsonl': corpus }), folderWith({ 'clean.jsonl': corpus })];
    for (const folder of [cwd, again]) await fit(folder, encoder, '--words', '2000', '--depth', '1');
    assert.deepEqual(...[cwd, again].map((folder) => readFileSync(join(folder, 'head/head.safetensors'))));
    const head = join(cwd, 'head');
    assert.match(
      (await tryHead(head, 'Der Film war viel zu lang und ergab keinen Sinn.')).passages[0].reason,
      /German.*only English/,
    );
    cpSync(tinyModel('bert-classifier'), encoder, { recursive: true });
    assert.match((await tryHead(head)).stderr, /other weights than it was fitted on/);
    writeFileSync(join(head, 'head.json'), withKeys({ version: 3 })(readFileSync(join(head, 'head.json'))));
    assert.match((await tryHead(head)).stderr, /reads version 1 or 2, so update/);
  });

  it('opens a head of format 1 with the scores that it had', async () => {
    const { passages } = await tryHead(join(ROOT, 'test/fixtures/stored/head-1'));
    assert.deepEqual([...new Set(passages[0].tokens.map(({ replaced }) => replaced.toFixed(3)))], ['0.834']);
  });

  it('says when there is too little text', async () => {
    const { code, stderr } = await fit(folderWith({ 'clean.jsonl': '{"text": "A joy."}' }), tinyModel('bert-masked'));
    assert.deepEqual([code, /too little text/.test(stderr)], [2, true], stderr);
  });
});
