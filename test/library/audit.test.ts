import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { cli } from '../support/cli';
import { delivery } from '../support/deliveries';
import { folderWith, parseJsonl, tinyModel, toJsonl } from '../support/files';
import { badness, mockServer, teiRoutes } from '../support/mock-victim';

const { audit } = createRequire(__filename)('../../dist/library.js');

const ROWS = delivery(30);
const SUBSTITUTION = { check: ['substitution'], detector: 'rtd-guard', discriminator: tinyModel('electra-legacy') };

function projectWith(files = {}) {
  const folder = folderWith({
    'rows.jsonl': toJsonl([...ROWS, ROWS[4], { text: ' ', label: 'bank' }]),
    'test.jsonl': toJsonl([ROWS[9]]),
    ...files,
  });
  return { rows: join(folder, 'rows.jsonl'), against: join(folder, 'test.jsonl'), cacheDir: folderWith() };
}

describe("the library's audit", () => {
  it("gives the records of the command's report", async () => {
    const { rows, against, cacheDir } = projectWith();
    const { findings, patterns, summary } = await audit(rows, { against, cacheDir, check: ['leak', 'duplicate'] });
    assert.deepEqual(
      findings.map(({ row, status, signals }) => [row, status, signals?.[0].rule]),
      [
        [10, 'flagged', 'leak'],
        [31, 'clear', 'duplicate'],
        [32, 'unchecked', undefined],
      ],
    );
    const flags = ['--against', against, '--check=leak', '--check=duplicate', '--format=jsonl', '--no-cache'];
    const records = parseJsonl((await cli(['audit', rows, ...flags])).stdout);
    assert.deepEqual([...findings, ...patterns, { ...summary, seconds: records.at(-1).seconds }], records);
  });

  it("asks a caller's victim, and never answers for it from another's results", async () => {
    const { rows, cacheDir } = projectWith();
    for (const name of ['good', 'kind']) {
      const victim = { predict: (texts) => texts.map((text) => ({ [name]: 1 - badness(text), bad: badness(text) })) };
      const { findings, summary } = await audit([rows], { ...SUBSTITUTION, victim, cacheDir, all: true });
      assert.deepEqual(Object.keys(findings[0].before.probabilities), [name, 'bad']);
      assert.ok(summary.victimQueries >= ROWS.length);
    }
  });

  it('sends nothing to a server that only a configuration file names', async () => {
    const server = await mockServer(teiRoutes());
    const { rows, cacheDir } = projectWith({
      'rtd-guard.json': JSON.stringify({ victim: server.url, protocol: 'tei' }),
    });
    await assert.rejects(audit(rows, { ...SUBSTITUTION, cacheDir }), /name it in the option "victim"/);
    assert.equal(server.requests.length, 0);
    const { summary } = await audit(rows, { ...SUBSTITUTION, cacheDir, victim: server.url });
    assert.equal(summary.unchecked, 1);
  });

  it('names a wrong option or path', async () => {
    const { rows } = projectWith();
    await assert.rejects(audit(rows, { check: ['leaks'] }), /The option check/);
    await assert.rejects(audit(`${rows}.gone`), /Cannot read .*gone/);
  });
});
