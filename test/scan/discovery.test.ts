import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { discover } from '../../src/scan/discovery';
import { NEVER } from '../support/fakes';
import { dataset, folderWith } from '../support/files';

describe('discovery', () => {
  it('accounts for every path: read, unreadable or skipped with a reason', async () => {
    const root = folderWith({
      '.gitignore': 'data/',
      'data/a.JSONL': '{}',
      'data/b.avro': 'x',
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
      [['data/a.JSONL', 'data/c.json', 'data/cut.json', 'data/d.csv.gz'], ['data/b.avro']],
    );
    assert.deepEqual(
      skipped.map(({ file, reason }) => `${short(file)}: ${reason}`),
      [
        ".gitignore: a tool's file",
        "data/~$e.xlsx: a tool's file",
        'empty.md: empty',
        'loop: already reached by another path',
        'metrics.json: JSON without rows of text',
        "node_modules: a tool's folder",
        "package.json: a tool's file",
        'report.jsonl: a report by RTD-Guard',
      ],
    );
  });

  it('reads a file of an unusual name by its content, or else counts it as unchecked unless it is no data', async () => {
    const text = 'The kettle boils quickly.';
    const root = folderWith({
      '000000_0': `id,text\n1,${text}`,
      'a.train': `__label__1 ${text}`,
      'part-0.gz': gzipSync(JSON.stringify([{ text }])),
      table: readFileSync(dataset('reviews.parquet')),
      'task.json': JSON.stringify({ description: text, label: 1 }),
      '51127': text,
      'a.xml': text,
      'blob.dat': '\0\x01',
      'nlu.yml': `nlu:\n- intent: a`,
      'ci.yml': `name: ${text}`,
      'tidy.py': `# ${text}`,
      'settings.json': '{\n// Ours, for now\n"fontSize": 12}',
      VERSION: '1.2',
    });
    const { inputs, unreadable, skipped } = await discover([root], NEVER);
    assert.deepEqual(
      inputs.map(({ file, format }) => `${basename(file)} ${format.name}`),
      ['000000_0 csv', 'a.train txt', 'part-0.gz json', 'table parquet', 'task.json json'],
    );
    assert.deepEqual(
      [unreadable.map(({ origin }) => origin), skipped].map((list) => list.map(({ file }) => basename(file))),
      [
        ['51127', 'a.xml', 'blob.dat', 'nlu.yml'],
        ['VERSION', 'ci.yml', 'settings.json', 'tidy.py'],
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
