/** `calibrate`, `eval` and `attack`. */
import { type Command, Option } from 'commander';
import { RECIPES } from '../../eval/attacks';
import { attack, type AttackPlan } from '../../operations/attack';
import { calibrate } from '../../operations/calibrate';
import { evaluateLogs, type EvaluationPlan } from '../../operations/evaluate';
import { EVALUATION_REPORTS } from '../../reports/evaluation';
import { addSharedFlags, fraction, optionsInFlags, type SharedFlags, wholeNumber } from '../flags';
import { Shell } from '../shell';

type EvalFlags = SharedFlags & Omit<EvaluationPlan, 'detectors' | 'output'> & { detector?: string[]; output?: string };

export function addMeasuringCommands(program: Command, shell: Shell): void {
  const { terminal } = shell;
  addSharedFlags(program.command('calibrate'))
    .description('Fit the threshold, and store it in rtd-guard.json.')
    .argument('<file>', 'rows that you trust, or for a review budget the dataset itself')
    .option('--false-alarms <rate>', 'The share of clean rows that may be flagged.', fraction, 0.01)
    .addOption(
      new Option('--review-budget <rows>', 'How many rows of the file may be flagged.')
        .argParser(wholeNumber(1))
        .conflicts('falseAlarms'),
    )
    .option('--dataset <path>', 'The file or folder that the threshold is for, whose classifier is asked.')
    .action(
      async (file: string, flags: SharedFlags & { falseAlarms: number; reviewBudget?: number; dataset?: string }) => {
        const { falseAlarms, reviewBudget, dataset } = flags;
        const goal = reviewBudget === undefined ? { falseAlarms } : { reviewBudget };
        const lines = await shell.run(file, flags, (context) => calibrate({ file, goal, dataset }, shell, context));
        if (shell.optionsFor(file, flags).victim !== shell.optionsFor(file, {}).victim) {
          lines.push(['classifier', 'it holds only with the same --victim, which "rtd-guard check --save" keeps']);
        }
        terminal.table(lines);
      },
    );

  addSharedFlags(program.command('eval'), ['detector'])
    .description('Measure detectors on TextAttack logs. --detector can be repeated.')
    .argument('<logs...>', "CSV files in TextAttack's format")
    .option('--clean <file>', "The clean texts. Without it, the papers' protocol draws them from the log.")
    .addOption(
      new Option('--scenario <number>', "The papers' scenario.").choices(['1', '2']).default('1').conflicts('clean'),
    )
    .option('--seed <number>', 'One seed for the protocol, in place of the mean over three.', wholeNumber(0))
    .option('--include-failed', 'Count the Failed rows as attacks too.')
    .option('--fooling-only', 'Keep only the attacks that fool this classifier.')
    .addOption(
      new Option('--format <format>', 'The format of the report.')
        .choices(Object.keys(EVALUATION_REPORTS))
        .default('text'),
    )
    .option('--output <file>', 'Write the report to a file.')
    .action((logs: string[], { detector: detectors = [], ...flags }: EvalFlags) => {
      for (const detector of detectors) optionsInFlags({ detector });
      const plan = { ...flags, detectors, output: flags.output ?? terminal.output };
      return shell.run(flags.clean ?? logs[0], flags, (context) => evaluateLogs(logs, plan, context));
    });

  addSharedFlags(program.command('attack'))
    .description('Attack your own classifier, and write a TextAttack log. Run it again to resume.')
    .argument('<file>', 'the rows to attack')
    .addOption(
      new Option('--recipe <name>', 'How words are swapped.').choices(Object.keys(RECIPES)).makeOptionMandatory(),
    )
    .requiredOption('--output <log>', 'The CSV file to write, or to carry on.')
    .option('--sample <rows>', 'Attack this many random rows.', wholeNumber(1))
    .option('--seed <number>', 'Decides the sample and the random edits.', wholeNumber(0), 0)
    .option(
      '--row-budget <queries>',
      'The most queries for one row. --query-budget limits the run.',
      wholeNumber(1),
      2000,
    )
    .option(
      '--confidence <probability>',
      'Adaptive: go on after the flip, until the wrong class is this probable.',
      fraction,
    )
    .option('--evade', 'Adaptive: avoid the swaps that the discriminator notices.')
    .option('--ignore-labels', "Take the classifier's own answers for the truth.")
    .action(async (file: string, flags: SharedFlags & AttackPlan) => {
      const lines = await shell.run(file, flags, (context) => attack(file, flags, context));
      terminal.table([...lines, ['next', `rtd-guard eval ${flags.output} --clean ${file}`]]);
    });
}
