import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../support/cli';
import { folderWith } from '../support/files';
import { projectWith } from '../support/projects';

const [OPEN, MORNING] = ['Is the shop open on Sundays?', 'Good morning to you'];
const FILES = { 'a.jsonl': [MORNING, OPEN, 'I want a r3fund', 'A hid\u200bden mark'], 'bench.jsonl': [OPEN] };
const EXPORT = 'export a.jsonl --kept k.jsonl --quarantine q.jsonl';

describe('review and export', () => {
  it('go by the last audit, with its test set, and name its rules', async () => {
    const { run, quarantined } = projectWith(FILES);
    await run('audit a.jsonl --against bench.jsonl --skip disguise');
    assert.deepEqual(await quarantined('a.jsonl'), [2, 4]);
    for (const command of [EXPORT, 'review a.jsonl']) {
      const { stdout } = await run(command);
      assert.match(
        stdout,
        /going by +the last audit[^]*rules +characters, leak, reworded-copy, injection, sensitive, duplicate, junk, rephrased-leak, spelling\n/,
      );
    }
  });

  it('go by a scan that came later, with its options, unless flags say otherwise', async () => {
    const { run, quarantined } = projectWith(FILES);
    await run('audit a.jsonl --against bench.jsonl');
    assert.deepEqual(await quarantined('a.jsonl', '--scan --detector characters'), [4]);
    assert.deepEqual(await quarantined('a.jsonl'), [2, 3, 4]);
    await run('scan a.jsonl --detector characters');
    assert.deepEqual([await quarantined('a.jsonl'), await quarantined('a.jsonl', '--check disguise')], [[4], [3]]);
  });

  it('audit data that has had no run, unless a detector is named', async () => {
    const { quarantined } = projectWith(FILES);
    assert.deepEqual(
      [await quarantined('a.jsonl'), await quarantined('a.jsonl', '--detector characters')],
      [[3, 4], [4]],
    );
  });

  it('find the last audit from another folder', async () => {
    const { run, cwd } = projectWith(FILES);
    await run('audit a.jsonl --against bench.jsonl --check leak');
    const { stdout } = await cli(EXPORT.replace('a.jsonl', join(cwd, 'a.jsonl')).split(' '));
    assert.match(stdout, /^kept +3 rows/);
  });

  it('refuse to go on without the test set of the last audit', async () => {
    const { run, cwd } = projectWith(FILES);
    await run('audit a.jsonl --against bench.jsonl');
    rmSync(join(cwd, 'bench.jsonl'));
    const { code, stderr } = await run(EXPORT);
    assert.deepEqual([code, /bench\.jsonl/.test(stderr), existsSync(join(cwd, 'k.jsonl'))], [2, true, false]);
  });

  it('go by the dataset that a colleague has saved', async () => {
    const { run, cwd, read } = projectWith(FILES);
    await run('audit a.jsonl --against bench.jsonl --skip disguise --save');
    assert.deepEqual(JSON.parse(read('rtd-guard.json')).datasets, [
      { paths: ['a.jsonl'], against: ['bench.jsonl'], skip: ['disguise'] },
    ]);
    const { stdout } = await cli(EXPORT.split(' '), { cwd, env: { RTD_GUARD_STATE: folderWith() } });
    assert.match(stdout, /^kept +2 rows[^]*saved in rtd-guard\.json/);
  });
});
