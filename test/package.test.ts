import assert from 'node:assert/strict';
import { execSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, parseJsonl, ROOT, tinyModel } from './support/files';

describe('the npm package, installed outside the checkout @real', function () {
  this.timeout(30 * 60_000);
  // What "npm test" passes down includes this checkout's .npmrc, which a user does not have.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|onnxruntime)/i.test(name)),
  );
  const run = (command: string, cwd: string) => execSync(command, { cwd, env, stdio: 'pipe', encoding: 'utf8' });

  function assertScans(program: string, installed: string) {
    const scan = (flags: string) => {
      const command = `"${program}" scan media/sample/reviews.jsonl --format jsonl --no-cache ${flags}`;
      return parseJsonl(spawnSync(command, { cwd: installed, env, shell: true, encoding: 'utf8' }).stdout).at(-1);
    };
    const { passages, flagged, unchecked } = scan('');
    assert.deepEqual([passages, flagged > 0, unchecked], [24, true, 0]);
    assert.equal(scan(`--victim "${tinyModel('albert-onnx')}"`).unchecked, 0);
  }

  it('works from npm pack, and holds every platform', () => {
    const project = folderWith({ 'package.json': '{}' });
    const tarball = run(`npm pack --silent --pack-destination "${project}"`, ROOT).trim();
    run(`npm install ./${tarball}`, project);
    const installed = join(project, 'node_modules/rtd-guard');
    assertScans(join(project, 'node_modules/.bin/rtd-guard'), installed);
    const platforms = readdirSync(join(installed, 'dist/node_modules/onnxruntime-node/bin/napi-v6'));
    assert.deepEqual(platforms, ['darwin', 'linux', 'win32']);
  });

  it('works from a git URL, as a global command', function () {
    if (!existsSync(join(ROOT, '.git')) || process.platform === 'win32') this.skip();
    // A repository of the files as they are now, committed or not.
    const [repository, prefix] = [folderWith(), folderWith()];
    for (const file of run('git ls-files --cached --others --exclude-standard', ROOT).trim().split('\n')) {
      if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
    }
    const git = 'git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false';
    run(`git init -q && git add -A && ${git} commit -q -m test`, repository);
    run(`npm install --global --prefix "${prefix}" "git+${pathToFileURL(repository)}"`, prefix);
    assertScans(join(prefix, 'bin/rtd-guard'), join(prefix, 'lib/node_modules/rtd-guard'));
  });
});
