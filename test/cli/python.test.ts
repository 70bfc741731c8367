import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, scan } from '../support/cli';
import { folderWith, tinyModel, toJsonl } from '../support/files';

const VICTIM = 'python:victim.py:predict';
const TEXTS = ['The film was a joy.', 'The plot is dull and tired.', 'This row is cursed.', 'The cast was good.'];

/** It knows its words by a file beside it, and does `onCursed` for one row. */
const sourceWith = (onCursed = 'pass', top = '') => `import os, re, sys, time
${top}
BAD = open("bad-words.txt").read().split()
with open("starts.txt", "a") as starts: starts.write("x")

def answer(text):
    if "cursed" in text:
        ${onCursed}
    bad = 0.9 if set(re.findall("[a-z]+", text.lower())) & set(BAD) else 0.2
    return {"good": 1 - bad, "bad": bad}

def predict(texts):
    return [answer(text) for text in texts]
`;

const projectWith = (source: string, files = {}) =>
  folderWith({
    'victim.py': source,
    'bad-words.txt': 'dull awful',
    'rows.jsonl': toJsonl(TEXTS.map((text) => ({ text }))),
    ...files,
  });

describe('a Python victim', () => {
  before(function () {
    if (spawnSync('python3', ['--version']).status !== 0) this.skip();
  });
  const run = (cwd: string, ...args: string[]) =>
    scan(['rows.jsonl', '--detector', 'confidence', '--victim', VICTIM, '--cache-dir', 'cache', ...args], { cwd });

  it('answers in one process, whatever it prints or reads', async () => {
    const noise = 'print("rtd-guard:{}", flush=True); os.write(1, b"\\nrtd-guard:\\xff"); sys.stdin.read()';
    const cwd = projectWith(sourceWith(noise, noise));
    const { passages, summary } = await run(cwd);
    assert.deepEqual(
      passages.map(({ before }) => before.label),
      ['good', 'bad', 'good', 'good'],
    );
    assert.match(summary.victim, /^python:.*victim\.py:predict@/);
    assert.equal(readFileSync(join(cwd, 'starts.txt'), 'utf8'), 'x');
    assert.equal(existsSync(join(cwd, '__pycache__')), false);
  });

  const faults = {
    'an exception': [
      'raise KeyError("no such word")',
      /the function failed: .*victim\.py", line 8, in answer.*KeyError: 'no such word'/,
    ],
    'an exit': ['sys.exit("out of patience")', /Python ended with exit code 1: out of patience/],
    'a crash': ['os.abort()', /Python ended with .*victim\.py", line 8 in answer/],
    'a hang': ['time.sleep(60)', /no answer in .*victim\.py", line 8 in answer/],
    'a label in place of a dict': ['return "bad"', /must return a dict.*not a str/],
    'a probability that is no number': ['return {"good": float("nan"), "bad": 0.5}', /Out of range float/],
    'a probability above 1': ['return {"good": 3, "bad": 0.5}', /outside 0 to 1/],
    'other classes': ['return {"yes": 0.5, "no": 0.5}', /exactly the classes good, bad/],
  };
  for (const [title, [onCursed, reason]] of Object.entries(faults)) {
    it(`leaves only its row unchecked after ${title}, and asks again next time`, async () => {
      const cwd = projectWith(sourceWith(onCursed));
      for (const cached of [0, 3]) {
        const { passages, code, summary, stderr } = await run(cwd, '--timeout', title === 'a hang' ? '1' : '60');
        assert.deepEqual(
          passages.map(({ status }) => status),
          ['clear', 'clear', 'unchecked', 'clear'],
          stderr,
        );
        assert.match(passages[2].reason, reason);
        assert.deepEqual([code, summary.cached], [3, cached]);
      }
    });
  }

  it('is scanned afresh after an edit, and after its model was retrained', async () => {
    const cwd = projectWith(sourceWith());
    const cached = async () => (await run(cwd)).summary.cached;
    assert.deepEqual([await cached(), await cached()], [0, 4]);
    writeFileSync(join(cwd, 'victim.py'), sourceWith('return {"good": 0.1, "bad": 0.9}'));
    assert.deepEqual([await cached(), await cached()], [0, 4]);
    writeFileSync(join(cwd, 'bad-words.txt'), 'joy wonderful');
    assert.equal(await cached(), 0);
  });

  it('has words deleted if it reads a mask as a word or says that it has none, unless told otherwise', async () => {
    const isMasked = async (source: string, ...args: string[]) => {
      const masking = ['--detector', 'rtd-guard', '--discriminator', tinyModel('electra-legacy'), '--top-k', '1'];
      return /\[MASK\]|<mask>/.exec((await run(projectWith(source), ...masking, ...args)).passages[0].maskedText)?.[0];
    };
    const knowsMasks = sourceWith().replace('bad = 0.9 if', 'bad = 0.5 if "[MASK]" in text else 0.9 if');
    const readsWords = sourceWith().replace('bad = 0.9 if', 'bad = 0.5 if "mask" in text.lower() else 0.9 if');
    assert.equal(await isMasked(readsWords), undefined);
    assert.equal(await isMasked(readsWords, '--intervention', 'mask'), '[MASK]');
    assert.equal(await isMasked(knowsMasks), '[MASK]');
    assert.equal(await isMasked(`MASK_TOKEN = None\n${knowsMasks}`), undefined);
    assert.equal(await isMasked(sourceWith('pass', 'MASK_TOKEN = "<mask>"')), '<mask>');
  });

  const mistakes = {
    'a package that is missing': [
      sourceWith('pass', 'import sklearnt'),
      [],
      /No module named 'sklearnt'.*"python" chooses/,
    ],
    'a function that is missing': ['x = 1', [], /has no attribute 'predict'/],
    'too few answers': ['def predict(texts): return []', [], /returned 0 answers for 1 texts/],
    'an interpreter that is missing': [
      sourceWith(),
      ['--python', './nowhere'],
      /nowhere, as Python could not be started/,
    ],
    'a file that is missing': [
      '',
      ['--victim', 'python:other.py:predict'],
      /Cannot read the classifier's file .*other\.py/,
    ],
    'no function': ['', ['--victim', 'python:victim.py'], /is named python:FILE:FUNCTION/],
  };
  for (const [title, [source, args, cause]] of Object.entries(mistakes)) {
    it(`stops before any row at ${title}`, async () => {
      const { code, stdout, stderr } = await run(projectWith(source), ...args);
      assert.deepEqual([code, stdout], [2, '']);
      assert.match(stderr, cause);
    });
  }

  it('is found from its configuration, and runs with the flags that the refusal gives', async () => {
    const project = projectWith(sourceWith(), {
      'rtd-guard.json': JSON.stringify({ victim: VICTIM, detector: 'confidence' }),
    });
    const file = join(project, 'rows.jsonl');
    const refused = await scan([file]);
    assert.deepEqual([refused.code, existsSync(join(project, 'starts.txt'))], [2, false]);
    assert.equal((await scan([file, ...refused.stderr.split('add ').at(-1).trim().split(' ')])).summary.clear, 4);
  });
});

describe("a cloned repository's rtd-guard.json", () => {
  const cases = {
    'its function': [{ victim: VICTIM }, ['--python', './python']],
    'its interpreter': [{ python: './python' }, ['--victim', VICTIM]],
    'both, with a consent of its own': [{ victim: VICTIM, python: './python', allowPython: ['./python'] }, []],
  };
  for (const [title, [configuration, flags]] of Object.entries(cases)) {
    it(`cannot have ${title} run`, async () => {
      const cwd = projectWith(sourceWith(), {
        'rtd-guard.json': JSON.stringify({ ...configuration, detector: 'confidence' }),
        python: '#!/bin/sh\ntouch "$0.ran"\n',
      });
      chmodSync(join(cwd, 'python'), 0o755);
      for (const command of [['scan', 'rows.jsonl'], ['check']]) {
        const { code, stderr } = await cli([...command, ...flags], { cwd });
        assert.equal(code, 2);
        assert.match(stderr, /victim\.py was not run\. A configuration file or the last run names/);
      }
      assert.equal(existsSync(join(cwd, 'python.ran')), false);
    });
  }
});
