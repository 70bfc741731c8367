import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPORT_FORMATS } from '../src/core/options';
import { discover } from '../src/scan/discovery';
import { NEVER } from './support/fakes';
import { ROOT } from './support/files';
import { projectWith } from './support/projects';

describe('our own files', () => {
  it('are never data, and never unchecked', async () => {
    const { cwd, run } = projectWith({ 'a.jsonl': ['It is od\u200Bd, and long enough to be taken for a sentence.'] });
    for (const format of REPORT_FORMATS) {
      for (const command of ['scan', 'audit']) {
        const name = `${command}.${format === 'text' ? 'txt' : format}`;
        await run(`${command} a.jsonl --detector characters --format ${format} --output ${name}`);
      }
    }
    await run('review a.jsonl', 'f It is a note of several words, which looks like prose.\n');
    await run('export a.jsonl --kept a.kept.jsonl --quarantine a.quarantine.jsonl --changes a.changes.csv');
    for (const folder of ['victim-1', 'head-1', 'detectors-1/rde']) {
      cpSync(join(ROOT, 'test/fixtures/stored', folder), join(cwd, folder), { recursive: true });
    }
    const drafts = ['rtd-guard.verdicts.3711094262', 'rtd-guard.json.52', 'b.jsonl.rtd-guard-77.tmp'];
    for (const draft of drafts) writeFileSync(join(cwd, draft), readFileSync(join(cwd, 'rtd-guard.verdicts')));

    const { inputs, unreadable, skipped } = await discover([cwd], NEVER);
    assert.deepEqual([inputs.map(({ file }) => file), unreadable], [[join(cwd, 'a.jsonl')], []]);
    assert.equal(skipped.filter(({ reason }) => reason === 'a report by RTD-Guard').length, 11);
  });
});

describe('the messages of the editor', () => {
  it('name no flag of the command line', () => {
    const cli = join(ROOT, 'src/cli');
    const sources = readdirSync(cli, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
    const flags = new Set(
      sources.flatMap((name) => readFileSync(join(cli, name), 'utf8').match(/--[a-z][a-z-]+/g) ?? []),
    );
    assert.ok(flags.has('--against'));
    for (const bundle of ['server.js', 'extension.js', 'webview.js']) {
      const named = readFileSync(join(ROOT, 'dist', bundle), 'utf8').match(/(?<=[a-z,] )--[a-z][a-z-]+/gi) ?? [];
      assert.deepEqual(
        named.filter((flag) => flags.has(flag)),
        [],
        bundle,
      );
    }
  });
});
