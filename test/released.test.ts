import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportOf, EXPORTS, namesOf } from './fixtures/released/cases';
import { ROOT } from './support/files';
import { readAllOf } from './support/reading';

const recorded = (name: string) => readFileSync(join(ROOT, 'test/fixtures/released/outputs', name));

describe('what programs rely on in the last release', () => {
  it('is still there by name, unless the changelog lists it as removed', async () => {
    const [, removals] = /### Removed([^]*?)\n#/.exec(readFileSync(join(ROOT, 'CHANGELOG.md'), 'utf8'));
    const removed = Array.from(removals.matchAll(/^\| `([^`]+)` \|/gm), ([, name]) => name);
    const names = new Set(await namesOf(ROOT));
    const lost = String(recorded('names.txt'))
      .trimEnd()
      .split('\n')
      .filter((name) => !names.has(name) && !removed.includes(name.split(': ')[1]));
    assert.deepEqual(lost, []);
  });

  it('is exported to the same rows from a workbook, now as a workbook and without the apostrophe', async () => {
    for (const [name, bytes] of Object.entries(await exportOf(ROOT, 'rows.xlsx', 'xlsx'))) {
      const before = String(recorded(name.replace(/xlsx$/, 'csv'))).replace("'-", '-');
      assert.deepEqual((await readAllOf('a.xlsx', bytes)).rows, (await readAllOf('a.csv', before)).rows);
    }
  });

  for (const file of Object.keys(EXPORTS).filter((name) => name !== 'rows.xlsx')) {
    it(`is exported to the same bytes from ${file}`, async () => {
      for (const [name, bytes] of Object.entries(await exportOf(ROOT, file))) {
        assert.deepEqual(bytes, recorded(name), name);
      }
    });
  }
});
