// Writes the VSIX for this platform, or with --all one for each.
const { execFileSync } = require('node:child_process');
const { rmSync, statSync } = require('node:fs');
const { createVSIX } = require('@vscode/vsce');
const { name, version } = require('../package.json');
const { PLATFORMS } = require('./platforms');

const MOST_BYTES = 60e6;

/** The Marketplace shows a README's images only from the web, so a build on GitHub points its links at that commit. */
function linkOptions({ GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_SHA: commit }) {
  if (!repository) return { rewriteRelativeLinks: false };
  const [baseContentUrl, baseImagesUrl] = ['blob', 'raw'].map((view) => `${server}/${repository}/${view}/${commit}`);
  return { baseContentUrl, baseImagesUrl };
}

async function pack(target) {
  const packagePath = `${name}-${target}-${version}.vsix`;
  // An earlier build may have left other platforms' native code there.
  rmSync('dist', { recursive: true, force: true });
  execFileSync(process.execPath, ['esbuild.js', `--target=${target}`], { stdio: 'inherit' });
  await createVSIX({
    target,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    ...linkOptions(process.env),
  });
  const { size } = statSync(packagePath);
  if (size > MOST_BYTES) throw new Error(`${packagePath} has ${size} bytes, and the limit is ${MOST_BYTES}.`);
}

async function main() {
  const own = `${process.platform}-${process.arch}`;
  const others = process.argv.includes('--all') ? Object.keys(PLATFORMS).filter((target) => target !== own) : [];
  // Its own comes last, so that dist/ is left in working order.
  for (const target of [...others, own]) await pack(target);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
