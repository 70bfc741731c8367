// Installs the dependencies unless they are already those of the lock file, so that a fresh clone needs only Node.
const { execSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const { existsSync, readFileSync, writeFileSync } = require('node:fs');

const STAMP = 'node_modules/.installed-from';
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== wanted) {
  // No dependency needs its install script, and onnxruntime-node's would download CUDA.
  execSync('npm ci --include=dev --ignore-scripts', { stdio: 'inherit' });
  writeFileSync(STAMP, wanted);
}
