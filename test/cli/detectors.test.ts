import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'd3-array';
import { Random } from '../../src/core/statistics/random';
import { lineOf, LOG_HEADER } from '../../src/eval/attack-log';
import { assertClose } from '../support/assertions';
import { cli, scan } from '../support/cli';
import { folderWith, ROOT, tinyModel, toJsonl } from '../support/files';
import { mockServer, teiRoutes } from '../support/mock-victim';

const random = new Random(0);
const sentences = (count: number, words: string) =>
  Array.from({ length: count }, () => ({
    text: Array.from({ length: 3 + random.below(6) }, () => random.pick(words.split(' '))).join(' '),
  }));
const VICTIM = ['--victim', tinyModel('bert-classifier'), '--languages', 'any'];

describe("the papers' other detectors", () => {
  let cwd: string;
  const run = (...args: string[]) => cli([...args, ...VICTIM, '--no-cache'], { cwd });
  const scoresOf = async (file: string, ...args: string[]) => {
    const { passages, stderr } = await scan([file, ...VICTIM, ...args], { cwd });
    assert.ok(passages.length > 0, stderr);
    return passages.map(({ score }) => score);
  };

  /** The rows have no labels. An "attack" is any text whose class is not that of the row before it. */
  before(async () => {
    cwd = folderWith({
      'all.jsonl': toJsonl(sentences(400, 'the film was a joy dull tired plot that cast good bad no')),
    });
    const { passages } = await scan(['all.jsonl', ...VICTIM, '--detector', 'confidence'], { cwd });
    const isCommon = ({ before }) => passages.filter((other) => other.before.label === before.label).length > 40;
    const rows = passages.filter(isCommon);
    const lines = rows.slice(1, 200).map((row, index) => {
      const { text, before } = rows[index];
      const truth = Object.keys(before.probabilities).indexOf(before.label);
      return lineOf({
        original: { text, changed: [] },
        perturbed: { text: row.text, changed: [] },
        outputs: [truth, 0, truth],
        queries: 0,
        result: 'Successful',
      });
    });
    writeFileSync(join(cwd, 'clean.jsonl'), toJsonl(rows.map(({ text }) => ({ text }))));
    writeFileSync(join(cwd, 'odd.jsonl'), toJsonl(sentences(30, 'Zq 77 ?! xw @@ Kk')));
    writeFileSync(join(cwd, 'log.csv'), LOG_HEADER + lines.join(''));
  });

  for (const [detector, ...variant] of [
    ['mle'],
    ['rde', '--components', '12'],
    ['rde', '--components', '12', '--no-mcd', '--kernel', 'linear'],
  ]) {
    it(`fit ${[detector, ...variant].join(' ')} finds odd text farther from its class, and flags 1% of its own rows`, async () => {
      const { stdout, stderr } = await run('fit', detector, 'clean.jsonl', '--output', detector, ...variant);
      assert.match(stdout, /use it with/, stderr);
      const flags = ['--detector', detector, '--fitted', detector];
      const { passages, summary } = await scan(['clean.jsonl', ...VICTIM, ...flags], { cwd });
      assert.ok(summary.flagged > 0 && summary.flagged < 0.02 * summary.passages, `${summary.flagged}`);
      const ratio = median(await scoresOf('odd.jsonl', ...flags))! / median(passages, ({ score }) => score)!;
      assert.ok(ratio > 1.1, `${ratio}`);
    });
  }

  it("RDE+ changes the features, but never the victim's answers, and leaves one tuned layer", async () => {
    const fit = (...args: string[]) => run('fit', 'rde', 'clean.jsonl', '--components', '12', '--no-mcd', ...args);
    await Promise.all([fit('--output', 'plus', '--attacks', 'log.csv'), fit('--output', 'plain')]);
    const [plus, plain] = await Promise.all(
      ['plus', 'plain'].map(
        async (folder) =>
          (await scan(['clean.jsonl', ...VICTIM, '--detector', 'rde', '--fitted', folder], { cwd })).passages,
      ),
    );
    assert.deepEqual(
      plus.map(({ before }) => before),
      plain.map(({ before }) => before),
    );
    assert.notEqual(plus[0].score.toFixed(4), plain[0].score.toFixed(4));
    assert.equal(readdirSync(join(cwd, 'plus')).filter((name) => name.startsWith('tunedLayer')).length, 1);
  });

  it('all run in one eval, each with the folder that is its own', async () => {
    await Promise.all(
      ['fgws', 'wdr'].map((name) => run('fit', name, 'clean.jsonl', '--attacks', 'log.csv', '--output', name)),
    );
    const detectors = ['rde', 'mle', 'fgws', 'wdr', 'ppl', 'votetrans', 'gradmask'];
    const flags = [
      ...detectors.flatMap((name) => ['--detector', name]),
      ...detectors.slice(0, 4).flatMap((name) => ['--fitted', name]),
    ];
    const { stdout, stderr } = await run(
      'eval',
      'log.csv',
      ...flags,
      '--language-model',
      tinyModel('gpt2'),
      '--format',
      'json',
      '--seed',
      '0',
    );
    assert.ok(stdout, stderr);
    const { results } = JSON.parse(stdout);
    assert.deepEqual(
      results.map(({ detector, unchecked }) => [detector, unchecked]),
      detectors.map((name) => [name, 0]),
    );
    const queriesOf = (name: string) => results[detectors.indexOf(name)].queriesPerText;
    assert.deepEqual(
      [queriesOf('rde'), queriesOf('ppl'), queriesOf('gradmask'), queriesOf('wdr') > 4],
      [1, 0, 2, true],
    );
  });

  it('say before any work what they lack', async () => {
    const server = await mockServer(teiRoutes());
    const errorOf = async (...args: string[]) =>
      (await cli(['scan', 'odd.jsonl', '--no-cache', ...args], { cwd })).stderr;
    assert.match(
      await errorOf('--detector', 'gradmask', '--victim', server.url),
      /needs the classifier's gradients, which a server or a Python function does not give/,
    );
    assert.deepEqual(server.requests, []);
    await server.close();
    assert.match(
      await errorOf('--detector', 'rde', '--fitted', 'rde', '--victim', tinyModel('albert-onnx')),
      /features, which an ONNX export/,
    );
    assert.match(
      await errorOf('--detector', 'rde', '--fitted', 'mle', ...VICTIM),
      /has to be fitted\. mle is for mle\. Fit it with "rtd-guard fit rde/,
    );
    assert.match((await run('fit', 'rde', 'odd.jsonl', '--output', 'few')).stderr, /100 components need 200/);
    const { stderr } = await run('eval', 'log.csv', '--detector', 'confidence', '--detector', 'wdr');
    assert.match(stderr, /wdr has to be fitted/);
    assert.doesNotMatch(stderr, /confidence: \d/);
  });

  it('know their victim in a copy, refuse another, and notice damage', async () => {
    cpSync(tinyModel('bert-classifier'), join(cwd, 'copy'), { recursive: true });
    const scanBy = (victim: string) =>
      scan(['clean.jsonl', '--detector', 'mle', '--fitted', 'mle', '--victim', victim], { cwd });
    assert.equal((await scanBy('copy')).summary.unchecked, 0);
    assert.match(
      (await scanBy(tinyModel('roberta-classifier'))).stderr,
      /mle was fitted on the classifier .*bert-classifier/,
    );
    const tables = join(
      cwd,
      'mle',
      readdirSync(join(cwd, 'mle')).find((name) => name.startsWith('tables'))!,
    );
    writeFileSync(tables, readFileSync(tables).subarray(0, -4));
    assert.match((await scanBy('copy')).stderr, /missing or damaged\. Fit it again/);
  });

  it('open folders of version 1 with the scores that they had', async () => {
    const stored = join(ROOT, 'test/fixtures/stored/detectors-1');
    for (const [detector, scores] of Object.entries(JSON.parse(readFileSync(join(stored, 'scores.json'), 'utf8')))) {
      const actual = await scoresOf(
        join(stored, 'rows.jsonl'),
        '--detector',
        detector,
        '--fitted',
        join(stored, detector),
      );
      assertClose(actual.map(Math.log1p), scores.map(Math.log1p), 0.01);
    }
  });
});
