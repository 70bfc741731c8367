import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DiskCache } from '../../src/store/disk-cache';
import { pack } from '../../src/store/packing';
import { recorder } from '../support/fakes';
import { folderWith, ROOT } from '../support/files';
import { until } from '../support/waiting';

describe('the result cache', () => {
  const results = new Map([['text', { score: 0.625 }]]);
  let cacheDir, file, observer;
  const open = (cacheSize?: number) => new DiskCache({ cacheDir, cacheSize }, observer);
  const recalled = (identity = 'detector') => open().recall(identity, ['text', 'other']);
  const store = () => open().store('detector', results);
  beforeEach(() => {
    [cacheDir, observer] = [folderWith(), recorder()];
    store();
    file = join(cacheDir, readdirSync(cacheDir)[0]);
  });

  /** Another process, which stores batches of 50 and prints the number of each once it is in. */
  function startWriter(identity: string, batches: number, shell = '') {
    const script = `const { DiskCache } = require('./src/store/disk-cache');
      const cache = new DiskCache({ cacheDir: process.argv[1] }, { notice: ({ message }) => console.error(message) });
      for (let batch = 0; batch < ${batches}; batch++) {
        const entries = Array.from({ length: 50 }, (_, index) => [batch + ' ' + index, { noise: require('crypto').randomBytes(900).toString('hex') }]);
        cache.store('${identity}', new Map(entries));
        require('fs').writeSync(1, batch + '\\n');
      }`;
    const command = [process.execPath, '--require', 'tsx/cjs', '--eval', script, cacheDir];
    const [program, ...args] = shell ? ['sh', '-c', `${shell}; exec "$@"`, 'sh', ...command] : command;
    const child = spawn(program, args, { cwd: ROOT });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    const keys = () =>
      output.stdout.match(/\d+/g).flatMap((batch) => Array.from({ length: 50 }, (_, index) => `${batch} ${index}`));
    return { child, output, keys, ended: once(child, 'close') };
  }

  it('keeps evidence by detector and text', () => {
    assert.deepEqual(recalled(), results);
    assert.equal(recalled('another').size, 0);
  });

  it('serves nothing that was altered on disk', () => {
    const bytes = readFileSync(file);
    bytes[2 * 4096 - 8] ^= 1; // The table's first page is filled from its end.
    writeFileSync(file, bytes);
    assert.equal(recalled().size, 0);
  });

  it('gives every token back exactly, in half the bytes of its JSON', () => {
    const tokens = Array.from({ length: 30 }, (_, index) => ({
      ...{ start: 5 * index, end: 5 * index + 4, word: index >> 1, logOdds: Math.fround(Math.sin(index)) },
    }));
    const suspects = [{ ...tokens[9], logOdds: Math.PI }, tokens[2]];
    const evidence = { score: 0.1, masking: { tokens, suspects }, reading: { tokens: [], suspects } };
    open().store('detector', new Map([['text', evidence]]));
    assert.deepEqual(recalled().get('text'), evidence);
    assert.ok(pack(Buffer.from('key'), evidence).length < JSON.stringify(evidence).length / 2);
  });

  it("removes an older version's file, which holds the user's text", () => {
    writeFileSync(join(cacheDir, 'evidence-3.sqlite'), 'old');
    store();
    assert.deepEqual(readdirSync(cacheDir), [basename(file)]);
  });

  it('starts afresh when it is damaged', () => {
    writeFileSync(file, 'garbage'.repeat(999));
    assert.equal(recalled().size, 0);
    store();
    assert.deepEqual(recalled(), results);
  });

  it('outlives the lock of a killed process', () => {
    mkdirSync(`${file}.lock`);
    utimesSync(`${file}.lock`, 1, 1);
    assert.deepEqual(recalled(), results);
  });

  it('is shared by two processes at once, and loses nothing of either', async () => {
    const writers = { one: startWriter('one', 60), two: startWriter('two', 60) };
    await Promise.all(Object.values(writers).map(({ ended }) => ended));
    for (const [identity, { keys }] of Object.entries(writers)) {
      assert.equal(open().recall(identity, keys()).size, 3000);
    }
  });

  it('keeps all that was stored before a kill, whenever that comes', async () => {
    const stored = new Map<string, string[]>();
    for (let round = 0; round < 6; round++) {
      const { child, output, keys, ended } = startWriter(`round ${round}`, Infinity);
      await until('a later batch in each round', () => output.stdout && keys().length > 50 * round);
      // The log exists only in mid-write. Mocha cannot time out a loop that never yields.
      const deadline = Date.now() + 30_000;
      let isWriting = false;
      while (!isWriting && Date.now() < deadline) {
        isWriting = statSync(`${file}-wal`, { throwIfNoEntry: false })?.size > 0;
      }
      child.kill('SIGKILL');
      assert.ok(isWriting);
      await ended;
      stored.set(`round ${round}`, keys());
      rmSync(`${file}.lock`, { recursive: true, force: true }); // To save the wait for it to go stale
    }
    for (const [identity, keys] of stored) assert.equal(open().recall(identity, keys).size, keys.length);
    assert.deepEqual(observer.notices, []);
  });

  it('costs only time when it cannot be written', () => {
    cacheDir = join(file, 'below-a-file');
    store();
    assert.equal(recalled().size, 0);
  });

  it('costs only time when the disk fills, and keeps what it had', async function () {
    if (process.platform === 'win32') this.skip();
    const { output, ended } = startWriter('more', 30, 'ulimit -f 1000');
    assert.deepEqual(await ended, [0, null]);
    assert.match(output.stderr, /^The result cache .* costs only time\.\n$/);
    assert.deepEqual(recalled(), results);
  });

  it('drops its oldest entries to stay near its cap, and warns when those are its own', () => {
    const cache = open(0.1);
    for (let index = 0; index < 400; index++) {
      cache.store('detector', new Map([[`text ${index}`, { maskedText: randomBytes(700).toString('hex') }]]));
    }
    assert.deepEqual([...cache.recall('detector', ['text 0', 'text 399']).keys()], ['text 399']);
    assert.ok(statSync(file).size < 150_000);
    assert.deepEqual(
      observer.notices.map(({ message }) => /does not fit in the result cache/.test(message)),
      [true],
    );
  });
});
