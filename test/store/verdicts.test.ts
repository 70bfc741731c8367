import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { mock } from 'node:test';
import { waitForLock } from '../../src/disk/lock';
import { anchorOf } from '../../src/store/reviews';
import { Verdicts } from '../../src/store/verdicts';
import { recorder } from '../support/fakes';
import { ROOT, toJsonl } from '../support/files';
import { readPath } from '../support/reading';
import { fileWith, judge, SEEN } from '../support/scans';
import { until } from '../support/waiting';

const ROWS = ['one', 'two', 'three'].map((word, id) => ({ id, text: `Row ${word}`, label: 'good' }));
const dataFile = () => fileWith('a.jsonl', toJsonl(ROWS));
const beside = (file: string, name = 'rtd-guard.verdicts') => join(dirname(file), name);

async function reviewed(file: string, observer = recorder()) {
  const reviews = new Verdicts(observer).reviewsIn(file);
  const held = (await readPath(file)).map((passage) => reviews.of(anchorOf(passage)));
  const lapsed = reviews.lapsed().map(({ id, verdict }) => [id, verdict]);
  return { held, lapsed, verdicts: held.map((review) => review?.verdict) };
}

describe('verdicts', () => {
  it('are refused at the first try where no lock can be made, as on a read-only disk', async () => {
    // It is what the library of locks writes with.
    const gracefulFs = createRequire(require.resolve('proper-lockfile'))('graceful-fs');
    const mkdir = mock.method(gracefulFs, 'mkdir', (_, done) => done(Object.assign(new Error(), { code: 'EROFS' })));
    await assert.rejects(waitForLock(dataFile(), {}), { code: 'EROFS' }).finally(() => mkdir.mock.restore());
    assert.equal(mkdir.mock.callCount(), 1);
  });

  it('of version 1 open whole, answer what a scan finds, and stay as they are', async () => {
    const rules = ['characters', 'substitution', 'label', 'unchecked'];
    const file = dataFile();
    writeFileSync(beside(file), readFileSync(join(ROOT, 'test/fixtures/stored/verdicts-1.jsonl')));
    assert.deepEqual((await reviewed(file)).held, [
      { verdict: 'attack', rules, note: 'Was "first".' },
      { verdict: undefined, note: 'Ask the vendor.' },
      { verdict: 'fine', rules },
    ]);
    const before = readFileSync(beside(file), 'utf8').trimEnd().split('\n').slice(1);
    writeFileSync(file, toJsonl([...ROWS, { text: 'Row four' }]));
    await judge(file, { 3: { verdict: 'drop' } });
    const after = readFileSync(beside(file), 'utf8').split('\n');
    assert.deepEqual([JSON.parse(after[0]).version, before.filter((line) => !after.includes(line))], [2, []]);
  });

  it("of version 1 hold on a tool's export, whose first annotation was then taken for the label", async () => {
    const file = fileWith('a.json', readFileSync(join(ROOT, 'test/fixtures/annotations/ls-majority.json')));
    const { key, label } = anchorOf((await readPath(file))[0]);
    const record = { key, label: 'Negative', verdict: 'attack', file: 'a.json', row: 1, at: '2025-01-01T00:00:00Z' };
    writeFileSync(beside(file), toJsonl([{ format: 'rtd-guard verdicts', version: 1 }, record]));
    const { verdicts, lapsed } = await reviewed(file);
    assert.deepEqual([label, verdicts[0], lapsed], ['Positive', 'attack', []]);
  });

  it('take neither of two corrections that a merge has left', async () => {
    const file = dataFile();
    const target = { ...anchorOf((await readPath(file))[0]), file, rules: [], correction: 'bad' };
    await new Verdicts(recorder()).give([target], {});
    assert.equal((await reviewed(file)).held[0].correction, 'bad');
    appendFileSync(beside(file), readFileSync(beside(file), 'utf8').replace(/.*\n/, '').replace('"bad"', '"mixed"'));
    const [{ verdict, correction }] = (await reviewed(file)).held;
    assert.deepEqual([verdict, correction], ['mislabelled', undefined]);
  });

  it('leave room for what later versions of a line hold', async () => {
    const [file, observer] = [dataFile(), recorder()];
    await judge(file, { 0: { verdict: 'mislabelled' } });
    const later =
      readFileSync(beside(file), 'utf8').replace('"verdict":', '"corrected":"bad","verdict":') + '{"type":"draw"}\n';
    writeFileSync(beside(file), later);
    await judge(file, { 1: { verdict: 'fine' } });
    assert.deepEqual(
      [(await reviewed(file, observer)).verdicts, observer.notices],
      [['mislabelled', 'fine', undefined], []],
    );
    assert.match(readFileSync(beside(file), 'utf8'), /(?=[^]*"corrected":"bad")(?=[^]*\{"type":"draw"\})/);
  });

  it('are sorted lines under a version, with none of the text', async () => {
    const file = dataFile();
    await judge(file, { 0: { verdict: 'fine' }, 1: { verdict: 'attack' }, 2: { verdict: 'unsure' } });
    const [header, ...lines] = readFileSync(beside(file), 'utf8').trimEnd().split('\n');
    assert.deepEqual([JSON.parse(header).version, lines.length, lines], [2, 3, lines.toSorted()]);
    assert.doesNotMatch(lines.join(), /Row/);
  });

  it('follow their rows into another order, name and format', async () => {
    const file = dataFile();
    await judge(file, { 0: { verdict: 'attack' }, 2: { verdict: 'fine' } });
    renameSync(file, beside(file, 'b.csv'));
    writeFileSync(beside(file, 'b.csv'), 'text,label\nRow three,good\nRow one,Good\nRow two,good\n');
    const { verdicts, lapsed } = await reviewed(beside(file, 'b.csv'));
    assert.deepEqual([verdicts, lapsed], [['fine', 'attack', undefined], []]);
  });

  it('lapse when the text or the label changes, and hold again if it changes back', async () => {
    const file = dataFile();
    await judge(file, { 0: { verdict: 'fine' }, 1: { verdict: 'mislabelled' } });
    writeFileSync(
      file,
      toJsonl([
        { ...ROWS[0], text: 'Row one!' },
        { ...ROWS[1], label: 'bad' },
      ]),
    );
    const { verdicts, lapsed } = await reviewed(file);
    assert.deepEqual(
      [verdicts, lapsed.sort()],
      [
        [undefined, undefined],
        [
          ['0', 'fine'],
          ['1', 'mislabelled'],
        ],
      ],
    );
    await judge(file, { 0: { verdict: 'attack' } });
    assert.deepEqual((await reviewed(file)).lapsed, [['1', 'mislabelled']]);
    writeFileSync(file, toJsonl(ROWS));
    assert.deepEqual((await reviewed(file)).verdicts, ['fine', 'mislabelled', undefined]);
  });

  it("are undone in turn, notes too, but never over another window's later word", async () => {
    const file = dataFile();
    await judge(file, { 0: { verdict: 'unsure', note: 'Hm.' } });
    const window = await judge(file, { 0: { verdict: 'attack' }, 1: { verdict: 'fine' } });
    await judge(file, { 1: { verdict: 'attack' } });
    await Promise.all([window.undo(), window.undo()]);
    assert.deepEqual((await reviewed(file)).held, [
      { verdict: 'unsure', rules: SEEN, note: 'Hm.' },
      { verdict: 'attack', rules: SEEN },
      undefined,
    ]);
    await assert.rejects(window.undo(), /nothing to undo/);
  });

  it('survive two processes that write at once, and are killed meanwhile', async () => {
    const file = dataFile();
    const writers = ['a', 'b'].map((name) => {
      const script = join(ROOT, 'test/support/judge-forever.ts');
      const child = spawn(process.execPath, ['--require', 'tsx/cjs', script, file, name], { cwd: ROOT });
      const writer = { child, saved: '', closed: once(child, 'close') };
      child.stdout.on('data', (keys: Buffer) => (writer.saved += keys.toString()));
      return writer;
    });
    await until('both to write', () => writers.every(({ saved }) => saved.length > 40));
    for (const { child } of writers) child.kill('SIGKILL');
    await Promise.all(writers.map(({ closed }) => closed));
    const records = (await judge(file, { 0: { verdict: 'fine' } })).recordsFor(file);
    const confirmed = writers.flatMap(({ saved }) => saved.split('\n').slice(0, -1));
    assert.deepEqual(
      confirmed.filter((key) => !records.has(key)),
      [],
    );
    assert.equal((await reviewed(file)).verdicts[0], 'fine');
  });

  for (const style of ['merge', 'diff3']) {
    it(`survive a conflict in git, and show where its sides differ: ${style}`, async () => {
      const file = dataFile();
      const versionAfter = async (name: string, changes) => {
        await judge(file, changes);
        renameSync(beside(file), beside(file, name));
        writeFileSync(beside(file), readFileSync(beside(file, 'base')));
      };
      await versionAfter('base', { 0: { verdict: 'unsure' } });
      await versionAfter('ours', { 0: { verdict: 'attack', note: 'Ours.' }, 1: { verdict: 'fine' } });
      await versionAfter('theirs', { 0: { verdict: 'fine' }, 2: { verdict: 'mislabelled' } });
      const merge = ['-c', `merge.conflictStyle=${style}`, 'merge-file', 'ours', 'base', 'theirs'];
      assert.throws(() => execFileSync('git', merge, { cwd: dirname(file) }));
      renameSync(beside(file, 'ours'), beside(file));
      assert.match(readFileSync(beside(file), 'utf8'), /^<{7}/m);

      await judge(file, { 0: { note: 'Both.' } });
      assert.doesNotMatch(readFileSync(beside(file), 'utf8'), /^<{7}/m);
      assert.deepEqual((await reviewed(file)).held, [
        { verdict: 'unsure', conflict: ['attack', 'fine'], rules: SEEN, note: 'Both.' },
        { verdict: 'fine', rules: SEEN },
        { verdict: 'mislabelled', rules: SEEN },
      ]);
      await judge(file, { 0: { verdict: 'attack' } });
      assert.deepEqual((await reviewed(file)).held[0], { verdict: 'attack', rules: SEEN, note: 'Both.' });
    });
  }

  it('keep a line that cannot be read, and say so', async () => {
    const [file, observer] = [dataFile(), recorder()];
    await judge(file, { 0: { verdict: 'fine' } });
    appendFileSync(beside(file), '{"key":"cut sh');
    await judge(file, { 1: { verdict: 'fine' } });
    assert.deepEqual((await reviewed(file, observer)).verdicts, ['fine', 'fine', undefined]);
    assert.match(readFileSync(beside(file), 'utf8'), /cut sh\n/);
    assert.match(observer.notices[0].message, /1 line that cannot be read/);
  });

  it('of a later version are neither read nor replaced', async () => {
    const [file, later] = [dataFile(), '{"format":"rtd-guard verdicts","version":3}\n'];
    writeFileSync(beside(file), later);
    await assert.rejects(judge(file, { 0: { verdict: 'fine' } }), /has version 3.*Update RTD-Guard/);
    assert.equal(readFileSync(beside(file), 'utf8'), later);
  });
});
