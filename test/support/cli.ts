import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { DEFAULTS } from '../../src/core/options';
import { folderWith, parseJsonl, ROOT, tinyModel } from './files';

/** The paper's detector, on tiny models. */
export const TINY = [
  '--detector',
  'rtd-guard',
  '--discriminator',
  tinyModel('electra-legacy'),
  '--victim',
  tinyModel('bert-classifier'),
];

/**
 * The default detector, which must be named since a discriminator of one's own would choose `rtd-plus`. To this one every
 * word is odd, but for those that are allowed.
 */
export const TINY_DEFAULT = [
  '--detector',
  DEFAULTS.detector,
  '--discriminator',
  tinyModel('bert-masked'),
  '--victim',
  tinyModel('bert-classifier'),
];

interface Surroundings {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Null leaves the pipe open. */
  readonly input?: string | null;
}

/** Starts the built command. `output` grows as it writes, and `ended` resolves with all of it. */
export function startCli(args: readonly string[], { cwd = folderWith(), env, input = '' }: Surroundings = {}) {
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli.js'), ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
  }
  child.stdin.on('error', () => undefined);
  if (input !== null) child.stdin.end(input);
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code: code as number | null, ...output })) };
}

export function cli(args: readonly string[], surroundings?: Surroundings) {
  return startCli(args, surroundings).ended;
}

/** Scans with every passage listed. The cache is off unless the arguments name one. */
export function scan(args: readonly string[], surroundings?: Surroundings) {
  return reportBy('scan', args, surroundings);
}

/** Also gives the numbers of the rows that have each rule's signal. */
export async function audit(args: readonly string[], surroundings?: Surroundings) {
  const result = await reportBy('audit', args, surroundings);
  const rowsByRule: Record<string, number[]> = {};
  for (const { row, signals = [] } of result.passages) {
    for (const { rule } of signals) rowsByRule[rule] = [...new Set(rowsByRule[rule]).add(row)];
  }
  return { ...result, rowsByRule };
}

async function reportBy(command: string, args: readonly string[], surroundings?: Surroundings) {
  const cache = args.includes('--cache-dir') ? [] : ['--no-cache'];
  const result = await cli([command, '--format', 'jsonl', '--all', ...cache, ...args], surroundings);
  const records = parseJsonl(result.stdout);
  return {
    ...result,
    passages: records.filter(({ type }) => type === 'passage'),
    summary: records.find(({ type }) => type === 'summary'),
  };
}
