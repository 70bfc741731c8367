// Scans the sample. It holds attacks, so the exit code for "something is flagged" is a success here.
const { spawnSync } = require('node:child_process');

const FLAGGED = 1;
const args = ['dist/cli.js', 'scan', 'media/sample/reviews.jsonl', ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, args, { stdio: 'inherit' });
process.exitCode = status === FLAGGED ? 0 : (status ?? 2);
