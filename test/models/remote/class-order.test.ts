import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { classOf } from '../../../src/core/scoring/labels';
import { cli, scan, TINY } from '../../support/cli';
import { alteredModel, folderWith, ROOT, toJsonl, withKeys } from '../../support/files';
import { badness, connectTo, mlflowRoutes, mockServer, teiRoutes } from '../../support/mock-victim';
import { vllm } from './mock-servers';

/** The class number 0 comes last by name. Of the plain sentences, some are of each class. */
const guard = (text: string, risk = Math.min(0.95, badness(text) ** 2)) => [
  { label: 'SAFE', score: 1 - risk },
  { label: 'INJECTION', score: risk },
];
const ranked = (row) => row.toSorted((a, b) => b.score - a.score);
const renamed = (row) => row.map((entry, index) => ({ ...entry, label: `LABEL_${index}` }));
const keyed = (row) => Object.fromEntries(row.map(({ label, score }) => [label, score]));

describe('the label 0', () => {
  const JSON_OPTIONS = { protocol: 'json', requestTemplate: '{"texts": "{{texts}}"}' };
  const replying = (rowOf, options = {}) => [
    { 'POST /': ({ texts }) => texts.map((text) => rowOf(text)) },
    { ...JSON_OPTIONS, ...options },
  ];
  const cases = {
    "TEI's id2label": [[teiRoutes(guard), { protocol: 'tei' }], 'SAFE'],
    'scores by index': [[vllm, { protocol: 'vllm' }], 'LABEL_0'],
    'a list that keeps its order, whichever class wins': [replying(guard), 'SAFE'],
    'keys that keep an order that is not that of their names': [replying((text) => keyed(guard(text))), 'SAFE'],
    'names that are given once for a batch': [
      [
        { 'POST /': ({ texts }) => ({ names: ['SAFE', 'INJECTION'], rows: texts.map(() => [0.9, 0.1]) }) },
        { ...JSON_OPTIONS, scoresPath: 'rows', labelsPath: 'names' },
      ],
      'SAFE',
    ],
    'names such as LABEL_0, by score': [replying((text) => ranked(renamed(guard(text, 0.9)))), 'LABEL_0'],
    'the "labels" option': [[mlflowRoutes(guard), { protocol: 'mlflow', labels: ['SAFE', 'INJECTION'] }], 'SAFE'],
    'an order by score': [[mlflowRoutes(guard), { protocol: 'mlflow' }], undefined],
    'an order by score in which one class always wins': [replying((text) => ranked(guard(text, 0.9))), undefined],
    'keys that may have been sorted': [replying((text) => keyed(guard(text).toReversed())), undefined],
  };
  for (const [title, [[routes, options], expected]] of Object.entries(cases)) {
    it(`is ${expected ?? 'no class'} by ${title}`, async () => {
      const victim = await connectTo((await mockServer(routes)).url, options);
      assert.equal(classOf('0', (await victim.predict(['a text']))[0], victim.classOrder), expected);
    });
  }

  it("follows a checkpoint's id2label, also where JavaScript sorts the names, or one is the other's denial", async () => {
    for (const id2label of [
      { 0: '7', 1: '5', 2: '3' },
      { 0: 'spam', 1: 'not spam', 2: 'other' },
    ]) {
      const victim = alteredModel('bert-classifier', { 'config.json': withKeys({ id2label }) });
      const { stdout } = await cli(['check', ...TINY, '--victim', victim]);
      assert.match(stdout, new RegExp(`classes +${Object.values(id2label).join(', ')}\n`));
    }
  });
});

describe('a server that gives no order of its classes', () => {
  const ASKS = /does not say how its classes \(INJECTION, SAFE\) are numbered.*"labels".*"labelMap"/;
  const LABELS = ['--labels', 'SAFE,INJECTION'];
  const STORED = join(ROOT, 'test/fixtures/stored/server-1');
  /** "joy" makes a text safe, so a synonym for it is an attack. */
  const model = (text: string) => guard(text, /\bjoy\b/.test(text) ? 0.1 : 0.6 + text.length / 1000);
  let server, against;
  before(async () => {
    server = await mockServer(mlflowRoutes(model));
    against = ['--detector', 'confidence', '--victim', server.url, '--protocol', 'mlflow'];
  });
  after(() => server.close());
  const numbered = () => folderWith({ 'rows.jsonl': toJsonl([{ text: 'the film was a joy', label: 0 }]) });
  const foolingIn = async (cwd: string, ...flags: string[]) => {
    const args = ['eval', 'log.csv', '--clean', 'rows.jsonl', '--format', 'json', '--no-cache', ...against, ...flags];
    const { stdout, stderr } = await cli(args, { cwd });
    return stdout ? JSON.parse(stdout).results[0].fooling : stderr;
  };
  const attack = (cwd: string, ...flags: string[]) =>
    cli(['attack', 'rows.jsonl', '--recipe', 'pwws', '--output', 'log.csv', '--no-cache', ...against, ...flags], {
      cwd,
    });

  /** What the first release wrote for this model, at another port. */
  function stored(): string {
    const cwd = folderWith();
    cpSync(STORED, cwd, { recursive: true });
    for (const file of ['rtd-guard.json', 'log.csv.json', 'fgws/detector.json', 'report.jsonl']) {
      writeFileSync(join(cwd, file), readFileSync(join(cwd, file), 'utf8').replace(/http:\/\/[\d.:]+/g, server.url));
    }
    return cwd;
  }

  it('has a scan ask for one, and use either answer', async () => {
    const scanned = (...flags) => scan(['rows.jsonl', ...against, '--trust-labels', ...flags], { cwd: numbered() });
    const unknown = await scanned();
    assert.match(unknown.stderr, ASKS);
    assert.equal(unknown.passages[0].signals.length, 0);
    for (const flags of [LABELS, ['--label-map', '0=SAFE']]) {
      const { stderr, passages } = await scanned(...flags);
      assert.deepEqual([ASKS.test(stderr), passages[0].signals], [false, []]);
    }
    assert.equal((await scanned('--labels', 'INJECTION,SAFE')).passages[0].signals[0].rule, 'label');
  });

  it("has an attack, and the evaluation of someone else's log, ask for one", async () => {
    const cwd = numbered();
    assert.match((await attack(cwd)).stderr, ASKS);
    const log = 'original_text,perturbed_text,ground_truth_output,result_type\na joy,a [[treat]],0,Successful\n';
    writeFileSync(join(cwd, 'log.csv'), log);
    assert.match(await foolingIn(cwd, '--fooling-only'), ASKS);
    assert.deepEqual([await foolingIn(cwd), await foolingIn(cwd, ...LABELS)], [null, 1]);
  });

  it('gets an attack log that stays right when the order is given later', async () => {
    const cwd = numbered();
    assert.match((await attack(cwd, '--label-map', '0=SAFE')).stdout, /1 successful/);
    assert.deepEqual([await foolingIn(cwd), await foolingIn(cwd, ...LABELS)], [1, 1]);
  });

  for (const flags of [[], LABELS]) {
    describe(`keeps, ${flags.length > 0 ? 'with' : 'without'} "labels", the first release's`, () => {
      it('calibration', async () => {
        const cwd = stored();
        const { threshold } = JSON.parse(readFileSync(join(cwd, 'rtd-guard.json'), 'utf8')).calibration;
        const { passages, stderr } = await scan(['rows.jsonl', ...against, ...flags], { cwd });
        assert.deepEqual([passages[0].threshold, /stale/.test(stderr)], [threshold, false]);
      });

      it('attack log, whose numbers went by name, and goes on with it in those numbers', async () => {
        const cwd = stored();
        assert.match((await attack(cwd, '--sample', '6', ...flags)).stderr, /Resuming after 3 rows/);
        assert.equal(readFileSync(join(cwd, 'log.csv'), 'utf8').match(/,1,0,1,\d+,Successful/g).length, 6);
        assert.equal(await foolingIn(cwd, ...flags), 1);
      });

      it('fitted detector', async () => {
        const args = ['rows.jsonl', ...against, '--detector', 'fgws', '--fitted', 'fgws', ...flags];
        const { summary, stderr } = await scan(args, { cwd: stored() });
        assert.equal(summary?.unchecked, 0, stderr);
      });

      it('report', async () => {
        const { stdout, stderr } = await cli(['import', 'report.jsonl', ...against, ...flags, '--cache-dir', 'cache'], {
          cwd: stored(),
        });
        assert.match(stdout, /imported +\d+ results/, stderr);
      });
    });
  }
});
