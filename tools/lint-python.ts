/** Lints all the Python, and checks the types of the file that runs in a user's interpreter. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { virtualEnvironment } from '../test/support/python';

const CHECKS = {
  ruff: ['check', '--no-cache', '--select', 'E4,E7,E9,F,B', '--ignore', 'B905,E731', '.'],
  mypy: ['--strict', '--cache-dir', '.cache/mypy', 'src/models/python/bridge.py'],
};

for (const [tool, args] of Object.entries(CHECKS)) {
  const { status } = spawnSync(join(virtualEnvironment('lint'), tool), args, { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
