import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, scan, TINY_DEFAULT } from '../support/cli';
import { folderWith, toJsonl } from '../support/files';
import { fileWith, judge } from '../support/scans';

describe('rtd-guard, after a review', () => {
  const rows = ['the film was dull', 'a joy'].map((text) => ({ text }));
  const FLAG_ALL = [...TINY_DEFAULT, '--threshold', '-50'];

  it('no longer fails a build once every finding is judged fine', async () => {
    const file = fileWith('a.jsonl', toJsonl(rows));
    await judge(file, { 0: { verdict: 'fine' }, 1: { verdict: 'unsure' } });
    assert.equal((await scan([file, ...FLAG_ALL])).code, 1);
    await judge(file, { 1: { verdict: 'fine' } });
    const { code, summary } = await scan([file, ...FLAG_ALL]);
    assert.deepEqual([code, summary.flagged, summary.verdicts.fine], [0, 2, 2]);
  });

  it('exports by the verdicts, and leaves its results in the cache', async () => {
    const file = fileWith('a.jsonl', toJsonl(rows));
    const [cwd, flags] = [dirname(file), [...FLAG_ALL, '--cache-dir', folderWith()]];
    await judge(file, { 1: { verdict: 'fine' } });
    const { code, stdout } = await cli(
      ['export', 'a.jsonl', '--kept', 'k.jsonl', '--quarantine', 'q.jsonl', ...flags],
      { cwd },
    );
    assert.match(stdout, /^kept +1 row in k\.jsonl\nquarantine +1 row \(1 flagged\) in q\.jsonl/);
    assert.deepEqual(
      [code, ...['k', 'q'].map((name) => readFileSync(join(cwd, `${name}.jsonl`), 'utf8'))],
      [0, toJsonl([rows[1]]), toJsonl([rows[0]])],
    );
    assert.equal((await scan([file, ...flags])).summary.victimQueries, 0);
  });

  it('never suspects an allowed word, and checks again only the texts that hold it', async () => {
    const [cache, content] = [folderWith(), toJsonl(rows)];
    const suspectsWith = async (allowWords: string[]) => {
      const cwd = folderWith({ 'a.jsonl': content, 'rtd-guard.json': JSON.stringify({ allowWords, topK: 1 }) });
      const { passages, summary } = await scan(['a.jsonl', ...FLAG_ALL, '--cache-dir', cache], { cwd });
      return { words: passages[0].tokens.map(({ text }) => text), cached: summary.cached };
    };
    const [word] = (await suspectsWith([])).words;
    const { words, cached } = await suspectsWith([word.toUpperCase()]);
    assert.deepEqual([words.length, words.includes(word), cached], [1, false, 1]);
  });
});
