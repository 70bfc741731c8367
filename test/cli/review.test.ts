import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { cli, scan, TINY_DEFAULT } from '../support/cli';
import { delivery } from '../support/deliveries';
import { folderWith, tinyModel, toJsonl } from '../support/files';
import { mockServer, teiRoutes } from '../support/mock-victim';

const ALL_FLAGGED = [...TINY_DEFAULT, '--threshold', '-50', '--cache-dir', 'cache'];
const TEXTS = ['the film was a dull joy', 'no good \u001b[2J plot', 'that cast can not save it'];

describe('rtd-guard review', () => {
  const workspace = () => folderWith({ 'rows.jsonl': toJsonl([...TEXTS, TEXTS[0]].map((text) => ({ text }))) });
  const review = (cwd: string, input: string) => cli(['review', 'rows.jsonl', ...ALL_FLAGGED], { cwd, input });
  const worstFirst = async (cwd: string) =>
    (await scan(['rows.jsonl', ...ALL_FLAGGED], { cwd })).passages.slice(0, 3).sort((a, b) => b.score - a.score);

  it('asks once for each text, the worst first, and takes notes, an undo and a slip of the finger', async () => {
    const cwd = workspace();
    const { code, stdout, stderr } = await review(cwd, 'm\nz\nwhat\nA Ask the vendor.\nfine\nu\n');
    assert.equal(code, 0, stderr);
    assert.match(stdout, /judged now +1 attack, 1 fine, 1 unsure\nleft to judge +0\nnext .*export/);
    assert.ok(!stderr.includes('\u001b'));
    assert.deepEqual(
      (await worstFirst(cwd)).map(({ verdict, note }) => [verdict, note]),
      [
        ['attack', 'Ask the vendor.'],
        ['fine', undefined],
        ['unsure', undefined],
      ],
    );
  });

  it("judges the rest of an audit's pattern with a star, and takes that back as one", async () => {
    const rows = delivery(9);
    const cwd = folderWith({ 'rows.jsonl': toJsonl([...rows, rows[8]]), 'test.jsonl': toJsonl(rows.slice(0, 3)) });
    const flags = ['rows.jsonl', '--against=test.jsonl', '--check=leak', '--check=duplicate', '--no-cache'];
    const { stdout, stderr } = await cli(['review', ...flags], { cwd, input: 'f\nu*\nz\na*\nq\n' });
    assert.match(stderr, /pattern +3 rows are left[^]*pattern +2 rows are left/);
    assert.match(stdout, /judged now +2 attack, 1 fine\nleft to judge +1/);
    assert.match((await cli(['audit', ...flags], { cwd })).stderr, /"export", which go by this audit/);
  });

  it('asks about an error before a warning, wherever they stand', async () => {
    const rows = delivery(3);
    const cwd = folderWith({ 'rows.jsonl': toJsonl([rows[0], ...rows]), 'test.jsonl': toJsonl([rows[2]]) });
    const flags = ['rows.jsonl', '--against=test.jsonl', '--check=leak', '--check=duplicate', '--no-cache'];
    const { stderr } = await cli(['review', ...flags], { cwd, input: '\n\n' });
    assert.match(stderr, /1 of 2 +rows\.jsonl:4[^]*2 of 2 +rows\.jsonl:2/);
  });

  it('names a twin by its row where the whole file is one line', async () => {
    const rows = [...delivery(3), delivery(3)[0]];
    const cwd = folderWith({ 'one.json': JSON.stringify(rows), 'many.json': JSON.stringify(rows, null, 2) });
    const shown = async (file: string) =>
      (await cli(['review', file, '--check=duplicate', '--no-cache'], { cwd })).stderr;
    assert.match(await shown('one.json'), /It repeats row 1\./);
    assert.match(await shown('many.json'), /It repeats line 2\./);
  });

  it('keeps what was judged when its input ends, and goes on from there', async () => {
    const cwd = workspace();
    assert.match((await review(cwd, 'f\n')).stdout, /run this again/);
    await review(cwd, 'a\nq\n');
    assert.deepEqual(
      (await worstFirst(cwd)).map(({ verdict }) => verdict),
      ['fine', 'attack', undefined],
    );
  });

  it('never says that nothing is left of a file that it could not read', async () => {
    const { code, stderr } = await review(folderWith({ 'rows.jsonl': '{"number": 1}\n' }), '');
    assert.deepEqual([code, /no field looks like text/.test(stderr)], [2, true]);
  });
});

describe('--save', () => {
  it('keeps the options for later commands, with folders that can move, and drops those of the last server', async () => {
    const cwd = folderWith({
      'data/rows.jsonl': toJsonl([{ text: TEXTS[0] }]),
      'data/rtd-guard.json': '{ // Ours.\n"victim": "http://127.0.0.1:1", "protocol": "tei", "topK": 2}',
    });
    cpSync(tinyModel('bert-classifier'), join(cwd, 'model'), { recursive: true });
    const saved = await cli(['check', 'data/rows.jsonl', '--victim', 'model', '--detector', 'confidence', '--save'], {
      cwd,
    });
    assert.match(saved.stdout, /saved in .*rtd-guard\.json/, saved.stderr);
    const text = readFileSync(join(cwd, 'data/rtd-guard.json'), 'utf8');
    assert.deepEqual(
      [parse(text), text.includes('// Ours.')],
      [{ version: 2, victim: '../model', topK: 2, detector: 'confidence' }, true],
    );
    assert.ok((await scan(['data/rows.jsonl'], { cwd })).summary.victim.startsWith(join(cwd, 'model')));
  });

  it('writes no URL that may hold a key', async () => {
    const [cwd, server] = [folderWith(), await mockServer(teiRoutes())];
    const flags = ['--victim', `${server.url}?key=secret`, '--protocol', 'tei', '--detector', 'confidence', '--save'];
    assert.match((await cli(['check', ...flags], { cwd })).stderr, /may hold a key/);
    assert.deepEqual(readdirSync(cwd), []);
  });
});
