import assert from 'node:assert/strict';
import { startCli, TINY_DEFAULT } from '../support/cli';
import { parseJsonl } from '../support/files';
import { until } from '../support/waiting';

describe('scan -', () => {
  const start = (...args: string[]) =>
    startCli(['scan', '-', '--format', 'jsonl', '--all', '--no-cache', ...TINY_DEFAULT, ...args], { input: null });

  it('answers each row while the pipe stays open, under its id', async () => {
    const { child, output, ended } = start();
    for (const id of ['9007199254740993', '9007199254740995']) {
      child.stdin.write(`{"id": ${id}, "text": "the film was a dull joy"}\n`);
      await until(`the answer to ${id}`, () => output.stdout.includes(`"id":"${id}"`));
    }
    child.stdin.end();
    assert.equal(parseJsonl((await ended).stdout).at(-1).passages, 2);
  });

  it('ends with its error although the pipe stays open', async () => {
    const { child, ended } = start('--victim', './nowhere');
    child.stdin.write('{"text": "the film was a dull joy"}\n');
    assert.equal((await ended).code, 2);
  });

  it('stops reading while nobody reads its results', async () => {
    const { child, ended } = start('--detector', 'characters');
    child.stdout.pause();
    const row = `{"text": "${'a dull joy '.repeat(100)}"}\n`;
    let written = 0;
    // No event says that a process has stopped reading, so only a silence can show it.
    const drains = () =>
      new Promise((resolve) => {
        const timer = setTimeout(resolve, 3000, false);
        child.stdin.once('drain', () => resolve(!clearTimeout(timer)));
      });
    while (written < 50_000 && (child.stdin.write(row) || (await drains()))) written++;
    assert.ok(written < 5000, `It took ${written} rows.`);
    child.stdout.resume();
    child.stdin.end();
    assert.equal(parseJsonl((await ended).stdout).at(-1).passages, written + 1);
  });
});
