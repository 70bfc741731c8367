import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertClose } from '../support/assertions';
import { cli, scan, TINY } from '../support/cli';
import { folderWith, parseJsonl, ROOT, SAMPLE, toJsonl } from '../support/files';
import { serve } from '../support/loopback';
import { inferenceProcessesUnder } from '../support/processes';
import { run } from '../support/python';
import { CACHE } from '../support/tools';
import { until } from '../support/waiting';
import { sparkTools, startCluster } from './cluster';

const MODELS = join(CACHE, 'spark-models');

const sentences = parseJsonl(readFileSync(SAMPLE, 'utf8')).map(({ text }) => text);
/** Ids that a double would round, and rows that a careless pipe would split or drop. */
const ROWS = [
  ...Array.from({ length: 600 }, (_, row) => {
    const text = `${sentences[row % sentences.length]} Part ${row}.`;
    return `{"id": ${9007199254740993n + BigInt(row)}, "text": ${JSON.stringify(text)}}\n`;
  }),
  toJsonl([
    { id: 'lines', text: 'One line.\nAnother line,\u2028and a third 🙂.' },
    { id: 'empty', text: '' },
  ]),
  '\n{"id": "cut", "text": "A row that was cut sh\n',
].join('');

describe('the Spark job', () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let job: string;
  let hubRequests = 0;

  before(async () => {
    const unpacked = folderWith();
    const tarball = execSync(`npm pack --silent --pack-destination "${unpacked}"`, { cwd: ROOT, encoding: 'utf8' });
    execFileSync('tar', ['xzf', tarball.trim()], { cwd: unpacked });
    job = join(unpacked, 'package/spark/scan.py');
    assert.equal((await cli(['models', 'pull'], { env: { HF_HUB_CACHE: MODELS } })).code, 0);
    const hub = await serve((_, response) => response.writeHead(403).end(String(++hubRequests)));
    cluster = await startCluster({ HF_ENDPOINT: hub.url, HF_HOME: folderWith() });
  });
  after(() => cluster?.stop());

  const recordsIn = (folder: string) =>
    readdirSync(folder)
      .filter((name) => name.startsWith('part-'))
      .flatMap((name) => parseJsonl(readFileSync(join(folder, name), 'utf8')));

  it('passes its linter and its type checker', () => {
    run(join(sparkTools(), 'ruff'), 'check', '--no-cache', '--line-length', '120', join(ROOT, 'spark'));
    run(join(sparkTools(), 'mypy'), '--strict', '--cache-dir', folderWith(), join(ROOT, 'spark'));
  });

  it('reads and writes Parquet, which "import" takes in', async () => {
    const cwd = folderWith();
    const write = `import sys, pyarrow as a, pyarrow.parquet as p
p.write_table(a.table({'key': [2**60 + n for n in range(5)], 'review': [{'body': t} for t in ['a joy', 'dull', None, 'no plot', 'good']]}), sys.argv[1])`;
    run(join(sparkTools(), 'python'), '-c', write, join(cwd, 'rows.parquet'));
    const fields = ['--field', 'review.body', '--id-field', 'key'];
    const args = ['rows.parquet', 'out', '--models', folderWith(), ...fields, '--rows-per-task', '1', '--', ...TINY];
    const { code, log } = await cluster.submit(job, args, cwd);
    assert.equal(code, 0, log);
    assert.match(log, /"passages": 5, .*"unchecked": 1/);

    const read = "import sys, pyarrow.parquet as p; print(*sorted(p.read_table(sys.argv[1])['id'].to_pylist()))";
    const ids = run(join(sparkTools(), 'python'), '-c', read, join(cwd, 'out')).toString().trim();
    assert.equal(ids, [0n, 1n, 2n, 3n, 4n].map((n) => 2n ** 60n + n).join(' '));
    const own = [...TINY, ...fields, '--cache-dir', 'cache'];
    assert.match((await cli(['import', 'out', '--dataset', 'rows.parquet', ...own], { cwd })).stdout, /4 results/);
  });

  it('checks every turn of a chat, as one machine does', async () => {
    const cwd = folderWith({ 'chats.jsonl': readFileSync(join(SAMPLE, '../chats.jsonl')) });
    const [field, own] = [
      ['--field', 'messages[].content'],
      ['--detector', 'characters'],
    ];
    const args = ['chats.jsonl', 'out', '--models', folderWith(), '--output-format', 'jsonl', '--rows-per-task', '10'];
    const { code, log } = await cluster.submit(job, [...args, ...field, '--', ...own], cwd);
    assert.equal(code, 0, log);
    const factsOf = (records) =>
      records
        .map(({ id, field: path, part, status, signals = [] }) =>
          [id, path, part, status, signals.map(({ rule }) => rule)].join(),
        )
        .sort();
    const local = factsOf((await scan(['chats.jsonl', ...field, ...own], { cwd })).passages);
    assert.deepEqual(factsOf(recordsIn(join(cwd, 'out'))), local);
    assert.match(local.join('\n'), /tool,clear,injection/);
  });

  it('fails, and leaves no results, if the command fails or ends without its summary', async () => {
    const cwd = folderWith({ 'rows.jsonl': toJsonl([{ id: 1, text: 'a joy' }]) });
    for (const [args, cause] of [
      [[], /exit code 2\):[^]*Cannot download the model/],
      [['--node', 'false'], /did not finish \(exit code 1\)/],
    ] as const) {
      const { code, log } = await cluster.submit(job, ['rows.jsonl', 'out', '--models', folderWith(), ...args], cwd);
      assert.notEqual(code, 0);
      assert.match(log, cause);
      assert.ok(!existsSync(join(cwd, 'out/_SUCCESS')));
      assert.equal((await cli(['import', 'out', '--cache-dir', 'cache'], { cwd })).code, 2);
      execFileSync('rm', ['-rf', join(cwd, 'out')]);
    }
  });

  it('gets the findings of one machine, each once, although a worker is killed in mid-task', async () => {
    const cwd = folderWith({ 'rows.jsonl': ROWS });
    const args = ['rows.jsonl', 'out', '--models', MODELS, '--output-format', 'jsonl', '--rows-per-task', '100'];
    const submitted = cluster.submit(job, args, cwd);
    const committed = join(cwd, 'out/_temporary/0');
    const [doomed] = cluster.workers;
    const hasCommitted = () => existsSync(committed) && readdirSync(committed).some((name) => name.startsWith('task_'));
    const early = await Promise.race([
      submitted,
      until('a finished task', hasCommitted, 300_000).then(() => undefined),
    ]);
    assert.equal(early?.log.slice(-5000), undefined);
    await until('the next to be under way', () => inferenceProcessesUnder(doomed.pid).length > 0);
    doomed.stop();
    const { code, log } = await submitted;
    assert.equal(code, 0, log);
    assert.match(log, /Starting task \d+\.1 in stage/, 'No task had a second attempt.');
    assert.equal(hubRequests, 0);

    const local = await scan(['rows.jsonl'], { cwd });
    const byId = (records) => records.toSorted((a, b) => String(a.id).localeCompare(String(b.id)));
    const [theirs, ours] = [byId(recordsIn(join(cwd, 'out'))), byId(local.passages)];
    const facts = ({ id, status, text, maskedText }) => ({ id, status, text, maskedText });
    assert.deepEqual(theirs.map(facts), ours.map(facts));
    assertClose(
      theirs.map(({ score = 0 }) => score),
      ours.map(({ score = 0 }) => score),
      1e-4,
    );
    assert.match(theirs.find(({ id }) => id === undefined).source, /cut sh/);
    const [summary] = recordsIn(join(cwd, 'out/_summary'));
    assert.ok(summary.flagged > 0);
    for (const key of ['passages', 'flagged', 'unchecked', 'victim']) assert.equal(summary[key], local.summary[key]);

    const imported = await cli(['import', 'out', '--dataset', 'rows.jsonl', '--cache-dir', 'cache'], { cwd });
    assert.equal(imported.code, 0, imported.stderr);
    const again = await scan(['rows.jsonl', '--cache-dir', 'cache'], { cwd });
    assert.deepEqual([again.summary.victimQueries, again.passages.map(facts)], [0, local.passages.map(facts)]);
  });
});
