/** Our density detectors against PyTorch with scikit-learn, on the same rows: their AUCs, and what fitting RDE takes. */
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { readAttackLog } from '../../src/eval/attack-log';
import { ROOT } from '../data';
import type { Steps } from '../steps';
import { figure, printTable } from '../tables';
import { peakUsageOf } from '../usage';
import type { Material } from './material';

interface Reference {
  readonly seconds: number;
  readonly processorSeconds: number;
  readonly aucs: Readonly<Record<string, number>>;
}

/** @param shared the flags that name the victim and the threads. */
export async function compareWithScikit(
  python: string,
  shared: readonly string[],
  steps: Steps,
  { all, train }: Material,
  aucOf: (name: string) => number | null,
): Promise<void> {
  const logged = await Promise.all(all.logs.map((log) => readAttackLog(join(steps.folder, log))));
  const attacks = steps.writeRows(
    'attacks.jsonl',
    logged.flat().map(({ perturbed }) => ({ text: perturbed.text })),
  );
  const start = (program: string, ...args: string[]): ChildProcessByStdio<null, Readable, null> =>
    spawn(program, [...args, ...shared], { cwd: steps.folder, stdio: ['ignore', 'pipe', 'inherit'] });

  const began = performance.now();
  const fit = start(
    process.execPath,
    join(ROOT, 'dist/cli.js'),
    'fit',
    'rde',
    train,
    '--output',
    'timed',
    '--no-cache',
  );
  const [ours] = await Promise.all([peakUsageOf(fit), text(fit.stdout)]);
  const seconds = (performance.now() - began) / 1000;
  if (fit.exitCode !== 0) throw new Error('The fit failed.');
  const theirs = JSON.parse(
    await text(start(python, join(__dirname, 'scikit.py'), train, all.clean, attacks).stdout),
  ) as Reference;

  printTable('Beside scikit-learn', [
    ['', 'Ours', 'PyTorch and scikit-learn'],
    ...Object.entries(theirs.aucs).map(([name, auc]) => [`AUC of ${name}`, figure(aucOf(name), 3), figure(auc, 3)]),
    ['Seconds to fit rde', figure(seconds, 0), figure(theirs.seconds, 0)],
    ['in processor time', figure(ours.processorSeconds, 0), figure(theirs.processorSeconds, 0)],
    ['Peak MB', String(ours.megabytes), ''],
  ]);
}
