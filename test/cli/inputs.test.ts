import assert from 'node:assert/strict';
import { chmodSync, linkSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../support/cli';
import { folderWith, toJsonl } from '../support/files';
import { auditOf, fakeScan, reportOf } from '../support/scans';

const rowsOf = (...texts: string[]) => toJsonl(texts.map((text) => ({ text })));
const FILES = {
  'a.jsonl': rowsOf('Is it open?', 'Good morning'),
  'bench.jsonl': rowsOf('Is it open?'),
  'b.txt': 'Is it open?\nGood morning\n',
  'b.labels.txt': 'x\ny\n',
  'rtd-guard.json': '{}',
};

describe('an output', () => {
  for (const [command, input] of [
    ['audit a.jsonl --against bench.jsonl --output bench.jsonl', 'bench.jsonl'],
    ['audit a.jsonl --against bench.jsonl --output link.jsonl', 'bench.jsonl'],
    ['audit a.jsonl --against b.txt --output b.labels.txt', 'b.labels.txt'],
    ['audit a.jsonl --output rtd-guard.json', 'rtd-guard.json'],
    ['scan b.txt --detector characters --output b.labels.txt', 'b.labels.txt'],
    ['export a.jsonl --against bench.jsonl --kept bench.jsonl --quarantine q.jsonl', 'bench.jsonl'],
    ['export a.jsonl --against bench.jsonl --kept k.jsonl --quarantine bench.jsonl', 'bench.jsonl'],
    ['export b.txt --check duplicate --kept b.labels.txt --quarantine q.txt', 'b.labels.txt'],
  ]) {
    it(`never replaces an input: ${command}`, async () => {
      const cwd = folderWith(FILES);
      linkSync(join(cwd, 'bench.jsonl'), join(cwd, 'link.jsonl'));
      const { code, stderr } = await cli(command.split(' '), { cwd });
      assert.match(stderr, /Cannot write .*(files to read|the configuration)/);
      assert.deepEqual([code, readFileSync(join(cwd, input), 'utf8')], [2, FILES[input]]);
    });
  }

  it('keeps the permissions of the file that it replaces', async function () {
    if (process.platform === 'win32') this.skip();
    const cwd = folderWith({ ...FILES, 'k.jsonl': '', 'q.jsonl': '' });
    const modes = { 'k.jsonl': 0o600, 'q.jsonl': 0o666 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(join(cwd, name), mode);
    await cli('export a.jsonl --against bench.jsonl --kept k.jsonl --quarantine q.jsonl'.split(' '), { cwd });
    assert.equal(readFileSync(join(cwd, 'k.jsonl'), 'utf8'), rowsOf('Good morning'));
    for (const [name, mode] of Object.entries(modes)) assert.equal(statSync(join(cwd, name)).mode & 0o777, mode);
  });
});

describe('an audit whose files are replaced between its two readings', () => {
  for (const [name, text] of [
    ['a.jsonl', rowsOf('Good morning', 'Is it open?')],
    ['bench.jsonl', rowsOf('Is it shut?')],
  ]) {
    it(`is refused, though ${name} keeps its size and its time`, async () => {
      const folder = folderWith(FILES);
      const [file, changed] = [join(folder, 'a.jsonl'), join(folder, name)];
      utimesSync(changed, 1, 1);
      const { context } = await fakeScan(file);
      const plan = { check: ['leak'], against: [join(folder, 'bench.jsonl')] };
      const scan = await auditOf(file, plan, context);
      writeFileSync(changed, text);
      utimesSync(changed, 1, 1);
      await assert.rejects(reportOf({ scan, context }, 'jsonl'), new RegExp(`${name} changed`));
    });
  }
});
