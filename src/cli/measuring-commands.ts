/** The commands by which users measure the tool on their own data, and adapt it. */
import { type Command, Option } from 'commander';
import known from '../../models/known.json';
import { DEFAULT_EMBEDDER } from '../core/options';
import { RECIPES } from '../eval/attacks/index';
import { DEFAULT_TRAINING_TEXTS } from '../fitting/victim';
import { EVALUATION_REPORTS } from '../reports/evaluation';
import { attack, type AttackFlags } from './attack';
import { calibrate, type CalibrateFlags } from './calibrate';
import type { Context } from './context';
import { type EvalFlags, evaluateLogs } from './eval';
import { addDetectorFits } from './fit-detector';
import { fitDiscriminator, type FitFlags } from './fit-discriminator';
import { fitVictim, type FitVictimFlags } from './fit-victim';
import { addSharedFlags, fraction, saveFlag, wholeNumber } from './flags';

export function addMeasuringCommands(program: Command, context: Context): void {
  addSharedFlags(program.command('calibrate'))
    .description('Fit the threshold, and store it in rtd-guard.json.')
    .argument('<file>', 'rows that you trust, or for a review budget the dataset itself')
    .option('--false-alarms <rate>', 'The share of clean rows that may be flagged.', fraction, 0.01)
    .addOption(
      new Option('--review-budget <rows>', 'How many rows of the file may be flagged.')
        .argParser(wholeNumber(1))
        .conflicts('falseAlarms'),
    )
    .action((file: string, flags: CalibrateFlags) => calibrate(file, flags, context));

  addSharedFlags(program.command('eval'), ['detector'])
    .description('Measure detectors on TextAttack logs. --detector can be repeated.')
    .argument('<logs...>', "CSV files in TextAttack's format")
    .option('--clean <file>', "The clean texts. Without it, the papers' protocol draws them from the log.")
    .addOption(
      new Option('--scenario <number>', "The papers' scenario.").choices(['1', '2']).default('1').conflicts('clean'),
    )
    .option('--seed <number>', 'One seed for the protocol, in place of the mean over three.', wholeNumber(0))
    .option('--include-failed', 'Count the Failed rows as attacks too.')
    .option('--fooling-only', 'Keep only the attacks that fool this victim.')
    .addOption(
      new Option('--format <format>', 'The format of the report.')
        .choices(Object.keys(EVALUATION_REPORTS))
        .default('text'),
    )
    .option('--output <file>', 'Write the report to a file.')
    .action((logs: string[], flags: EvalFlags) => evaluateLogs(logs, flags, context));

  addSharedFlags(program.command('attack'))
    .description('Attack your own victim, and write a TextAttack log. Run it again to resume.')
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
    .option('--ignore-labels', "Take the victim's own answers for the truth.")
    .action((file: string, flags: AttackFlags) => attack(file, flags, context));

  const fit = program.command('fit').description('Fit a small model, or a detector, to your own text.');
  addSharedFlags(fit.command('discriminator'))
    .description('Train a discriminator for your domain or language, on clean text.')
    .argument('<files...>', 'files or folders of clean text, each of which gives an equal share')
    .requiredOption('--output <folder>', 'Where to write it.')
    .option('--encoder <model>', 'The frozen model under it: a hub id or a folder.', known.encoder)
    .option('--depth <layers>', "How many of the encoder's layers run.", wholeNumber(1), 6)
    .option('--words <count>', 'How many words to train on.', wholeNumber(1), 150_000)
    .option('--neighbours <file>', 'Synonyms, as a JSON object with a list for each word.')
    .option('--seed <number>', 'Decides the sample and the swaps.', wholeNumber(0), 0)
    .action((files: string[], flags: FitFlags) => fitDiscriminator(files, flags, context));
  addSharedFlags(fit.command('victim'))
    .description("Train a stand-in for a classifier, from a dataset's own labels.")
    .argument('<files...>', 'labelled datasets')
    .requiredOption('--output <folder>', 'Where to write it.')
    .option('--encoder <model>', 'The ONNX export of a sentence encoder: a hub id or a folder.', DEFAULT_EMBEDDER)
    .option('--sample <texts>', 'The most texts to train on, drawn at random.', wholeNumber(1), DEFAULT_TRAINING_TEXTS)
    .option('--seed <number>', 'Decides the sample and the training.', wholeNumber(0), 0)
    .addOption(saveFlag())
    .action((files: string[], flags: FitVictimFlags) => fitVictim(files, flags, context));
  addDetectorFits(fit, context);
}
