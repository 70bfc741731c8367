import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Problem } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import { discover } from '../../src/scan/discovery';
import { Scan } from '../../src/scan/scan';
import { Turns } from '../../src/scan/turns';
import { fakeChecker, NEVER, recorder } from '../support/fakes';
import { folderWith, toJsonl } from '../support/files';

describe('a scan', () => {
  const rows = toJsonl(Array.from({ length: 300 }, (_, index) => ({ text: `Row ${index} is as calm as can be.` })));

  /** Calls `before` ahead of each batch, with its number. */
  async function run(files, before = (batch: number): unknown => batch, signal = NEVER) {
    const { checker, asked } = await fakeChecker();
    let batches = 0;
    const scan = new Scan(await discover([folderWith(files)], NEVER), {
      engine: { checkerFor: async () => checker },
      optionsFor: () => resolveOptions(),
      observer: recorder(),
      inTurn: async (work) => (before(batches++), signal.throwIfAborted(), work()),
    });
    const findings = [];
    for await (const batch of scan.run(signal)) findings.push(...batch);
    return { scan, findings, asked };
  }

  it('reports in input order, and asks once about equal texts', async () => {
    const { findings, asked, scan } = await run({
      'a.jsonl': '{"text": "dreadfulness"}\nbad\n{"text": "calm"}\n{"text": "calm"}',
      'b.parquet': 'x',
    });
    assert.deepEqual(
      findings.map(({ status }) => status),
      ['flagged', 'unchecked', 'clear', 'clear', 'unchecked'],
    );
    assert.deepEqual([asked.length, scan.progress], [4, 1]);
  });

  it('counts every remaining row as unchecked when the models fail', async () => {
    const { scan } = await run({ 'a.jsonl': rows, 'b.txt': 'calm' }, (batch) => {
      if (batch === 1) throw new Problem('It broke.');
    });
    assert.equal(scan.failure, 'It broke.');
    assert.ok(scan.counts.clear > 0 && scan.counts.clear < 100);
    assert.equal(scan.counts.clear + scan.counts.unchecked, 301);
  });

  it('does the same when it is cancelled', async () => {
    const controller = new AbortController();
    const { scan, findings } = await run(
      { 'a.jsonl': rows },
      (batch) => batch === 1 && controller.abort(),
      controller.signal,
    );
    assert.ok(scan.counts.clear > 0 && scan.counts.clear < 100);
    assert.deepEqual([findings.length, findings.at(-1).reason], [300, 'the scan was cancelled before this row']);
  });
});

describe('discovery', () => {
  it('accounts for every path: read, unreadable or skipped with a reason', async () => {
    const root = folderWith({
      '.gitignore': 'data/',
      'data/a.JSONL': '{}',
      'data/b.parquet': 'x',
      'empty.md': '',
      'node_modules/x/README.md': 'x',
      'report.jsonl': '{"type":"summary","version":1}',
    });
    symlinkSync(root, join(root, 'loop'), 'junction');
    const { inputs, unreadable, skipped } = await discover([root], NEVER);
    const short = (file: string) => relative(root, file).replaceAll('\\', '/');
    assert.deepEqual(
      [inputs, unreadable.map(({ origin }) => origin)].map((list) => list.map(({ file }) => short(file))),
      [['data/a.JSONL'], ['data/b.parquet']],
    );
    assert.deepEqual(
      skipped.map(({ file, reason }) => `${short(file)}: ${reason}`),
      [
        '.gitignore: not JSONL, CSV, TSV, Markdown or plain text',
        'empty.md: empty',
        'loop: already reached by another path',
        "node_modules: a tool's folder",
        'report.jsonl: a report by RTD-Guard',
      ],
    );
  });
});

describe('turns', () => {
  it('go to the most urgent caller for as long as it has batches', async () => {
    const turns = new Turns();
    const order: string[] = [];
    const caller = async (priority) => {
      for (let batch = 0; batch < 2; batch++) await turns.take(priority, NEVER, async () => order.push(priority));
    };
    await Promise.all(['workspace', 'open', 'visible', 'command'].map(caller));
    assert.deepEqual(order, ['workspace', 'command', 'command', 'visible', 'visible', 'open', 'open', 'workspace']);
  });
});
