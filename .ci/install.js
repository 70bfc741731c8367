// Installs the dependencies unless they are already those of the lock file, so that a fresh clone needs only Node.
const { execSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
const installed = packagesIn('node_modules/.package-lock.json');
const isMissing = ([path, { version, optional }]) => path !== '' && !optional && installed[path]?.version !== version;

if (Object.entries(packagesIn('package-lock.json')).some(isMissing)) {
  // No dependency needs its install script, and onnxruntime-node's would download CUDA. The other flags undo those of an
  // npm that is running this script, and its log stays off standard output, where "npm pack" prints a file name.
  execSync('npm ci --ignore-scripts --include=dev --global=false --location=project --dry-run=false', {
    stdio: ['ignore', 2, 2],
  });
}
