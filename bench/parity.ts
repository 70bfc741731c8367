/**
 * Scans one JSONL file in PyTorch, on the command line and in a real editor, in turns. Prints whether they agree and how
 * fast each is, and exits 1 if we disagree, or are slower over all rounds. docs/benchmarks.md has the method.
 */
import { join } from 'node:path';
import { Command } from 'commander';
import { printTable } from '../src/cli/table';
import { itemAt } from '../src/core/failure';
import { inEditor, inPyTorch, onCommandLine, type Run, type Setup } from './parity-runs';

const TOLERANCE = 1e-4;

type Round = Record<'PyTorch' | 'command line' | 'editor', Run>;

function tableRow(runner: keyof Round, rounds: readonly Round[]): { cells: string[]; passes: boolean } {
  const pairs = rounds.flatMap((round) =>
    (round[runner].rows ?? []).map((row, index) => [row, itemAt(round.PyTorch.rows ?? [], index)] as const),
  );
  const otherMasks = pairs.filter(([ours, theirs]) => ours.maskedText !== theirs.maskedText).length;
  const gap = pairs
    .flatMap(([ours, theirs]) =>
      ours.probabilities.map((value, index) => Math.abs(value - itemAt(theirs.probabilities, index))),
    )
    .reduce((a, b) => Math.max(a, b), 0);
  const sameRows = rounds.every((round) => round[runner].flagged.join() === round.PyTorch.flagged.join());

  const speeds = (['scanning', 'whole'] as const).map((measure) => {
    const mean = (name: keyof Round): number =>
      rounds.reduce((sum, round) => sum + round[name][measure], 0) / rounds.length;
    const each = rounds.map((round) => round.PyTorch[measure] / round[runner][measure]);
    const ratio = mean('PyTorch') / mean(runner);
    return {
      ratio,
      text: `${mean(runner).toFixed(1)} s, ${ratio.toFixed(2)}x (${Math.min(...each).toFixed(2)} to ${Math.max(...each).toFixed(2)})`,
    };
  });
  const flagged = `${itemAt(rounds, 0)[runner].flagged.length}, ${sameRows ? 'the same' : 'OTHER'} rows`;
  return {
    cells: [
      runner,
      ...speeds.map(({ text }) => text),
      flagged,
      ...(pairs.length > 0 ? [String(otherMasks), gap.toExponential(1)] : []),
    ],
    passes: sameRows && otherMasks === 0 && gap <= TOLERANCE && speeds.every(({ ratio }) => ratio >= 1),
  };
}

async function main(file: string, flags: Omit<Setup, 'file'> & { rounds: string }): Promise<void> {
  const setup = { ...flags, file };
  const rounds: Round[] = [];
  while (rounds.length < Number(flags.rounds)) {
    rounds.push({ PyTorch: inPyTorch(setup), 'command line': onCommandLine(setup), editor: await inEditor(setup) });
  }
  const rows = (['PyTorch', 'command line', 'editor'] as const).map((runner) => tableRow(runner, rounds));
  printTable([
    ['', 'models loaded', 'from the start', 'flagged', 'other masks', 'largest gap'],
    ...rows.map(({ cells }) => cells),
  ]);
  process.exitCode = rows.every(({ passes }) => passes) ? 0 : 1;
}

void new Command()
  .argument('<file>', 'JSONL with a "text" field')
  .option('--python <program>', 'a Python that has torch and transformers', 'python3')
  .option('--baseline <script>', 'the PyTorch implementation', join(__dirname, 'baseline.py'))
  .option('--discriminator <model>', 'for all three', 'distilbert/distilbert-base-uncased')
  .option('--rounds <count>', 'how many times each runs', '3')
  .action(main)
  .parseAsync();
