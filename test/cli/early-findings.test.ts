import assert from 'node:assert/strict';
import { cli } from '../support/cli';
import { largeDelivery } from '../support/deliveries';
import { folderWith, parseJsonl, tinyModel, toJsonl } from '../support/files';

describe('the first findings of an audit', () => {
  const { rows, lines } = largeDelivery();
  const audit = (some, ...args: string[]) =>
    cli(
      [
        'audit',
        'a.jsonl',
        '--embedder',
        tinyModel('bert-masked'),
        '--skip',
        'substitution',
        '--format',
        'jsonl',
        ...args,
      ],
      {
        cwd: folderWith({ 'a.jsonl': toJsonl(some) }),
      },
    );

  it('come before the encoder is opened, quote no text, and do not count twice in the report', async () => {
    const { stderr, stdout } = await audit(
      rows.map((row, index) => ({ ...row, vendor: index % 2 ? 'north' : 'south' })),
    );
    const [early] = stderr.split('Local models run on');
    assert.match(early, new RegExp(`So far, disguise \\(error\\) in 1 row: line ${lines.disguise}\\.`));
    assert.match(early, new RegExp(`So far, duplicate \\(warning\\) in 1 row: line ${lines.duplicate}\\.`));
    assert.match(early, /No row is clear until the other rules have run/);
    assert.doesNotMatch(stderr, /r3fund/);
    const { examples, groups } = parseJsonl(stdout).at(-1);
    assert.deepEqual(examples, { total: 4200, flagged: 1, clear: 4199, unchecked: 0 });
    assert.deepEqual(new Set(groups.rates.map(({ passages }) => passages)), new Set([2100]));
  });

  it('are left to the report where the dataset is small', async () => {
    const { stderr, stdout } = await audit(rows.slice(-200));
    assert.deepEqual([/So far/.test(stderr), /"rule":"disguise"/.test(stdout)], [false, true]);
  });
});
