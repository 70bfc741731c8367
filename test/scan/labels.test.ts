import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkNumbering, classOfRow } from '../../src/core/scoring/labels';
import { anchorOf } from '../../src/store/reviews';
import { Verdicts } from '../../src/store/verdicts';
import { scan, TINY } from '../support/cli';
import { recorder } from '../support/fakes';
import { folderWith, parseJsonl, ROOT, toJsonl } from '../support/files';
import { readPath } from '../support/reading';
import { fileWith, reportOn } from '../support/scans';

const answerOf = (...classes: string[]) => ({
  label: classes[0],
  probabilities: Object.fromEntries(classes.map((name) => [name, 1 / classes.length])),
});
const PARQUET = join(ROOT, 'test/fixtures/shapes/train-00000-of-00001.parquet');

describe('a label that its file names', () => {
  it('is the class of that name, or of a name that starts alike, and otherwise of its number', () => {
    const classFor = (label: string, ...classes: string[]) =>
      classOfRow({ label, labelNumber: '0' }, answerOf(...classes), classes);
    assert.equal(classFor('positive', 'NEGATIVE', 'POSITIVE'), 'POSITIVE');
    assert.equal(classFor('pos', 'NEGATIVE', 'POSITIVE'), 'POSITIVE');
    assert.equal(classFor('positive', 'LABEL_0', 'LABEL_1'), 'LABEL_0');
  });

  it('can be mapped by its name or its number', async () => {
    const passages = await readPath(PARQUET, { labelMap: { 0: 'good', Negative: 'bad' } });
    assert.deepEqual(
      passages.slice(0, 2).map(({ label, labelNumber, origin }) => [origin.label, label, labelNumber]),
      [
        ['positive', 'good', undefined],
        ['negative', 'bad', undefined],
      ],
    );
  });

  it('keeps a verdict that was stored with its number or with no label, but not with another number', async () => {
    const file = fileWith('a.parquet', readFileSync(PARQUET));
    const passages = await readPath(file);
    const stored = ['0', undefined, '1'].map((label, row) => ({ key: anchorOf(passages[row]).key, label, file }));
    await new Verdicts(recorder()).give(stored, { verdict: 'attack' });
    const report = parseJsonl(await reportOn(file, 'jsonl'));
    assert.deepEqual(
      report.slice(0, 3).map(({ label, verdict }) => [label, verdict]),
      [
        ['positive', 'attack'],
        ['negative', 'attack'],
        ['positive', undefined],
      ],
    );
  });
});

describe('labels that count from 1', () => {
  it('are known by a number past the classes, and by no 0', () => {
    const check = (labels: string, classes = ['bad', 'good']) =>
      checkNumbering(labels.split(' '), answerOf(...classes), classes);
    assert.throws(() => check('2 1'), /seem to count from 1.*such as 1=bad,2=good\.$/);
    assert.throws(() => check('1.0 5.0 -1'), /\(1, 5\) seem to count from 1.*"labelMap" option\.$/);
    for (const labels of ['1', '0 1 2', '-1 1', 'good 1 2']) assert.doesNotThrow(() => check(labels));
    assert.doesNotThrow(() => check('1 2', ['1', '2']));
  });

  it('stop a scan that trusts them before its first row, though the file is sorted, unless they are mapped', async () => {
    const rows = Array.from({ length: 600 }, (_, row) => ({ text: 'a good film', label: 1 + Math.floor(row / 200) }));
    const [cwd, args] = [folderWith({ 'a.jsonl': toJsonl(rows) }), ['a.jsonl', ...TINY, '--trust-labels']];
    const stopped = await scan(args, { cwd });
    assert.deepEqual([stopped.code, stopped.stdout], [2, '']);
    assert.match(stopped.stderr, /seem to count from 1.*labelMap/);
    assert.equal((await scan([...args, '--label-map', '1=0,2=1,3=2'], { cwd })).passages.length, 600);
  });
});

describe('labels that match no class', () => {
  it('are each named once', async () => {
    const rows = ['good', 'meh', 'so-so', 'meh'].map((label) => ({ text: 'a good film', label }));
    const { stderr } = await scan(['-', ...TINY, '--trust-labels'], { input: toJsonl(rows) });
    assert.deepEqual(stderr.match(/(?<=the label ")[^"]+/g), ['meh', 'so-so']);
  });
});
