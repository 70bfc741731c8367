// Writes the VSIX for this platform.
const { execFileSync } = require('node:child_process');
const { rmSync, statSync } = require('node:fs');
const { createVSIX } = require('@vscode/vsce');
const { name, version } = require('../package.json');

const MOST_BYTES = 60e6;
const target = `${process.platform}-${process.arch}`;
const packagePath = `${name}-${target}-${version}.vsix`;

async function main() {
  // An earlier build may have left other platforms' native code there.
  rmSync('dist', { recursive: true, force: true });
  execFileSync(process.execPath, ['esbuild.js'], { stdio: 'inherit' });
  await createVSIX({
    target,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
  const { size } = statSync(packagePath);
  if (size > MOST_BYTES) throw new Error(`${packagePath} has ${size} bytes, and the limit is ${MOST_BYTES}.`);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
