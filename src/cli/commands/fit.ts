import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import known from '../../../models/known.json';
import { DEFAULT_TRAINING_TEXTS } from '../../fitting/victim';
import { KERNELS } from '../../numerics/kernel-pca';
import { type DetectorPlan, fitDetector, type FittableDetector } from '../../operations/fit-detector';
import { fitDiscriminator, type HeadPlan } from '../../operations/fit-discriminator';
import { fitVictim, type StandInPlan } from '../../operations/fit-victim';
import { addSharedFlags, collect, optionsInFlags, saveFlag, type SharedFlags, wholeNumber } from '../flags';
import { Shell } from '../shell';

export function addFitCommands(program: Command, shell: Shell): void {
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
    .action(async (files: string[], flags: SharedFlags & HeadPlan) => {
      const lines = await shell.run(undefined, flags, (context) => fitDiscriminator(files, flags, context));
      shell.terminal.table([...lines, ['use it with', `--discriminator ${flags.output} --detector rtd-plus`]]);
    });
  addSharedFlags(fit.command('victim'))
    .description("Train a stand-in for a classifier, from a dataset's own labels.")
    .argument('<files...>', 'labelled datasets')
    .requiredOption('--output <folder>', 'Where to write it.')
    .option('--encoder <model>', 'The same as --embedder.')
    .option('--sample <texts>', 'The most texts to train on, drawn at random.', wholeNumber(1), DEFAULT_TRAINING_TEXTS)
    .option('--seed <number>', 'Decides the sample and the training.', wholeNumber(0), 0)
    .addOption(saveFlag())
    .action(async (files: string[], flags: SharedFlags & StandInPlan & { save?: boolean }) => {
      const lines = await shell.run(undefined, flags, (context) => fitVictim(files, flags, context));
      const chosen = { ...optionsInFlags(flags), victim: resolve(flags.output) };
      shell.terminal.table([
        ...lines,
        ...(flags.save ? shell.save(chosen, files[0]) : [['use it with', `--victim ${flags.output}`]]),
      ]);
    });
  addDetectorFits(fit, shell);
}

function addDetectorFits(parent: Command, shell: Shell): void {
  const add = (detector: FittableDetector, description: string): Command =>
    addSharedFlags(parent.command(detector))
      .description(description)
      .argument('<files...>', "clean rows, best the classifier's own training set")
      .requiredOption('--output <folder>', 'Where to write it.')
      .option('--seed <number>', 'Decides the sample and the search.', wholeNumber(0), 0)
      .action(async (files: string[], flags: SharedFlags & DetectorPlan) => {
        const lines = await shell.run(files[0], flags, (context) => fitDetector(detector, files, flags, context));
        shell.terminal.table([...lines, ['use it with', `--detector ${detector} --fitted ${flags.output}`]]);
      });
  const sample = (): Option =>
    new Option('--sample <rows>', 'The most rows to fit on, drawn at random.').argParser(wholeNumber(1)).default(8000);
  const attacks = (purpose: string): Option =>
    new Option('--attacks <log>', `A TextAttack log, ${purpose}. It can be repeated.`).argParser(collect);

  add('rde', "Fit robust densities to the classifier's features.")
    .addOption(sample())
    .addOption(new Option('--kernel <name>', 'The kernel of the PCA.').choices(KERNELS).default('rbf'))
    .option('--components <count>', 'How many the PCA keeps.', wholeNumber(2), 100)
    .option('--no-mcd', 'Take the plain covariance, and not the robust one.')
    .addOption(attacks("on which a copy of the classifier's last layer is tuned first (RDE+)"));
  add('mle', "Fit plain Gaussians to the classifier's features.").addOption(sample());
  add('fgws', 'Count the words of clean text.').addOption(attacks('on which to tune what counts as rare'));
  add('wdr', "Train trees on the classifier's reactions to hidden words.").addOption(
    attacks('to learn from').makeOptionMandatory(),
  );
}
