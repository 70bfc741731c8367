/** One scan of a JSONL file, by PyTorch or by the built command, with no cached results. */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Prediction } from '../../src/core/scoring/prediction';
import { ROOT } from '../data';
import { peakUsageOf } from '../usage';

export interface Run {
  /** From the start of the process. */
  readonly seconds: number;
  readonly firstOutput: number;
  /** The whole command less its start. */
  readonly scanning: number;
  readonly megabytes: number;
  readonly rows: readonly { maskedText: string | undefined; probabilities: number[] }[];
}

/** @param startUp the seconds that it takes over one row. */
export async function inPyTorch(python: string, args: readonly string[], startUp = 0): Promise<Run> {
  const { records, ...run } = await execute(python, args);
  const results = records as { maskedText: string; before: number[]; after: number[] }[];
  return {
    ...run,
    scanning: run.seconds - startUp,
    rows: results.map(({ maskedText, before, after }) => ({ maskedText, probabilities: [...before, ...after] })),
  };
}

/** @param startUp the seconds that a scan of one row takes with the same flags. */
export async function onCommandLine(args: readonly string[], startUp = 0, checkout = ROOT): Promise<Run> {
  const command = [
    join(checkout, 'dist/cli.js'),
    'scan',
    '--format',
    'jsonl',
    '--no-cache',
    '--device',
    'cpu',
    ...args,
  ];
  const { records, seconds, firstOutput, megabytes } = await execute(process.execPath, command);
  const passages = records.slice(0, -1) as { maskedText?: string; before?: Prediction; after?: Prediction }[];
  const rows = passages.map(({ maskedText, before, after }) => ({
    maskedText,
    probabilities: [before, after].flatMap((answer) => Object.values(answer?.probabilities ?? {})),
  }));
  return { seconds, firstOutput, megabytes, scanning: seconds - startUp, rows };
}

async function execute(
  program: string,
  args: readonly string[],
): Promise<Omit<Run, 'rows' | 'scanning'> & { records: unknown[] }> {
  const began = performance.now();
  const elapsed = (): number => (performance.now() - began) / 1000;
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let [stdout, firstOutput] = ['', Infinity];
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    stdout += chunk;
    firstOutput = Math.min(firstOutput, elapsed());
  });
  const [stderr, { megabytes }] = await Promise.all([text(child.stderr), peakUsageOf(child)]);
  if (stdout === '') throw new Error(`${program} failed: ${stderr}`);
  const records = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as unknown);
  return { seconds: elapsed(), firstOutput, megabytes, records };
}
