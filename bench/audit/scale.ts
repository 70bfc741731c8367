/** Speed and memory of the dataset rules, on the real encoder, beside a default scan in the same run. */
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { group } from 'd3-array';
import { DATASET_CHECKS } from '../../src/checks';
import type { Labelled } from '../../src/core/query';
import { Random } from '../../src/core/statistics/random';
import { count } from '../../src/core/wording/phrases';
import type { Summary } from '../../src/reports/summary';
import { ROOT, rowsIn, toJsonl } from '../data';
import { printTable } from '../tables';
import { peakUsageOf } from '../usage';

const CLI = join(ROOT, 'dist/cli.js');
const { values: flags } = parseArgs({
  options: { data: { type: 'string', default: '' }, release: { type: 'string', default: CLI } },
});
const RULES = DATASET_CHECKS.map(({ rule }) => rule).filter(({ tasks }) => tasks?.includes('classification') !== false);
const scratch = mkdtempSync(join(tmpdir(), 'rtd-guard-audit-'));

/** Distinct questions in Banking77's 77 classes: each is the start of one of a class's questions, and the end of another. */
function spliced(rows: readonly Labelled[], wanted: number, random: Random): Labelled[] {
  const byLabel = group(rows, ({ label }) => label);
  const made = new Map<string, Labelled>();
  while (made.size < wanted) {
    const { text, label } = random.pick(rows);
    const [first, second] = [text.split(' '), random.pick(byLabel.get(label) ?? []).text.split(' ')];
    const joined = [
      ...first.slice(0, 1 + random.below(first.length)),
      ...second.slice(random.below(second.length)),
    ].join(' ');
    made.set(joined, { text: joined, label });
  }
  return [...made.values()];
}

async function run(
  cli: string,
  command: string,
  rows: readonly Labelled[],
  ...args: string[]
): Promise<{ seconds: number; megabytes: number }> {
  const file = join(scratch, 'rows.jsonl');
  writeFileSync(file, toJsonl(rows));
  const child = spawn(
    process.execPath,
    [cli, command, file, '--format', 'jsonl', '--cache-dir', join(scratch, `${rows.length}`), ...args],
    { stdio: ['ignore', 'pipe', 'ignore'] },
  );
  const began = performance.now();
  let lastLine = '{}';
  createInterface(child.stdout).on('line', (line) => (lastLine = line));
  const { megabytes } = await peakUsageOf(child);
  if ((JSON.parse(lastLine) as Partial<Summary>).passages !== rows.length) {
    throw new Error(`${command} did not finish.`);
  }
  return { seconds: (performance.now() - began) / 1000, megabytes };
}

async function main(): Promise<void> {
  const [source, random] = [await rowsIn(join(flags.data, 'clean/banking77_train.csv')), new Random(0)];
  const test = join(scratch, 'test.jsonl');
  writeFileSync(test, toJsonl(source.slice(0, 2000)));
  const audit = (rows: number): ReturnType<typeof run> =>
    run(CLI, 'audit', spliced(source, rows, random), '--against', test, ...RULES.flatMap(({ id }) => ['--check', id]));
  const [scan, small, large] = [
    await run(flags.release, 'scan', spliced(source, 2000, random)),
    await audit(20_000),
    await audit(200_000),
  ];
  const [scanRate, auditRate] = [2000 / scan.seconds, 200_000 / large.seconds];
  printTable('The dataset rules', [
    ['', 'Measured', 'Target'],
    [
      'Rows a second, over those of a default scan',
      `${(auditRate / scanRate).toFixed(1)} (${auditRate.toFixed(0)} and ${scanRate.toFixed(0)})`,
      '5 or more',
    ],
    ['Memory at 200,000 rows', `${count(large.megabytes)} MB`, 'under 1,500 MB'],
    [
      'Time of 200,000 rows, over that of 20,000',
      `${(large.seconds / small.seconds).toFixed(1)} (${large.seconds.toFixed(0)} s and ${small.seconds.toFixed(0)} s)`,
      '13 or less',
    ],
  ]);
}

void main().finally(() => rmSync(scratch, { recursive: true }));
