/** The three ways to scan a file that bench/parity.ts compares. None of them has cached results. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Prediction } from '../src/core/models';
import { runInExtensionHost } from '../test/editor/support/extension-host';
import { folderWith, ROOT } from '../test/support/files';

export interface Setup {
  readonly file: string;
  readonly python: string;
  readonly baseline: string;
  readonly discriminator: string;
}

export interface Run {
  /** Seconds, once the models are loaded. */
  readonly scanning: number;
  /** Seconds, from the start. */
  readonly whole: number;
  /** The rows that were flagged, from 0. */
  readonly flagged: readonly number[];
  readonly rows?: readonly { maskedText: string; probabilities: number[] }[];
}

const THRESHOLD = 0.09;
const START = { 'start.txt': 'Start.' };

export function inPyTorch({ file, python, baseline, discriminator }: Setup): Run {
  const { seconds, stderr, records } = execute(python, [baseline, file, '--discriminator', discriminator]);
  const results = records as { maskedText: string; score: number; before: number[]; after: number[] }[];
  return {
    scanning: results.length / Number(/([\d.]+) texts\/s/.exec(stderr)?.[1]),
    whole: seconds,
    flagged: results.flatMap(({ score }, row) => (score > THRESHOLD ? [row] : [])),
    rows: results.map(({ maskedText, before, after }) => ({ maskedText, probabilities: [...before, ...after] })),
  };
}

export function onCommandLine({ file, discriminator }: Setup): Run {
  const command = [
    join(ROOT, 'dist/cli.js'),
    'scan',
    ...['--detector', 'rtd-guard', '--discriminator', discriminator],
    '--format',
    'jsonl',
    '--all',
    '--no-cache',
  ];
  const { seconds, records } = execute(process.execPath, [...command, file]);
  const start = execute(process.execPath, [...command, folderWith(START)]);
  const passages = records.slice(0, -1) as {
    status: string;
    maskedText: string;
    before: Prediction;
    after: Prediction;
  }[];
  return {
    scanning: seconds - start.seconds,
    whole: seconds,
    flagged: passages.flatMap(({ status }, row) => (status === 'flagged' ? [row] : [])),
    rows: passages.map(({ maskedText, before, after }) => ({
      maskedText,
      probabilities: [before, after].flatMap(({ probabilities }) => Object.values(probabilities)),
    })),
  };
}

export function inEditor({ file, discriminator }: Setup): Promise<Run> {
  return runInExtensionHost<Run>(join(__dirname, 'parity-in-editor.ts'), {
    workspace: folderWith({ ...START, 'data.jsonl': readFileSync(file) }),
    settings: {
      'rtdGuard.detector': 'rtd-guard',
      'rtdGuard.discriminator': discriminator,
      'rtdGuard.cacheDir': folderWith(),
    },
  });
}

function execute(program: string, args: readonly string[]): { records: unknown[]; stderr: string; seconds: number } {
  const began = performance.now();
  const { stdout, stderr, status, error } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 1e9 });
  if (error || stdout === '') throw new Error(`${program} failed with ${String(error ?? status)}: ${stderr}`);
  const seconds = (performance.now() - began) / 1000;
  return {
    seconds,
    stderr,
    records: stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line) as unknown),
  };
}
