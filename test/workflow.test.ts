import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { ROOT } from './support/files';
import { fromCondaForge, onPath } from './support/tools';

describe('the GitHub workflows @real', () => {
  it('pass actionlint', function () {
    this.timeout(600_000);
    if (!onPath('actionlint', 'micromamba', 'mamba', 'conda')) this.skip();
    const actionlint = onPath('actionlint') ?? fromCondaForge('actionlint', 'actionlint');
    const { status, stdout } = spawnSync(actionlint, ['.github/workflows/ci.yml', 'examples/github-actions.yml'], {
      cwd: ROOT,
      encoding: 'utf8',
    });
    assert.deepEqual([status, stdout], [0, '']);
  });
});
