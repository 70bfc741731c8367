/**
 * Scans one JSONL file in PyTorch, on the command line and in a real editor, in turns, with the cache off. Prints whether
 * they agree and how fast each is, and exits 1 if we disagree or are slower. docs/benchmarks.md has the method.
 */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { printTable } from '../src/cli/table';
import { itemAt } from '../src/core/failure';
import type { Prediction } from '../src/core/models';
import { runInExtensionHost } from '../test/editor/support/extension-host';
import { folderWith, ROOT } from '../test/support/files';
import type { EditorRun } from './parity-in-editor';

interface Flags {
  readonly python: string;
  readonly baseline: string;
  readonly discriminator: string;
  readonly rounds: string;
}

interface Run {
  readonly rate: number;
  /** The rows that were flagged, from 0. */
  readonly flagged: readonly number[];
  readonly rows?: readonly { maskedText: string; probabilities: number[] }[];
}

const THRESHOLD = 0.09;
const TOLERANCE = 1e-4;

function execute(program: string, args: readonly string[]): { records: unknown[]; stderr: string } {
  const { stdout, stderr, status, error } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1e9 });
  if (error || stdout === '') throw new Error(`${program} failed with ${String(error ?? status)}: ${stderr}`);
  return {
    records: stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line) as unknown),
    stderr,
  };
}

function inPyTorch(file: string, { python, baseline, discriminator }: Flags): Run {
  const { stderr, ...output } = execute(python, [baseline, file, '--discriminator', discriminator]);
  const records = output.records as { maskedText: string; score: number; before: number[]; after: number[] }[];
  return {
    rate: Number(/([\d.]+) texts\/s/.exec(stderr)?.[1]),
    flagged: records.flatMap(({ score }, row) => (score > THRESHOLD ? [row] : [])),
    rows: records.map(({ maskedText, before, after }) => ({ maskedText, probabilities: [...before, ...after] })),
  };
}

function onCommandLine(file: string, { discriminator }: Flags): Run {
  const args = [
    join(ROOT, 'dist/cli.js'),
    'scan',
    file,
    '--discriminator',
    discriminator,
    '--format',
    'jsonl',
    '--all',
    '--no-cache',
  ];
  const began = performance.now();
  const passages = execute(process.execPath, args).records.slice(0, -1) as {
    status: string;
    maskedText: string;
    before: Prediction;
    after: Prediction;
  }[];
  return {
    rate: (1000 * passages.length) / (performance.now() - began),
    flagged: passages.flatMap(({ status }, row) => (status === 'flagged' ? [row] : [])),
    rows: passages.map(({ maskedText, before, after }) => ({
      maskedText,
      probabilities: [before, after].flatMap(({ probabilities }) => Object.values(probabilities)),
    })),
  };
}

function inEditor(file: string, { discriminator }: Flags): Promise<EditorRun> {
  return runInExtensionHost<EditorRun>(join(__dirname, 'parity-in-editor.ts'), {
    workspace: folderWith({ 'data.jsonl': readFileSync(file) }),
    settings: { 'rtdGuard.discriminator': discriminator, 'rtdGuard.cacheDir': folderWith() },
  });
}

function compare(run: Run, expected: Run): { ratio: number; agrees: boolean; cells: string[] } {
  const pairs = run.rows?.map((row, index) => [row, itemAt(expected.rows ?? [], index)] as const) ?? [];
  const otherMasks = pairs.filter(([a, b]) => a.maskedText !== b.maskedText).length;
  const gap = pairs
    .flatMap(([a, b]) => a.probabilities.map((value, index) => Math.abs(value - itemAt(b.probabilities, index))))
    .reduce((a, b) => Math.max(a, b), 0);
  const sameRows = run.flagged.join() === expected.flagged.join();
  const ratio = run.rate / expected.rate;
  const details = run.rows ? [String(otherMasks), gap.toExponential(1)] : [];
  return {
    ratio,
    agrees: sameRows && otherMasks === 0 && gap <= TOLERANCE,
    cells: [
      run.rate.toFixed(1),
      ratio.toFixed(2),
      `${run.flagged.length}, ${sameRows ? 'the same' : 'OTHER'} rows`,
      ...details,
    ],
  };
}

async function main(file: string, flags: Flags): Promise<void> {
  const table = [['round', 'runner', 'rows/s', 'ratio', 'flagged', 'other masks', 'largest gap']];
  for (let round = 1; round <= Number(flags.rounds); round++) {
    const expected = inPyTorch(file, flags);
    table.push([String(round), 'PyTorch', expected.rate.toFixed(1), '1.00', String(expected.flagged.length)]);
    for (const [name, run] of Object.entries({
      'command line': onCommandLine(file, flags),
      editor: await inEditor(file, flags),
    })) {
      const { ratio, agrees, cells } = compare(run, expected);
      table.push([String(round), name, ...cells]);
      if (!agrees || !(ratio >= 1)) process.exitCode = 1;
    }
  }
  printTable(table);
}

void new Command()
  .argument('<file>', 'JSONL with a "text" field')
  .option('--python <program>', 'a Python that has torch and transformers', 'python3')
  .option('--baseline <script>', 'the PyTorch implementation', join(__dirname, 'baseline.py'))
  .option('--discriminator <model>', 'for all three', 'distilbert/distilbert-base-uncased')
  .option('--rounds <count>', 'how many times each runs', '3')
  .action(main)
  .parseAsync();
