import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, parseJsonl, ROOT, tinyModel } from '../support/files';
import { repositoryOfCheckout, runAsUser, USER_ENV } from '../support/installing';

describe('the npm package, installed outside the checkout', () => {
  function assertWorks(program: string, installed: string) {
    const summaryOf = (args: string) => {
      const options = { cwd: join(installed, 'media/sample'), env: USER_ENV, shell: true, encoding: 'utf8' } as const;
      return parseJsonl(spawnSync(`"${program}" ${args} --format jsonl --no-cache`, options).stdout).at(-1);
    };
    const { passages, flagged, unchecked } = summaryOf('scan reviews.jsonl');
    assert.deepEqual([passages, flagged > 0, unchecked], [24, true, 0]);
    assert.equal(summaryOf(`scan reviews.jsonl --victim "${tinyModel('albert-onnx')}"`).unchecked, 0);
    const audit = summaryOf('audit delivery.jsonl --against test.jsonl');
    assert.deepEqual([audit.unchecked, audit.signals.trigger, audit.signals.leak > 0], [0, 12, true]);
  }

  it('works from npm pack, and holds every platform', () => {
    const project = folderWith({ 'package.json': '{}' });
    const tarball = runAsUser(`npm pack --silent --pack-destination "${project}"`, ROOT).trim();
    runAsUser(`npm install ./${tarball}`, project);
    const installed = join(project, 'node_modules/rtd-guard');
    assertWorks(join(project, 'node_modules/.bin/rtd-guard'), installed);
    const platforms = readdirSync(join(installed, 'dist/node_modules/onnxruntime-node/bin/napi-v6'));
    assert.deepEqual(platforms, ['darwin', 'linux', 'win32']);
  });

  it('works from a git URL, as a global command', function () {
    if (!existsSync(join(ROOT, '.git')) || process.platform === 'win32') this.skip();
    const [repository, prefix] = [repositoryOfCheckout(), folderWith()];
    runAsUser(`npm install --global --prefix "${prefix}" "git+${pathToFileURL(repository)}"`, prefix);
    assertWorks(join(prefix, 'bin/rtd-guard'), join(prefix, 'lib/node_modules/rtd-guard'));
  });
});
