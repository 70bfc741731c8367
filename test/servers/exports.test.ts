import assert from 'node:assert/strict';
import { join } from 'node:path';
import { cli } from '../support/cli';
import { folderWith, ROOT } from '../support/files';
import { run, virtualEnvironment } from '../support/python';

const python = (...args: string[]) =>
  run(join(virtualEnvironment('tables'), 'python'), join(__dirname, 'support/frames.py'), ...args).toString();

describe('an export, loaded by pandas and pyarrow,', () => {
  const folder = folderWith();
  const [source, kept, quarantine] = ['source', 'kept', 'quarantine'].map((name) => join(folder, name));
  let loaded;
  before(async () => {
    python('write', source, join(ROOT, 'test/fixtures'));
    const flags = ['--kept', kept, '--quarantine', quarantine, '--detector', 'characters', '--no-cache'];
    const { code, stderr } = await cli(['export', source, '--field', 'text', ...flags]);
    assert.equal(code, 0, stderr);
    loaded = [source, kept, quarantine].map((path) => JSON.parse(python('read', path)));
  });

  it('has each row of each kind of file on its own side, with every value as it was', () => {
    const isBad = ({ text }) => /\u200b/.test(text);
    assert.ok(Object.keys(loaded[0]).length >= 25);
    for (const [name, rows] of Object.entries(loaded[0])) {
      assert.ok(rows.length > 3 && (rows.some(isBad) || name === 'smiley.xlsx'), name);
      assert.deepEqual(
        [loaded[1][name], loaded[2][name]],
        [rows.filter((row) => !isBad(row)), rows.filter(isBad)],
        name,
      );
    }
  });
});
