// What GitHub requires is from its page "SARIF support for code scanning", and from "SARIF results exceed one or more limits".
import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { Random } from '../../src/core/statistics/random';
import { cli } from '../support/cli';
import { dataset, folderWith, toJsonl } from '../support/files';
import { fileWith, judge, reportOn } from '../support/scans';

const SCHEMA = require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const isValid = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
  JSON.parse(readFileSync(SCHEMA, 'utf8')),
);

function runIn(log: string) {
  assert.ok(isValid(JSON.parse(log)), JSON.stringify(isValid.errors));
  return JSON.parse(log).runs[0];
}

const runOn = async (file: string, settings = {}) => runIn(await reportOn(file, 'sarif', { all: false, ...settings }));
const fileOf = (texts: string[]) => fileWith('a.jsonl', toJsonl(texts.map((text, id) => ({ id, text }))));
const fingerprintsIn = ({ results }) => results.map((result) => result.partialFingerprints.primaryLocationLineHash);
const byCharacters = (cwd: string, ...paths: string[]) =>
  cli(['scan', ...paths, '--detector', 'characters', '--format', 'sarif', '--no-cache'], { cwd });

describe('a SARIF report', () => {
  let file: string;
  before(async () => {
    const texts = ['[go](command:evil){0}dreadfulness', 'sheer dreadfulness', 'calm', 'still', 'quiet', 'poison'];
    file = fileWith('a b#.jsonl', `${toJsonl(texts.map((text) => ({ text })))}{"text": cut}\n`);
    await judge(file, { 1: { verdict: 'fine' }, 2: { verdict: 'fine' }, 3: { verdict: 'attack' } });
  });

  it('leaves out what is clear or judged fine, unless all is asked for', async () => {
    const rowsOf = ({ results }) =>
      results.map(({ properties, level, suppressions }) => `${properties.row} ${level} ${suppressions.length}`);
    assert.deepEqual(rowsOf(await runOn(file)), ['1 warning 0', '4 note 0', '6 note 0', '7 note 0']);
    assert.deepEqual(rowsOf(await runOn(file, { all: true })).slice(1, 5), [
      '2 warning 1',
      '3 none 1',
      '4 note 0',
      '5 none 0',
    ]);
  });

  it('makes no link of a text, and is held to a schema that can refuse', async () => {
    const log = await reportOn(file, 'sarif');
    assert.ok(runIn(log).results[0].locations[0].message.text.includes('\\[go\\](command:evil){{0}}'));
    assert.ok(!isValid(JSON.parse(log.replace('"warning"', '"alarm"'))));
  });

  it('has all that GitHub requires, also for unchecked rows, binary files and without the texts', async () => {
    const binary = await runOn(dataset('reviews.parquet'), { all: true });
    assert.match(binary.results[1].message.text, /^row 2: /);
    for (const run of [binary, await runOn(file), await runOn(file, { withText: false })]) {
      assert.equal(new Set(fingerprintsIn(run)).size, run.results.length);
      for (const { ruleId, locations, partialFingerprints } of run.results) {
        const { startLine, startColumn, endLine, endColumn } = locations[0].physicalLocation.region;
        assert.ok([startLine, startColumn, endLine, endColumn].every((number) => number >= 1));
        assert.match(partialFingerprints.primaryLocationLineHash, /^[0-9a-f]{16}:\d+$/);
        const { shortDescription, fullDescription, help } = run.tool.driver.rules.find(({ id }) => id === ruleId);
        assert.ok([shortDescription, fullDescription, help].every(({ text }) => /^.{20,1024}$/.test(text)));
      }
    }
  });

  it('knows a result again after rows were inserted and renumbered, and tells identical rows apart', async () => {
    const [same, other] = ['sheer dreadfulness', 'more dreadfulness'];
    const before = await runOn(fileOf([same, other, same]));
    const after = await runOn(fileOf(['new dreadfulness', same, 'calm', other, 'calm', same]));
    assert.equal(new Set(fingerprintsIn(before)).size, 3);
    assert.deepEqual(fingerprintsIn(after).slice(1), fingerprintsIn(before));
    assert.match(before.results[0].partialFingerprints['text/v1'], /^[0-9a-f]{32}$/);
  });

  it("names a file from the top of its repository, however it was named, and by a link's target", async () => {
    const top = folderWith({ '.git/HEAD': '', 'data/a b.txt': 'wor\u200Bse', 'tools/x': '' });
    symlinkSync(join(top, 'data'), join(top, 'tools/link'), 'junction');
    for (const path of ['../data/a b.txt', join(top, 'data/a b.txt'), 'link/a b.txt']) {
      const [{ locations }] = runIn((await byCharacters(join(top, 'tools'), path)).stdout).results;
      assert.equal(locations[0].physicalLocation.artifactLocation.uri, 'data/a%20b.txt');
    }
  });

  it('keeps the worst 5,000, and says how many it left out', async () => {
    const texts = Array.from({ length: 5200 }, (_, row) => ({
      text: `row ${row}${'\u200B'.repeat(row < 200 ? 1 : 2)}`,
    }));
    const { stdout, stderr, code } = await byCharacters(folderWith({ 'a.jsonl': toJsonl(texts) }), 'a.jsonl');
    const { results, properties, invocations } = runIn(stdout);
    assert.deepEqual([code, results.length, results[0].properties.row, properties.resultsLeftOut], [1, 5000, 201, 200]);
    for (const notice of [stderr, invocations[0].toolExecutionNotifications[0].message.text]) {
      assert.match(notice, /the worst 5,000 of 5,200 results, and leaves out 200/);
    }
  });

  it('keeps all that fits in 10 MB under gzip, and no more', async () => {
    const packs = await reportOn(fileOf(Array(4000).fill(`${'悲'.repeat(990)}\u202E`)), 'sarif');
    assert.deepEqual([Buffer.byteLength(packs) > 10e6, runIn(packs).results.length], [true, 4000]);

    const random = new Random(1);
    const noise = () => String.fromCharCode(...Array.from({ length: 990 }, () => 0x4e00 + random.below(20_000)));
    const log = await reportOn(fileOf(Array.from({ length: 5000 }, () => `${noise()}\u202E`)), 'sarif');
    const [{ results, properties }, { length }] = [runIn(log), gzipSync(log)];
    assert.ok(length > 9e6 && length < 10e6 && properties.resultsLeftOut > 0);
    assert.equal(results.length + properties.resultsLeftOut, 5000);
  });
});
