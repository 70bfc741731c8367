import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { assertClose, assertMatchesReference } from './support/assertions';
import { cli, scan } from './support/cli';
import { folderWith, parseJsonl, reference, ROOT, SAMPLE, toJsonl } from './support/files';
import { hubWithDefaultModels } from './support/published-hub';

/** By name, because `auto` is ELECTRA wherever the hub serves it. */
const DISTILBERT = ['--detector', 'rtd-guard', '--discriminator', 'distilbert/distilbert-base-uncased'];

describe('published models @real', function () {
  this.timeout(30 * 60_000); // The first run downloads them.
  const expected = reference('distilbert');

  it('are downloaded and used by "npm start", from an empty cache and a hub that answers as the public one', async () => {
    const hub = await hubWithDefaultModels();
    const surroundings = { cwd: ROOT, env: { ...process.env, ...hub.env } };
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ['.ci/start.js', '--no-cache'],
      surroundings,
    );
    hub.close();
    assert.equal(stderr.match(/^Downloaded model\.safetensors/gm)?.length, 2);
    assert.match(stdout, /24 rows: [1-9] flagged, \d+ clear, 0 unchecked/);
  });

  it("give PyTorch's masked texts, and its probabilities within 1e-4, whatever else is in the batch", async () => {
    for (const rows of [expected, expected.filter((_, index) => index % 3 === 2).reverse()]) {
      assertMatchesReference((await scan(['-', ...DISTILBERT], { input: toJsonl(rows) })).passages, rows);
    }
  });

  it('are fooled by each reworded row of the sample, and not by its original', async () => {
    const { passages } = await scan([SAMPLE, ...DISTILBERT, '--field', 'text', '--field', 'rewordedFrom']);
    const originals = passages.filter(({ field, status }) => field === 'rewordedFrom' && status !== 'unchecked');
    assert.equal(originals.length, 8);
    for (const { row, before, label } of originals) {
      assert.equal(before.label, label);
      assert.notEqual(passages.find((passage) => passage.row === row).before.label, label);
    }
  });

  it('by default flag some reworded rows of the sample for their swapped words, and no other row', async () => {
    const rows = parseJsonl(readFileSync(SAMPLE, 'utf8'));
    const { passages, summary } = await scan([SAMPLE]);
    assert.match(
      `${summary.detector} ${summary.calibration} ${summary.discriminator}`,
      /^rtd-cascade uncalibrated builtin-2@/,
    );
    const flagged = passages.filter(({ status }) => status === 'flagged');
    assert.ok(flagged.length >= 2);
    for (const { row, maskedText } of flagged) {
      const { text, rewordedFrom } = rows[row - 1];
      assert.ok(
        text.match(/\w+/g).some((word) => !rewordedFrom.includes(word) && !maskedText.includes(word)),
        text,
      );
    }
  });

  it("compute ours in int8, leave the classifier's answers as they are, and take in a report of either", async () => {
    const cwd = folderWith({ 'a.jsonl': readFileSync(SAMPLE) });
    const onCpu = ['a.jsonl', '--device', 'cpu'];
    const [auto, exact] = [await scan(onCpu, { cwd }), await scan([...onCpu, '--precision', 'float32'], { cwd })];
    assert.deepEqual(
      [auto, exact].map(({ summary }) => [summary.precision, summary.victimPrecision]),
      [
        ['int8', 'float32'],
        ['float32', undefined],
      ],
    );
    const answersIn = ({ passages }) => passages.map(({ before }) => before.probabilities.POSITIVE);
    assertClose(answersIn(auto), answersIn(exact), 1e-5);
    writeFileSync(join(cwd, 'report.jsonl'), exact.stdout);
    const imported = await cli(['import', 'report.jsonl', '--device', 'cpu', '--cache-dir', 'cache'], { cwd });
    assert.match(imported.stdout, /24 results/);
  });

  it('find the same rows fast, with scores that do not depend on the other rows', async () => {
    const [full, fast] = [await scan([SAMPLE]), await scan([SAMPLE, '--fast', '--device', 'cpu'])];
    const fastWhere = (holds: (fullScore: number) => boolean) =>
      fast.passages.filter((_, index) => holds(full.passages[index].score));
    const statusesOf = (rows) => [...new Set(rows.map(({ status }) => status))];
    // Near the threshold, int8 may tip a row either way, but the screen must still hand it on.
    assert.deepEqual(statusesOf(fastWhere((score) => score > 1)), ['flagged']);
    assert.deepEqual(statusesOf(fastWhere((score) => score < -1)), ['clear']);
    assert.deepEqual(
      fastWhere((score) => score >= -1).filter(({ shortcut }) => shortcut),
      [],
    );
    const { precision, clearedEarly } = fast.summary;
    assert.deepEqual([precision, clearedEarly > 5, fast.passages.every(({ before }) => before)], ['int8', true, true]);
    assert.equal(fast.passages.filter(({ shortcut }) => shortcut).length, clearedEarly);

    const some = fast.passages.filter((_, index) => index % 3 === 1).reverse();
    const input = toJsonl(some.map(({ text }) => ({ text })));
    const { passages } = await scan(['-', '--fast', '--device', 'cpu', '--threads', '1'], { input });
    assertClose(
      passages.map(({ score }) => score),
      some.map(({ score }) => score),
      1e-5,
    );
  });

  it('flip the victim by BAE with real words', async () => {
    const cwd = folderWith({ 'rows.txt': 'The plot is thin and the ending arrives long after you have guessed it.' });
    await cli(['attack', 'rows.txt', '--recipe', 'bae', '--output', 'log.csv', '--no-cache'], { cwd });
    assert.match(readFileSync(join(cwd, 'log.csv'), 'utf8'), /,"The [^"]*\[\[[a-z]+\]\][^"]*",.*,Successful\n$/);
  });

  it('fill a swapped word with one that fits', async () => {
    const input = 'He was born in Paris, the banana of France.';
    const { passages } = await scan(
      ['-', '--input-format', 'text', ...DISTILBERT, '--intervention', 'fill', '--top-k', '1'],
      { input },
    );
    assert.equal(passages[0].maskedText, 'He was born in Paris, the capital of France.');
  });

  it('pass "check" with the automatic discriminator', async () => {
    const { code, stdout } = await cli(['check']);
    assert.match(stdout, /classes +NEGATIVE, POSITIVE[^]*known swap +works, and points at "cheese"/);
    assert.equal(code, 0);
  });
});
