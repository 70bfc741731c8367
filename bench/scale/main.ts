/** Time and memory of `scan` as files grow. With the argument `formats`, of 200,000 rows in each format instead. */
import { execFileSync, spawn } from 'node:child_process';
import { createReadStream, createWriteStream, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { sum } from 'd3-array';
import type { Summary } from '../../src/reports/summary';
import { virtualEnvironment } from '../../test/support/python';
import { ROOT } from '../data';
import { peakUsageOf, type Usage } from '../usage';
import { writeRows } from './rows';

const ROWS = 200_000;
const MODELS = join(ROOT, 'test/fixtures/models');
const scratch = mkdtempSync(join(tmpdir(), 'rtd-guard-scale-'));

interface Run extends Usage, Pick<Summary, 'passages' | 'cached' | 'victimQueries' | 'seconds'> {
  readonly cacheMegabytes: number;
}

async function scan(name: string, cache: string): Promise<Run> {
  const models = [
    '--detector',
    'rtd-plus',
    '--discriminator',
    join(MODELS, 'electra-safetensors'),
    '--victim',
    join(MODELS, 'bert-classifier'),
  ];
  const flags = ['--threads', '1', '--format', 'jsonl', '--cache-dir', join(scratch, cache), '--cache-size', '8000'];
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli.js'), 'scan', join(scratch, name), ...models, ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let lastLine = '';
  createInterface(child.stdout).on('line', (line) => (lastLine = line));
  const peak = await peakUsageOf(child);
  const { passages, unchecked, cached, victimQueries, seconds } = JSON.parse(lastLine) as Summary;
  if (unchecked > 0) throw new Error(`${unchecked} passages of ${name} were not checked.`);
  const cacheBytes = sum(readdirSync(join(scratch, cache)), (file) => statSync(join(scratch, cache, file)).size);
  const run = { passages, cached, victimQueries, seconds, ...peak, cacheMegabytes: Math.round(cacheBytes / 1e6) };
  console.log(name, JSON.stringify(run));
  return run;
}

async function compareSizes(): Promise<void> {
  const runOf = async (rows: number): Promise<Run> => {
    await writeRows(join(scratch, `${rows}.jsonl`), rows);
    return scan(`${rows}.jsonl`, `cache-${rows}`);
  };
  const [idle, small] = [await runOf(300), await runOf(ROWS)];
  const again = await scan(`${ROWS}.jsonl`, `cache-${ROWS}`);
  const large = await runOf(10 * ROWS);
  const beyond = ({ megabytes }: Run): number => megabytes - idle.megabytes;
  console.table({
    'MB beyond the models, at 200,000 rows': { measured: beyond(small), target: 'under 500' },
    'time of 10 times the rows': { measured: (large.seconds / small.seconds).toFixed(2), target: 'about 10' },
    'the same in processor time': {
      measured: (large.processorSeconds / small.processorSeconds).toFixed(2),
      target: 'about 10',
    },
    'memory beyond the models, of 10 times the rows': {
      measured: (beyond(large) / beyond(small)).toFixed(2),
      target: 'under 2',
    },
    'queries of a rescan': { measured: again.victimQueries, target: '0' },
  });
}

/** All but the first find their results in the cache, so what differs is the reading. */
async function compareFormats(): Promise<void> {
  const pathOf = (extension: string): string => join(scratch, `rows.${extension}`);
  for (const layout of ['jsonl', 'json', 'csv'] as const) await writeRows(pathOf(layout), ROWS, layout);
  await pipeline(createReadStream(pathOf('jsonl')), createGzip(), createWriteStream(pathOf('jsonl.gz')));
  execFileSync(join(virtualEnvironment('tables'), 'python'), [join(__dirname, 'convert.py'), pathOf('jsonl')], {
    stdio: 'inherit',
  });
  for (const extension of ['jsonl', 'jsonl', 'jsonl.gz', 'json', 'csv', 'parquet', 'xlsx']) {
    await scan(`rows.${extension}`, 'cache');
  }
}

void (process.argv[2] === 'formats' ? compareFormats() : compareSizes()).finally(() =>
  rmSync(scratch, { recursive: true }),
);
