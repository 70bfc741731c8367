/** Scans by a built command, timed from outside. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, createReadStream, openSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { sum } from 'd3-array';
import { buildSync } from 'esbuild';
import type { Summary } from '../../src/reports/summary';
import { folderWith } from '../../test/support/files';

export interface Timed {
  readonly seconds: number;
  readonly summary: Summary;
  readonly report: string;
}

/** @param installation a folder such as `dist`. */
export async function timedScan(installation: string, args: readonly string[]): Promise<Timed> {
  const report = join(folderWith(), 'report.jsonl');
  const began = performance.now();
  const command = [join(installation, 'cli.js'), 'scan', '--format', 'jsonl', '--device', 'cpu', ...args];
  await once(spawn(process.execPath, command, { stdio: ['ignore', openSync(report, 'w'), 'ignore'] }), 'close');
  const seconds = (performance.now() - began) / 1000;
  let last = '';
  for await (const line of createInterface(createReadStream(report))) last = line;
  const summary = JSON.parse(last || '{}') as Summary;
  if (summary.unchecked !== 0) throw new Error(`This did not check every row: ${command.join(' ')}`);
  return { seconds, summary, report };
}

/** A copy of an installation, with the stub as its inference process. */
export function withStub(installation: string): string {
  const copy = folderWith();
  copyFileSync(join(installation, 'cli.js'), join(copy, 'cli.js'));
  buildSync({
    entryPoints: [join(__dirname, 'stub.ts')],
    bundle: true,
    platform: 'node',
    outfile: join(copy, 'inference.js'),
  });
  const own = readdirSync(copy);
  for (const name of readdirSync(installation)) {
    if (!own.includes(name)) symlinkSync(join(installation, name), join(copy, name));
  }
  return copy;
}

export function bytesIn(folder: string): number {
  return sum(readdirSync(folder), (file) => statSync(join(folder, file)).size);
}
