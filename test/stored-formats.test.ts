import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Journal } from '../src/eval/attacks/journal';
import { audit, cli, scan, TINY } from './support/cli';
import { folderWith, ROOT } from './support/files';

const STORED = join(ROOT, 'test/fixtures/stored');

/** The other fixtures are opened beside the code that reads them. */
describe('what was stored', () => {
  const copyOf = (name: string) => {
    const cwd = folderWith();
    cpSync(join(STORED, name), cwd, { recursive: true });
    return cwd;
  };

  it('as a dataset with its verdicts, in version 2, decides an audit', async () => {
    const { passages, summary } = await audit(['data'], { cwd: copyOf('dataset-2') });
    const judged = passages.filter(({ part, verdict }) => part === 'prompt' && verdict);
    assert.deepEqual(
      judged.map(({ row, verdict, answers, outcome, note }) => [row, verdict, answers, outcome, note]),
      [
        [2, 'fine', ['leak'], 'keep', undefined],
        [3, 'drop', ['characters'], 'quarantine', 'From a web page.'],
        [4, 'fine', ['characters'], 'keep', undefined],
      ],
    );
    assert.deepEqual([summary.splits, 'disguise' in summary.rules], [{ train: 4, test: 1 }, false]);
  });

  it('as the last run of a dataset decides its export', async () => {
    const [cwd, env] = [copyOf('dataset-2'), { RTD_GUARD_STATE: folderWith() }];
    await cli(['scan', 'data', '--detector', 'characters'], { cwd, env });
    const [entry] = readdirSync(env.RTD_GUARD_STATE, { recursive: true }).filter((name) => name.endsWith('.json'));
    const stored = readFileSync(join(STORED, 'last-run-1.json'), 'utf8');
    writeFileSync(join(env.RTD_GUARD_STATE, entry), stored.replaceAll('/project', cwd.replaceAll('\\', '/')));
    const { stdout, stderr } = await cli('export data --kept k --quarantine q'.split(' '), { cwd, env });
    assert.match(stdout, /^kept +3 rows[^]*the last audit[^]*compared with +bench\.jsonl/, stderr);
  });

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
