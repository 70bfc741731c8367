import assert from 'node:assert/strict';
import { join } from 'node:path';
import { URI } from 'vscode-uri';
import { Workspace } from '../../src/server/workspace';
import { recorder } from '../support/fakes';
import { folderWith } from '../support/files';

describe('a threshold in an rtd-guard.json of version 1', () => {
  for (const [options, detector] of [
    [{}, 'rtd-plus'],
    [{ detector: 'confidence' }, 'confidence'],
  ] as const) {
    it(`stays for ${detector} under the settings ${JSON.stringify(options)}, also once the file is written to`, () => {
      const root = folderWith({ 'rtd-guard.json': '{"threshold": 0.2}', 'a.csv': '' });
      const workspace = new Workspace({ options, folders: [root], isTrusted: true }, recorder());
      const before = workspace.optionsFor(undefined).detector;
      workspace.allowWord(undefined, 'qv');
      assert.deepEqual([before, workspace.optionsFor(undefined).detector], [detector, detector]);
    });
  }
});

describe('the workspace', () => {
  const root = folderWith({ 'data/rtd-guard.json': '{"topK": 2}' });
  const uri = (path: string) => URI.file(join(root, path)).toString();
  const workspace = (settings: object) =>
    new Workspace({ options: {}, include: [], folders: [root], isTrusted: true, ...settings }, recorder());

  it('includes by relative, absolute and negated globs', () => {
    const paths = ['data/a.jsonl', 'data/raw/b.jsonl', 'c.jsonl', 'README.md', '../outside.jsonl'];
    const included = (...include: string[]) => paths.filter((path) => workspace({ include }).includes(uri(path)));
    assert.deepEqual(included(), []);
    assert.deepEqual(included('data/**/*.jsonl', '!**/raw/**'), ['data/a.jsonl']);
    assert.deepEqual(
      included('**/*.jsonl'),
      paths.filter((path) => path !== 'README.md'),
    );
    assert.deepEqual(included(join(root, 'README.md').replaceAll('\\', '/')), ['README.md']);
  });

  it('lets rtd-guard.json beat a setting, below its own folder', () => {
    const configured = workspace({ options: { topK: 3, threshold: 0.5 } });
    const { topK, threshold } = configured.optionsFor(uri('data/a.jsonl'));
    assert.deepEqual([topK, threshold, configured.optionsFor(uri('c.jsonl')).topK], [2, 0.5, 3]);
  });

  it('names a setting that is wrong', () => {
    assert.throws(() => workspace({ options: { topK: 'many' } }).optionsFor(undefined), /The setting rtdGuard\.topK/);
  });
});
