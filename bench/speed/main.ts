/**
 * Runs us and PyTorch in turns, and prints how we stand against each target. Exits 1 if one is missed, or if the
 * results differ. docs/speed.md has the method.
 */
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { max, median, min } from 'd3-array';
import { itemAt } from '../../src/core/failure';
import { virtualEnvironment } from '../../test/support/python';
import { ROOT } from '../data';
import { Steps } from '../steps';
import { figure, printTable } from '../tables';
import { Targets } from '../targets';
import { latencies } from './latency';
import { textsFor } from './material';
import { inPyTorch, onCommandLine, type Run } from './runs';

interface Flags {
  readonly python?: string;
  readonly baseline: string;
  readonly discriminator: string;
  readonly threads: string;
  readonly rounds: string;
  readonly parts: string[];
}

type Texts = Awaited<ReturnType<typeof textsFor>>;

const LENGTHS = ['short', 'long'] as const;
const SAME_PROBABILITY = 1e-4;

const targets = new Targets();

async function compareScans(texts: Texts, steps: Steps, flags: Flags): Promise<void> {
  const { baseline, discriminator, threads, rounds } = flags;
  const python = flags.python ?? join(virtualEnvironment('reference'), 'python');
  process.env.OMP_NUM_THREADS = threads;
  const fileOf = (name: string, some: readonly string[]): string =>
    join(steps.folder, steps.writeTexts(`${name}.jsonl`, some));
  const byPyTorch = (file: string, startUp?: number): Promise<Run> =>
    inPyTorch(python, [baseline, file, '--discriminator', discriminator], startUp);
  const contestants = {
    "the paper's algorithm": ['--detector', 'rtd-guard', '--discriminator', discriminator],
    'rtd-plus': ['--detector', 'rtd-plus'],
    '--fast': ['--detector', 'rtd-plus', '--fast'],
  };
  const one = fileOf('one', texts.short.slice(0, 1));
  await byPyTorch(one); // Downloads the models, and brings its files into memory.
  const table = [['', 'Texts a second', 'Speed-up (range)', 'From the start', 'Peak memory']];

  for (const length of LENGTHS) {
    const file = fileOf(length, texts[length]);
    const runs = new Map<string, Run[]>(['PyTorch', ...Object.keys(contestants)].map((name) => [name, []]));
    for (let round = 0; round < Number(rounds); round++) {
      runs.get('PyTorch')?.push(await byPyTorch(file, (await byPyTorch(one)).seconds));
      for (const [name, own] of Object.entries(contestants)) {
        const args = [...own, '--all', '--threads', threads];
        runs.get(name)?.push(await onCommandLine([file, ...args], (await onCommandLine([one, ...args])).seconds));
      }
    }
    const theirs = runs.get('PyTorch') ?? [];
    for (const [name, ours] of runs) {
      const ratios = (measure: 'scanning' | 'seconds' | 'megabytes'): number[] =>
        ours.map((run, round) => itemAt(theirs, round)[measure] / run[measure]);
      const [speedUps, speedUp] = [ratios('scanning'), median(ratios('scanning')) ?? NaN];
      table.push([
        `${texts[length].length} ${length} texts, ${name}`,
        figure(texts[length].length / (median(ours, (run) => run.scanning) ?? NaN), 1),
        `${figure(speedUp)} (${figure(min(speedUps) ?? null)} to ${figure(max(speedUps) ?? null)})`,
        figure(median(ratios('seconds')) ?? null),
        `${max(ours, (run) => run.megabytes) ?? NaN} MB`,
      ]);
      if (name === "the paper's algorithm") {
        targets.hold(`The paper's algorithm, ${length} texts`, `${figure(speedUp)} times`, '1.3 times', speedUp >= 1.3);
        holdAgreement(length, itemAt(ours, 0), itemAt(theirs, 0));
      }
      if (name === '--fast' && length === 'short') {
        targets.hold('--fast, short texts', `${figure(speedUp)} times`, '4 times', speedUp >= 4);
      }
    }
    const peakOf = (some: Run[]): number => max(some, (run) => run.megabytes) ?? NaN;
    const share = peakOf([...runs.values()].slice(1).flat()) / peakOf(theirs);
    targets.hold(`Peak memory, ${length} texts`, `${figure(share)} of PyTorch's`, 'under 1', share < 1);
  }
  printTable(`Scans on ${threads} threads of ${cpus()[0]?.model ?? 'this processor'}`, table);

  // PyTorch is given one row, and we a whole file, whose first finding is not its first row.
  const [ours, theirs] = [await onCommandLine([join(ROOT, 'media/sample/reviews.jsonl')]), await byPyTorch(one)];
  const share = ours.firstOutput / theirs.firstOutput;
  targets.hold(
    'First finding',
    `${figure(ours.firstOutput, 1)} s, ${figure(share)} of PyTorch's`,
    'under 1',
    share < 1,
  );
}

function holdAgreement(length: string, ours: Run, theirs: Run): void {
  const pairs = theirs.rows.map((row, index) => [row, itemAt(ours.rows, index)] as const);
  const others = pairs.filter(([a, b]) => a.maskedText !== b.maskedText).length;
  const gaps = pairs.flatMap(([a, b]) =>
    a.probabilities.map((value, at) => Math.abs(value - itemAt(b.probabilities, at))),
  );
  const gap = max(gaps) ?? NaN;
  const measured = `${others} other masks, probabilities within ${gap.toExponential(0)}`;
  targets.hold(
    `Same results, ${length} texts`,
    measured,
    `none, and ${SAME_PROBABILITY}`,
    others === 0 && gap <= SAME_PROBABILITY,
  );
}

async function timeEditor(texts: Texts): Promise<void> {
  for (const length of LENGTHS) {
    const { alone, scanning } = await latencies(texts[length]);
    const [idle = NaN, usual = NaN, worst = NaN] = [median(alone.edits), median(scanning.edits), max(scanning.edits)];
    const during = `during a scan of ${length} texts`;
    const edits = `${figure(usual / idle)} times ${figure(idle, 0)} ms; the slowest ${figure(worst / idle)}`;
    targets.hold(`An edit ${during}`, edits, 'under 3 times', usual < 3 * idle);
    const hovers = `${figure(scanning.hover / alone.hover)} times ${figure(alone.hover)} ms`;
    targets.hold(`A hover ${during}`, hovers, 'under 2 times', scanning.hover < 2 * alone.hover);
  }
}

async function main(data: string | undefined, flags: Flags): Promise<void> {
  const [texts, steps] = [await textsFor(data), new Steps('speed', false)];
  if (flags.parts.includes('scans')) await compareScans(texts, steps, flags);
  if (flags.parts.includes('editor')) await timeEditor(texts);
  targets.print();
}

void new Command()
  .argument('[data]', 'the folder of public data that docs/benchmarks.md describes')
  .option('--python <program>', 'a Python that has torch and transformers. The default is to install them')
  .option('--baseline <script>', 'the PyTorch implementation', join(ROOT, 'bench/baseline.py'))
  .option('--discriminator <model>', "of the paper's algorithm, on both sides", 'distilbert/distilbert-base-uncased')
  .option('--threads <count>', 'for both sides', String(availableParallelism()))
  .option('--rounds <count>', 'how many times each scan runs', '3')
  .option('--parts <names...>', 'some of these', ['scans', 'editor'])
  .action(main)
  .parseAsync();
