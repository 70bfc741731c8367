import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readAttackLog } from '../../src/eval/attack-log';
import { cli, startCli, TINY } from '../support/cli';
import { folderWith, ROOT, tinyModel, toJsonl } from '../support/files';
import { serve } from '../support/loopback';
import { mockHub } from '../support/mock-hub';

const WORDS = 'the film was a joy dull tired plot that cast good bad no'.split(' ');
const rows = (count: number) =>
  toJsonl(
    Array.from({ length: count }, (_, row) => ({
      text: `${[1, 3, 7, 13, 29, 59].map((step) => WORDS[Math.floor(row / step + step) % WORDS.length]).join(' ')} w${row}`,
    })),
  );
const QUICK = ['--detector', 'characters', '--no-cache'];
const VICTIM = ['--victim', tinyModel('bert-classifier'), '--no-cache'];
const EXPORT = ['export', 'rows.jsonl', '--kept', 'old', '--quarantine', 'older'];
const TOO_LARGE = /error: .*(Cannot write|not saved).*larger than this system allows/;

const workspace = (files = {}) => folderWith({ 'rows.jsonl': rows(400), old: 'whole', older: 'whole', ...files });

function contentsOf(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'latin1')]));
}

/** Runs the command where no file may pass 1 kB. The system then takes a part of a write, as it does on a full disk. */
async function limited(args: string[], cwd: string, { input = '', redirect = '', env = {} } = {}) {
  const script = `ulimit -f 1; exec "$@" ${redirect}`;
  const command = ['-c', script, 'bash', process.execPath, join(ROOT, 'dist/cli.js'), ...args];
  const child = spawn('bash', command, { cwd, env: { ...process.env, ...env } });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

describe('a file that a virus scanner holds', () => {
  /** Each of the first renames fails, as on Windows. The clock leaps, so that no time is spent waiting. */
  const held = (renames: number) => {
    const scanner = `const fs = require('node:fs'), { renameSync } = fs, { now } = Date; let tries = 0;
      Date.now = () => now() + 100 * tries;
      fs.renameSync = (...paths) => {
        if (tries++ < ${renames}) throw Object.assign(new Error('EPERM'), { code: 'EPERM' });
        renameSync(...paths);
      };`;
    return { NODE_OPTIONS: `--require ${JSON.stringify(join(folderWith({ 'a.js': scanner }), 'a.js'))}` };
  };
  const REPORT = ['scan', 'rows.jsonl', '--all', '--format', 'csv', '--output', 'old', ...QUICK];

  it('for a moment is still put in place, as a report and as verdicts', async () => {
    const cwd = workspace();
    assert.equal((await cli(REPORT, { cwd, env: held(5) })).code, 0);
    await cli(['review', 'rows.jsonl', ...TINY, '--threshold=-1', '--no-cache'], {
      cwd,
      env: held(5),
      input: 'fine\n',
    });
    const { old, 'rtd-guard.verdicts': verdicts } = contentsOf(cwd);
    assert.match(old + verdicts, /^file,row,[^]*"verdict":"fine"/);
  });

  it('for good is left whole under the name that the error gives', async () => {
    const cwd = workspace();
    const { code, stderr } = await cli(REPORT, { cwd, env: held(Infinity) });
    const [, draft] = /another program has it open\. What was to be there is whole, in (.*)\.\n/.exec(stderr);
    assert.deepEqual([code, readFileSync(draft, 'utf8').split('\n').length, contentsOf(cwd).old], [2, 402, 'whole']);
  });
});

describe('a command that cannot write', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  const LONG = 'x'.repeat(2000);
  const COMMANDS = {
    'an export': [[...EXPORT, ...QUICK]],
    'a report': [['scan', 'rows.jsonl', '--all', '--format', 'csv', '--output', 'old', ...QUICK]],
    'a calibration': [['calibrate', 'rows.jsonl', '--false-alarms', '5%', '--detector', 'confidence', ...VICTIM]],
    'a verdict': [['review', 'rows.jsonl', ...TINY, '--threshold=-1', '--no-cache'], `fine ${LONG}\n`],
    'a fitted detector': [['fit', 'mle', 'rows.jsonl', '--output', 'fitted', ...VICTIM]],
    'a fitted discriminator': [
      ['fit', 'discriminator', 'rows.jsonl', '--output', 'fitted', '--encoder', tinyModel('roberta-masked')],
    ],
  };
  for (const [title, [args, input]] of Object.entries(COMMANDS)) {
    it(`${title} says why, exits 2, and leaves the old files and no others`, async () => {
      const cwd = workspace({
        'rtd-guard.json': `// ${LONG}\n{}`,
        'rtd-guard.verdicts': '{"format":"rtd-guard verdicts","version":1}\n',
        ...Object.fromEntries(
          ['detector.json', 'head.json', 'head.safetensors'].map((name) => [`fitted/${name}`, '{}']),
        ),
      });
      const before = contentsOf(cwd);
      const { code, stderr } = await limited(args, cwd, { input });
      assert.match(stderr, TOO_LARGE);
      assert.equal(code, 2);
      assert.deepEqual(contentsOf(cwd), before);
    });
  }

  it('an attack log keeps its whole rows, and goes on later', async () => {
    const cwd = workspace();
    const args = [
      'attack',
      'rows.jsonl',
      '--recipe',
      'deepwordbug',
      '--sample',
      '20',
      '--output',
      'log.csv',
      ...VICTIM,
    ];
    const { code, stderr } = await limited(args, cwd);
    assert.match(stderr, TOO_LARGE);
    assert.equal(code, 2);
    assert.ok((await readAttackLog(join(cwd, 'log.csv'))).length > 0);
    await cli(args, { cwd });
    assert.equal((await readAttackLog(join(cwd, 'log.csv'))).length, 20);
  });

  it('a download says why, and goes on later', async () => {
    const hub = await mockHub({ 'org/model': tinyModel('bert-classifier') });
    try {
      const { code, stderr } = await limited(['models', 'pull', 'org/model'], workspace(), { env: hub.env });
      assert.match(stderr, /error: .*(larger than this system allows|file too large)/);
      assert.equal(code, 2);
      assert.equal((await cli(['models', 'pull', 'org/model'], { env: hub.env })).code, 0);
    } finally {
      hub.close();
    }
  });

  it('the cache says so, and scans all the same', async () => {
    const args = ['scan', 'rows.jsonl', ...TINY, '--threshold', '9', '--cache-dir', 'cache'];
    const cwd = workspace();
    const { code, stdout, stderr } = await limited(args, cwd);
    assert.match(stderr, /The result cache in cache failed/);
    assert.deepEqual([code, /400 clear/.test(stdout)], [0, true]);
    assert.doesNotMatch((await cli(args, { cwd })).stderr, /failed/);
  });

  it('the end of a redirected report does not pass for success', async () => {
    const args = ['scan', 'rows.jsonl', '--format', 'html', ...QUICK];
    const { code, stderr } = await limited(args, workspace(), { redirect: '> old' });
    assert.match(stderr, TOO_LARGE);
    assert.equal(code, 2);
  });

  it('to a full disk says so, and exports neither file', async function () {
    if (!existsSync('/dev/full')) this.skip();
    const cwd = workspace({ 'rows.jsonl': toJsonl([{ text: 'a fine film' }, { text: 'a fi\u200bne film' }]) });
    const before = contentsOf(cwd);
    const { code, stderr } = await cli([...EXPORT.with(-1, '/dev/full'), ...QUICK], { cwd });
    assert.match(stderr, /error: Cannot write \/dev\/full: the disk is full/);
    assert.deepEqual([code, contentsOf(cwd)], [2, before]);
  });

  it('to a closed pipe says so, and loses no results if that only took notes', async () => {
    const closing = (name: 'stdout' | 'stderr') => {
      const { child, ended } = startCli(['scan', 'rows.jsonl', ...QUICK], { cwd: workspace() });
      child[name].destroy();
      return ended;
    };
    const [results, notes] = [await closing('stdout'), await closing('stderr')];
    assert.match(results.stderr, /error: Cannot write to standard output: .* closed the pipe/);
    assert.deepEqual([results.code, notes.code, /400 clear/.test(notes.stdout)], [2, 0, true]);
  });

  const LOG = join(ROOT, 'test/fixtures/released/inputs/attacks.csv');
  for (const args of [EXPORT, ['scan', 'rows.jsonl', '--output', 'old'], ['eval', LOG, '--output', 'old']]) {
    it(`for Ctrl+C says so, exits 2, and leaves the old files and no others: ${args[0]}`, async () => {
      const cwd = workspace();
      const before = contentsOf(cwd);
      let hadDraft = false;
      // The victim never answers, so the command is surely at work when the signal comes.
      const server = await serve(() => {
        hadDraft = readdirSync(cwd).some((name) => name.endsWith('.tmp'));
        child.kill('SIGINT');
      });
      const victim = ['--victim', server.url, '--protocol', 'tei', '--detector', 'confidence', '--no-cache'];
      const { child, ended } = startCli([...args, ...victim], { cwd });
      const { code, stderr } = await ended;
      server.close();
      assert.match(stderr, /error: The (scan|command) was interrupted/);
      assert.deepEqual([hadDraft, code, contentsOf(cwd)], [true, 2, before]);
    });
  }
});
