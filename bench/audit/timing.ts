/** One audit through the command, the language server or the library, or a peer's run. Each is a whole process. */
import { type ChildProcess, spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { CancellationTokenSource } from 'vscode-languageserver/node';
import { totalOf } from '../../src/core/counts';
import { isFailure } from '../../src/core/failure';
import { EMBEDDERS } from '../../src/core/options';
import { toExtension, toServer } from '../../src/protocol';
import type { Summary } from '../../src/reports/summary';
import { folderWith } from '../../test/support/files';
import { virtualEnvironment } from '../../test/support/python';
import { ROOT } from '../data';
import { startServer } from '../server';
import { peakUsageOf } from '../usage';

export interface Delivery {
  readonly file: string;
  readonly rows: number;
  readonly testSet?: string;
  readonly isFast?: boolean;
}

export interface Timing {
  readonly seconds: number;
  readonly megabytes: number;
  /** Until a person is shown the first. */
  readonly firstFinding?: number;
}

function stopwatch(): () => number {
  const began = performance.now();
  return () => (performance.now() - began) / 1000;
}

function start(
  program: string,
  args: readonly string[],
): ChildProcess & Record<'stdout' | 'stderr', NodeJS.ReadableStream> {
  return spawn(program, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, RTD_GUARD_STATE: folderWith() },
  });
}

function checkWhole({ file, rows }: Delivery, checked: number | undefined, cause = ''): void {
  if (checked !== rows) throw new Error(`The audit of ${file} came to ${checked ?? 'no'} rows. ${cause}`);
}

/** @param rules the default is all. */
export async function byCommand(
  delivery: Delivery,
  rules: readonly string[] = [],
  cache = folderWith(),
): Promise<Timing> {
  const { file, testSet, isFast } = delivery;

  const flags = [...rules.flatMap((rule) => ['--check', rule]), ...(testSet ? ['--against', testSet] : [])];
  if (isFast) flags.push('--fast');
  const elapsed = stopwatch();
  const child = start(process.execPath, [
    join(ROOT, 'dist/cli.js'),
    'audit',
    file,
    '--format',
    'jsonl',
    '--cache-dir',
    cache,
    ...flags,
  ]);
  let [last, remark, firstFinding] = ['{}', '', Infinity];
  const found = (): number => (firstFinding = Math.min(firstFinding, elapsed()));
  createInterface(child.stdout).on('line', (line) => ((last = line), found()));
  createInterface(child.stderr).on('line', (line) => /^note: So far, \S+ \(/.test((remark = line)) && found());
  const { megabytes } = await peakUsageOf(child);
  checkWhole(delivery, (JSON.parse(last) as Partial<Summary>).passages, remark);
  return { seconds: elapsed(), megabytes, firstFinding };
}

export async function byLibrary(delivery: Delivery): Promise<Timing> {
  const options = { against: delivery.testSet, cacheDir: folderWith() };
  const script = `require(${JSON.stringify(join(ROOT, 'dist/library.js'))}).audit(${JSON.stringify(delivery.file)}, ${JSON.stringify(options)})
    .then(({ summary }) => console.log(summary.passages))`;
  const elapsed = stopwatch();
  const child = start(process.execPath, ['--eval', script]);
  const [output, errors, { megabytes }] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    peakUsageOf(child),
  ]);
  checkWhole(delivery, Number(output), errors);
  return { seconds: elapsed(), megabytes };
}

/** @param until `first` cancels the audit once the desk has a finding. */
export async function byServer(delivery: Delivery, until: 'first' | 'end'): Promise<Timing> {
  const elapsed = stopwatch();
  const { child, server } = await startServer(dirname(delivery.file), {});
  const [usage, cancellation] = [peakUsageOf(child), new CancellationTokenSource()];
  let firstFinding: number | undefined;
  server.onNotification(toExtension.listings, ({ changed }) => {
    if (changed.some(({ totals }) => totals.review.all > 0)) firstFinding ??= elapsed();
    if (firstFinding !== undefined && until === 'first') cancellation.cancel();
  });
  const request = { paths: [delivery.file], against: delivery.testSet ? [delivery.testSet] : [] };
  const result = await server.sendRequest(toServer.scan, request, cancellation.token);
  const seconds = elapsed();
  child.kill();
  if (isFailure(result)) throw new Error(result.reason);
  if (until === 'end') checkWhole(delivery, totalOf(result.counts));
  return { seconds, megabytes: (await usage).megabytes, firstFinding };
}

export async function byPeer(peer: 'cleanlab' | 'datasketch', { file }: Delivery): Promise<Timing> {
  const python = join(virtualEnvironment('cleanlab'), 'python');
  const elapsed = stopwatch();
  const child = start(python, [join(__dirname, 'peers.py'), peer, file, EMBEDDERS.english]);
  const [, errors, { megabytes }] = await Promise.all([text(child.stdout), text(child.stderr), peakUsageOf(child)]);
  if (child.exitCode !== 0) throw new Error(`${peer} failed: ${errors}`);
  return { seconds: elapsed(), megabytes };
}
