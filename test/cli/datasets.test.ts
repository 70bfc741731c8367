import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cli, scan, startCli, TINY, TINY_DEFAULT } from '../support/cli';
import { dataset, folderWith, parseJsonl, SAMPLE, toJsonl } from '../support/files';
import { until } from '../support/waiting';

describe('rtd-guard scan, on datasets', () => {
  const ROWS = toJsonl(Array.from({ length: 5000 }, (_, index) => ({ text: `the film was ${index}` })));

  it('finds the same in Parquet and in gzip as in JSONL, with no lines or columns in a binary file', async () => {
    const cwd = folderWith({ 'a.jsonl.gz': gzipSync(readFileSync(SAMPLE)) });
    const { passages } = await scan([SAMPLE, 'a.jsonl.gz', dataset('reviews.parquet'), ...TINY_DEFAULT], { cwd });
    const [plain, packed, binary] = [0, 24, 48].map((start) => passages.slice(start, start + 24));
    const gist = (some) =>
      some.map(({ row, id, label, maskedText, score }) => [row, id, label, maskedText, score.toFixed(5)]);
    assert.deepEqual([gist(packed), gist(binary)], [gist(plain), gist(plain)]);
    assert.deepEqual(
      [packed[1].tokens[0].line, binary[1].line, Object.keys(binary[1].tokens[0])],
      [2, undefined, ['text', 'start', 'end', 'replaced']],
    );
  });

  it('refuses damaged Parquet on which its library would hang, or end the process', async () => {
    const damaged = (changes: object) => Object.assign(readFileSync(dataset('reviews.parquet')), changes);
    const cwd = folderWith({ 'a.parquet': damaged({ 2448: 0o42 }), 'b.parquet': damaged({ 2679: 0o327 }) });
    const { code, stderr } = await scan(['.', ...TINY_DEFAULT], { cwd });
    assert.equal(code, 2);
    assert.match(stderr, /^error: .*a\.parquet: it is damaged.*more than it can hold.*b\.parquet: it is damaged/m);
  });

  it('refuses damaged Arrow on which its library would run out of memory', async () => {
    const damaged = Object.assign(readFileSync(dataset('types.arrow')), { 3429: 0o71, 3430: 0o273, 3431: 0o130 });
    const { code, passages } = await scan(['a.arrow', ...TINY_DEFAULT], { cwd: folderWith({ 'a.arrow': damaged }) });
    assert.notEqual(code, 0);
    assert.match(passages.at(-1).reason, /it is damaged.*more than it can hold/);
  });

  it("names a workbook's cells, and reads one example a line", async () => {
    const flags = [...TINY_DEFAULT, '--no-cache', '--all'];
    assert.match((await cli(['scan', dataset('openpyxl.xlsx'), ...flags])).stdout, /openpyxl\.xlsx, Sheet!A2: /);
    assert.match(
      (await cli(['scan', '-', '--input-format', 'lines', ...flags], { input: 'a\nb\n' })).stdout,
      /^2 rows/m,
    );
  });

  it('pilots, and says that the other rows were not checked', async () => {
    const cwd = folderWith({ 'a.jsonl': ROWS });
    const { passages, summary } = await scan(['a.jsonl', ...TINY_DEFAULT, '--sample', '50'], { cwd });
    assert.deepEqual([passages.length, summary.victimQueries, summary.forecast.victimQueries], [50, 100, 10_000]);
    assert.match(
      (await cli(['scan', 'a.jsonl', ...TINY_DEFAULT, '--no-cache', '--sample', '50'], { cwd })).stdout,
      /50 of 5,000 rows.*not checked[^]*time +about \d+ s/,
    );
  });

  it('resumes after a kill with the same passages, and leaves no half of a report', async () => {
    const cwd = folderWith({ 'a.jsonl': ROWS });
    const args = [
      'scan',
      'a.jsonl',
      ...TINY,
      '--all',
      '--format',
      'jsonl',
      '--output',
      'out.jsonl',
      '--cache-dir',
      folderWith(),
    ];
    const { child, ended } = startCli(args, { cwd });
    const written = () =>
      readdirSync(cwd)
        .filter((name) => name.endsWith('.tmp'))
        .flatMap((name) => readFileSync(join(cwd, name), 'utf8').match(/\n/g) ?? []).length;
    await until('some findings', () => written() > 300);
    child.kill('SIGKILL');
    await ended;
    const finished = written();
    assert.ok(!readdirSync(cwd).includes('out.jsonl'));

    await cli(args, { cwd });
    assert.deepEqual(readdirSync(cwd), ['a.jsonl', 'out.jsonl']);
    const resumed = parseJsonl(readFileSync(join(cwd, 'out.jsonl'), 'utf8'));
    const { cached, victimQueries } = resumed.pop();
    assert.ok(cached >= finished && cached < 5000 && victimQueries === 2 * (5000 - cached));
    assert.deepEqual(resumed, (await scan(['a.jsonl', ...TINY], { cwd })).passages);
  });
});

describe('rtd-guard fit victim @real', function () {
  this.timeout(600_000);

  it('writes a stand-in that scans and attacks take for their victim, and that reports own up to', async () => {
    const topics = {
      weather: ['Heavy rain', 'A cold wind', 'Thick fog', 'Fresh snow', 'A summer storm'],
      sport: ['The football match', 'A tennis final', 'The marathon', 'A cricket test', 'The boxing bout'],
    };
    const rows = Object.entries(topics).flatMap(([label, subjects]) =>
      subjects.flatMap((subject) =>
        ['is expected today', 'surprised the town', 'went on for hours', 'made the news'].map((rest) => ({
          text: `${subject} ${rest}.`,
          label,
        })),
      ),
    );
    const cwd = folderWith({ 'a.jsonl': toJsonl(rows) });
    const fitted = await cli(['fit', 'victim', 'a.jsonl', '--output', 'mine'], { cwd });
    assert.match(fitted.stdout, /sport \(20\), weather \(20\)[^]*accuracy +(100|9\d)\.\d%/, fitted.stderr);

    const { passages, summary } = await scan(['a.jsonl', ...TINY_DEFAULT, '--victim', 'mine'], { cwd });
    assert.ok(passages.filter(({ label, before }) => before.label === label).length >= 36);
    assert.deepEqual([summary.standIn, /^stand-in@\w+$/.test(summary.victim)], [true, true]);
    const attack = [
      'attack',
      'a.jsonl',
      '--victim',
      'mine',
      '--recipe',
      'deepwordbug',
      '--sample',
      '6',
      '--output',
      'log.csv',
      '--no-cache',
    ];
    assert.match((await cli(attack, { cwd })).stdout, /[1-6] successful/);
    const measured = await cli(
      [
        'eval',
        'log.csv',
        '--clean',
        'a.jsonl',
        '--victim',
        'mine',
        '--detector',
        'confidence',
        '--format',
        'json',
        '--no-cache',
      ],
      { cwd },
    );
    assert.equal(JSON.parse(measured.stdout).results[0].fooling, 1);
  });
});
