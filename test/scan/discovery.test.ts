import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { discover } from '../../src/scan/discovery';
import { NEVER } from '../support/fakes';
import { folderWith } from '../support/files';

describe('discovery', () => {
  it('accounts for every path: read, unreadable or skipped with a reason', async () => {
    const root = folderWith({
      '.gitignore': 'data/',
      'data/a.JSONL': '{}',
      'data/b.arrow': 'x',
      'data/c.json': '{"rows": [{"text": "a b"}]}',
      'data/cut.json': '[{"text": "a',
      'data/d.csv.gz': 'x',
      'data/~$e.xlsx': 'x',
      'empty.md': '',
      'metrics.json': '{"loss": [0.5, 0.4]}',
      'node_modules/x/README.md': 'x',
      'package.json': '{"keywords": ["two words"]}',
      'report.jsonl': '{"type":"summary","version":1}',
    });
    symlinkSync(root, join(root, 'loop'), 'junction');
    const { inputs, unreadable, skipped } = await discover([root], NEVER);
    const short = (file: string) => relative(root, file).replaceAll('\\', '/');
    assert.deepEqual(
      [inputs, unreadable.map(({ origin }) => origin)].map((list) => list.map(({ file }) => short(file))),
      [['data/a.JSONL', 'data/c.json', 'data/cut.json', 'data/d.csv.gz'], ['data/b.arrow']],
    );
    assert.deepEqual(
      skipped.map(({ file, reason }) => `${short(file)}: ${reason}`),
      [
        '.gitignore: not JSONL, JSON, CSV, TSV, Parquet, Excel, Markdown or plain text',
        "data/~$e.xlsx: a tool's file",
        'empty.md: empty',
        'loop: already reached by another path',
        'metrics.json: JSON without a list of texts',
        "node_modules: a tool's folder",
        "package.json: a tool's file",
        'report.jsonl: a report by RTD-Guard',
      ],
    );
  });

  it('reads a file once that several roots hold', async () => {
    const [one, other] = [folderWith({ 'in/a.txt': 'a' }), folderWith({ 'b.txt': 'b' })];
    const { inputs } = await discover([one, join(one, 'in'), other], NEVER);
    assert.deepEqual(
      inputs.map(({ file }) => file),
      [join(one, 'in/a.txt'), join(other, 'b.txt')],
    );
  });
});
