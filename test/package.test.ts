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

  function assertInstallsAndScans(source: string) {
    const project = folderWith({ 'package.json': '{}' });
    run(`npm install "${source}"`, project);
    const scan = (flags: string) => {
      const command = `npx --no rtd-guard scan node_modules/rtd-guard/media/sample/reviews.jsonl --format jsonl --no-cache ${flags}`;
      return parseJsonl(spawnSync(command, { cwd: project, env, shell: true, encoding: 'utf8' }).stdout).at(-1);
    };
    const { passages, flagged, unchecked } = scan('');
    assert.deepEqual([passages, flagged > 0, unchecked], [24, true, 0]);
    assert.equal(
      scan(`--victim "${tinyModel('albert-onnx')}" --discriminator "${tinyModel('electra-zip')}"`).unchecked,
      0,
    );
    return project;
  }

  it('works from npm pack, and holds every platform', () => {
    const folder = folderWith();
    run(`npm pack --pack-destination "${folder}"`, ROOT);
    const project = assertInstallsAndScans(join(folder, readdirSync(folder)[0]));
    assert.deepEqual(
      readdirSync(join(project, 'node_modules/rtd-guard/dist/node_modules/onnxruntime-node/bin/napi-v6')),
      ['darwin', 'linux', 'win32'],
    );
  });

  it('works from a git URL', function () {
    if (!existsSync(join(ROOT, '.git'))) this.skip();
    // A repository of the files as they are now, committed or not.
    const repository = folderWith();
    for (const file of run('git ls-files --cached --others --exclude-standard', ROOT).trim().split('\n')) {
      if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
    }
    run(
      'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m test',
      repository,
    );
    assertInstallsAndScans(`git+${pathToFileURL(repository)}`);
  });
});
