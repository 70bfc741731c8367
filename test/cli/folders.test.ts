import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from '../support/cli';
import { ROOT } from '../support/files';
import { projectWith } from '../support/projects';

const [OPEN, MORNING, BELLS] = ['Is the shop open on Sundays?', 'Good morning to you', 'Do you sell bells?'];
const SPLITS = {
  'data/README.md': '# Questions\n\nThese came from the customers of a shop.\n',
  'data/train.jsonl': [MORNING, OPEN, BELLS],
  'data/dev.jsonl': [BELLS, 'When do you close?', 'Where can I park?'],
  'data/test/part-0.jsonl': [{ sentence: OPEN }, { sentence: 'Where can I park?' }],
};
const EXPORT = 'export data --kept clean --quarantine held';

describe('a folder of splits', () => {
  it('is compared without being asked, and the earlier split has the signal', async () => {
    const { passages, summary, code } = await audit(['data'], projectWith(SPLITS));
    const leaks = passages.flatMap(({ file, row, signals }) => signals.map(({ rule }) => `${rule} ${file} ${row}`));
    assert.deepEqual(leaks, [
      `leak ${join('data/dev.jsonl')} 3`,
      `leak ${join('data/train.jsonl')} 2`,
      `leak ${join('data/train.jsonl')} 3`,
    ]);
    assert.deepEqual([code, summary.splits], [1, { train: 3, validation: 3, test: 2 }]);
  });

  it('exports to folders with the same files, and keeps its test set whole after the verdicts', async () => {
    const { run, textsIn, read } = projectWith(SPLITS);
    await run('review data', 'd\nd\nd\n');
    const { code, stderr } = await run(EXPORT);
    assert.equal(code, 0, stderr);
    assert.deepEqual(['clean/train.jsonl', 'held/train.jsonl', 'clean/dev.jsonl'].map(textsIn), [
      [MORNING],
      [OPEN, BELLS],
      [BELLS, 'When do you close?'],
    ]);
    assert.deepEqual(
      ['clean', 'held'].map((side) => read(`${side}/test/part-0.jsonl`)),
      [read('data/test/part-0.jsonl'), ''],
    );
    assert.equal((await run('audit clean')).code, 0);
  });

  it('still counts when one split is exported', async () => {
    const { run, quarantined } = projectWith(SPLITS);
    await run('audit data');
    assert.deepEqual(await quarantined('data/train.jsonl'), [2, 3]);
  });

  it('can be exported into itself twice, without taking the first export for data', async () => {
    const { run, textsIn } = projectWith(SPLITS);
    for (const turn of [1, 2]) {
      assert.equal((await run('export data --kept data/k --quarantine data/q')).code, 0, `turn ${turn}`);
    }
    assert.deepEqual(textsIn('data/k/train.jsonl'), [MORNING]);
  });

  it("is not compared with the editor's export beside it", async () => {
    const project = projectWith(SPLITS);
    await project.run('export data --kept data.kept --quarantine data.quarantine');
    assert.equal((await audit(['.'], project)).summary.examples.total, 8);
  });

  it('is not exported over itself, or among files that would pass for its own', async () => {
    const { run, cwd, textsIn } = projectWith({ ...SPLITS, 'clean/old.jsonl': [OPEN] });
    assert.equal((await run('export data --kept data --quarantine held')).code, 2);
    assert.match((await run(EXPORT)).stderr, /old\.jsonl would pass/);
    assert.deepEqual(
      [readdirSync(join(cwd, 'clean')), existsSync(join(cwd, 'held')), textsIn('data/train.jsonl').length],
      [['old.jsonl'], false, 3],
    );
  });

  it('takes its splits from rtd-guard.json where the names say nothing', async () => {
    const datasets = [{ paths: ['data'], splits: { 'data/a.jsonl': 'test' } }];
    const project = projectWith({
      'data/a.jsonl': [OPEN],
      'data/b.jsonl': [MORNING, OPEN],
      'rtd-guard.json': JSON.stringify({ version: 2, datasets }),
    });
    assert.deepEqual((await audit(['data/b.jsonl'], project)).rowsByRule, { leak: [2] });
  });

  it('may be one file with a column for the split', async () => {
    const project = projectWith({ 'a.csv': `text,split\n${OPEN},test\n${MORNING},train\n${OPEN},train\n` });
    assert.deepEqual((await audit(['a.csv'], project)).rowsByRule, { leak: [3] });
  });
});

describe('a folder that datasets saved', () => {
  it('exports to one that has its description, and none of its caches', async () => {
    const project = projectWith({ 'data/dataset_dict.json': '{"splits": ["train", "test"]}' });
    for (const split of ['train', 'test']) {
      cpSync(join(ROOT, 'test/fixtures/tasks/saved-mapped'), join(project.cwd, 'data', split), { recursive: true });
    }
    const { stdout, stderr } = await project.run(EXPORT);
    assert.match(stdout, /^kept/, stderr);
    assert.deepEqual(readdirSync(join(project.cwd, 'clean/test')), [
      'data-00000-of-00001.arrow',
      'dataset_info.json',
      'state.json',
    ]);
    assert.equal(project.read('clean/dataset_dict.json'), project.read('data/dataset_dict.json'));
    const [before, kept] = [await audit(['data'], project), await audit(['clean'], project)];
    assert.deepEqual(
      kept.passages.map(({ text }) => text),
      before.passages.filter(({ file, status }) => file.includes('test') && status === 'clear').map(({ text }) => text),
    );
  });
});
