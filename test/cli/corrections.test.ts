import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { audit } from '../support/cli';
import { delivery } from '../support/deliveries';
import { toJsonl } from '../support/files';
import { projectWith } from '../support/projects';

const RULES = '--check label --check duplicate --check spelling';
const EXPORT = 'export a.jsonl --kept k.jsonl --quarantine q.jsonl --changes c.csv';
const RIGHT = delivery(300).map((row, index) => ({ id: `r${index + 1}`, ...row }));
const withLabels = (labels: Record<number, unknown>) =>
  RIGHT.map((row, index) => (index + 1 in labels ? { ...row, label: labels[index + 1] } : row));

async function auditedWith(rows) {
  const project = projectWith({ 'a.jsonl': rows });
  return { ...project, ...(await audit(`a.jsonl ${RULES}`.split(' '), { cwd: project.cwd })) };
}

describe('the dataset at a glance', () => {
  it('has the classes by split, and names a class that training lacks, rows without a label, and ids used twice', async () => {
    const train = withLabels({ 1: 'Bank', 4: 'bank ', 2: null, 3: '' }).with(9, { ...RIGHT[9], id: 'r9' });
    const test = [...delivery(6, 2), { text: 'thunder and hail all night', label: 'weather' }];
    const { run } = projectWith({ 'set/train.jsonl': train, 'set/test.jsonl': test });
    const { stdout } = await run(`audit set ${RULES}`);
    assert.match(stdout, /^CLASS +TRAIN +TEST +SPELLINGS\nbank +100 +2 +"bank", "Bank", "bank "\n/);
    for (const remark of [
      /\nweather +0 +1\n\(no label\) +2 +0\n/,
      /No training row has the class "weather"/,
      /2 rows have no label: /,
      /The labels have 6 spellings for 4 classes/,
      /1 id stands for rows with different texts: "r9"/,
    ]) {
      assert.match(stdout, remark);
    }
  });
});

describe('correcting labels', () => {
  it('takes the suggestion with one key, and writes it into the copy and the sheet, never into the input', async () => {
    const rows = withLabels({ 1: 'food' });
    const { passages, run, read } = await auditedWith([...rows, RIGHT[7]]);
    assert.equal(passages[0].signals[0].suggestion.label, 'bank');
    assert.match((await run('review a.jsonl', 'l\nq\n')).stdout, /judged now +1 corrected/);
    assert.match((await run(EXPORT)).stdout, /kept +300 rows \(1 corrected\)/);
    assert.deepEqual([read('k.jsonl'), read('a.jsonl')], [toJsonl(RIGHT), toJsonl([...rows, RIGHT[7]])]);
    const [fixed, repeated, ...others] = parse(read('c.csv'), { columns: true, bom: true });
    assert.deepEqual(
      [fixed.id, fixed.action, fixed.fault, fixed.fix],
      ['r1', 'corrected', 'label', 'Change the label from "food" to "bank".'],
    );
    assert.match(fixed.evidence, /"bank" is likelier/);
    assert.deepEqual([repeated.row, repeated.action, repeated.fault, others], ['301', 'quarantined', 'duplicate', []]);
  });

  it('takes another label in any letter case, and refuses a slip', async () => {
    const { run, rowsIn } = await auditedWith(withLabels({ 1: 'food' }));
    assert.match((await run('review a.jsonl', 'l sprot\nl SPORT\n')).stderr, /Did you mean "sport"\?/);
    await run(EXPORT);
    assert.equal(rowsIn('k.jsonl')[0].label, 'sport');
  });

  it('gives all spellings the usual one at once, and can undo that', async () => {
    const rows = withLabels({ 1: 'Bank', 4: 'BANK', 2: ' food', 3: 'Sport' });
    const { run, read } = await auditedWith(rows);
    await run('review a.jsonl', 'l*\n');
    await run(EXPORT);
    assert.equal(read('k.jsonl'), toJsonl(RIGHT));

    const undone = await auditedWith(withLabels({ 1: 'Bank', 4: 'BANK', 5: 'fod', 8: 'bank' }));
    await undone.run('review a.jsonl', 'l*\nz\nq\n');
    await undone.run(EXPORT);
    assert.equal(undone.read('k.jsonl'), undone.read('a.jsonl'));
  });

  it('lapses no verdict, in the delivery or in its copy', async () => {
    const { run, cwd } = await auditedWith(withLabels({ 1: 'food', 5: 'fod' }));
    await run('review a.jsonl', 'l\nl\n');
    await run(EXPORT);
    for (const [file, corrected] of [
      ['a.jsonl', 2],
      ['k.jsonl', 0],
    ]) {
      const { summary } = await audit([join(cwd, file), ...RULES.split(' ')], { cwd });
      assert.deepEqual([summary.verdicts?.lapsed ?? 0, summary.corrected, summary.outcomes.keep], [0, corrected, 300]);
    }
  });

  it('keeps a formula out of the sheet', async () => {
    const row = { id: '=1+1', text: '@SUM(A1) loan card', label: 'bank' };
    const { run, read } = await auditedWith([...RIGHT, row, row]);
    await run(EXPORT);
    const [{ id, text }] = parse(read('c.csv'), { columns: true, bom: true });
    assert.deepEqual([id, text], ["'=1+1", "'@SUM(A1) loan card"]);
  });
});
