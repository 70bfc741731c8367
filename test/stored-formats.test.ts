import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Journal } from '../src/eval/attacks/journal';
import { cli, scan, TINY } from './support/cli';
import { folderWith, ROOT } from './support/files';

const STORED = join(ROOT, 'test/fixtures/stored');

/** The other fixtures are opened beside the code that reads them. */
describe('what the first release stored', () => {
  const copyOf = (name: string) => {
    const cwd = folderWith();
    cpSync(join(STORED, name), cwd, { recursive: true });
    return cwd;
  };

  it('as a report is imported', async () => {
    const cwd = copyOf('report-1');
    const { stdout, stderr } = await cli(['import', 'report.jsonl', ...TINY, '--cache-dir', 'cache'], { cwd });
    assert.match(stdout, /imported +3 results/, stderr);
    assert.equal((await scan(['rows.jsonl', ...TINY, '--cache-dir', 'cache'], { cwd })).summary.victimQueries, 0);
  });

  it('as an attack log is resumed', async () => {
    const file = join(copyOf('attack-1'), 'log.csv');
    const { version, victim, ...plan } = JSON.parse(readFileSync(`${file}.json`, 'utf8'));
    const answer = { probabilities: { bad: 0.2, good: 0.8 } };
    const journal = await Journal.open(file, plan, { name: victim }, answer);
    assert.deepEqual([version, journal.results.length], [1, 3]);
    await assert.rejects(Journal.open(file, { ...plan, seed: 9 }, { name: victim }, answer), /other settings \(seed\)/);
  });
});
