/** `fit rde`, `mle`, `fgws` and `wdr`. */
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import type { Learnt } from '../core/detector';
import { itemAt, Problem } from '../core/failure';
import { isRemote } from '../core/hosts';
import type { Victim } from '../core/models';
import type { Options } from '../core/options';
import { count, plural } from '../core/phrases';
import { distinct, type Labelled } from '../core/query';
import { Random, Reservoir } from '../core/random';
import { type LoggedAttack, readAttackLog } from '../eval/attack-log';
import { withClassNames } from '../eval/attacks/journal';
import type { Pace } from '../eval/examining';
import { foolingAmong } from '../eval/sampling';
import { type DensityPlan, fitDensity, samplesOf } from '../fitting/density';
import { countWords, frequenciesAt, tunePercentile, USUAL_PERCENTILE } from '../fitting/frequencies';
import { tuneLastLayer } from '../fitting/last-layer';
import { fitReactions } from '../fitting/reactions';
import { FITTED_MANIFEST, writeFitted, writeTunedLayer } from '../inference/fitted-detector';
import { openMultiplier } from '../inference/multiply';
import { prepareFolder } from '../inference/output-folder';
import { type Kernel, KERNELS } from '../numerics/kernel-pca';
import type { Engine } from '../scan/engine';
import { checkInternals, lastingRecordOf } from '../scan/prerequisites';
import type { ResultCache } from '../store/result-cache';
import { cacheFor, type Context, NEVER, optionsFor, paceOn, rowsOfFiles, withEngine } from './context';
import { addSharedFlags, collect, type SharedFlags, wholeNumber } from './flags';
import { printTable } from './terminal';

interface Flags extends SharedFlags {
  readonly output: string;
  readonly seed: number;
  readonly attacks?: readonly string[];
  readonly sample: number;
  readonly kernel: Kernel;
  readonly components: number;
  readonly mcd: boolean;
}

interface Materials {
  readonly flags: Flags;
  readonly options: Options;
  readonly engine: Engine;
  readonly victim: Victim;
  readonly cache: ResultCache;
  readonly random: Random;
  readonly rows: AsyncIterable<Labelled>;
  /** Those that fool the victim, shuffled. */
  readonly attacks: readonly LoggedAttack[];
  readonly paceOf: (stage: string) => Pace;
}

type Fit = (materials: Materials) => Promise<Learnt & { readonly lines: readonly [string, string][] }>;

export function addDetectorFits(parent: Command, context: Context): void {
  const add = (detector: string, description: string, fit: Fit): Command =>
    addSharedFlags(parent.command(detector))
      .description(description)
      .argument('<files...>', "clean rows, best the victim's own training set")
      .requiredOption('--output <folder>', 'Where to write it.')
      .option('--seed <number>', 'Decides the sample and the search.', wholeNumber(0), 0)
      .action((files: string[], flags: Flags) => fitDetector(detector, fit, files, flags, context));
  const sample = (): Option =>
    new Option('--sample <rows>', 'The most rows to fit on, drawn at random.').argParser(wholeNumber(1)).default(8000);
  const attacks = (purpose: string): Option =>
    new Option('--attacks <log>', `A TextAttack log, ${purpose}. It can be repeated.`).argParser(collect);

  add('rde', "Fit robust densities to the victim's features.", (materials) => {
    const { kernel, components, mcd, sample: rows } = materials.flags;
    if (kernel === 'rbf' && rows > MOST_LANDMARKS) {
      throw new Problem(
        `The rbf kernel takes at most ${count(MOST_LANDMARKS)} rows, as its memory grows with their square.`,
      );
    }
    return densityOf(materials, { kernel, components, isRobust: mcd });
  })
    .addOption(sample())
    .addOption(new Option('--kernel <name>', 'The kernel of the PCA.').choices(KERNELS).default('rbf'))
    .option('--components <count>', 'How many the PCA keeps.', wholeNumber(2), 100)
    .option('--no-mcd', 'Take the plain covariance, and not the robust one.')
    .addOption(attacks("on which a copy of the victim's last layer is tuned first (RDE+)"));
  add('mle', "Fit plain Gaussians to the victim's features.", (materials) =>
    densityOf(materials, { kernel: 'linear', components: Infinity, isRobust: false }),
  ).addOption(sample());
  add('fgws', 'Count the words of clean text.', frequenciesOf).addOption(
    attacks('on which to tune what counts as rare'),
  );
  add('wdr', "Train trees on the victim's reactions to hidden words.", reactionsOf).addOption(
    attacks('to learn from').makeOptionMandatory(),
  );
}

const MOST_LANDMARKS = 12_000;

async function fitDetector(
  detector: string,
  fit: Fit,
  files: readonly string[],
  flags: Flags,
  context: Context,
): Promise<void> {
  const { terminal } = context;
  const [options, cache] = [optionsFor(files[0], flags, context), cacheFor(itemAt(files, 0), flags, context)];
  const paceOf = (stage: string): Pace => paceOn(terminal, stage);
  if (isRemote(options.victim)) checkInternals(detector, undefined);
  const read = await Promise.all(
    (flags.attacks ?? []).map(async (file) => ({ file, rows: await readAttackLog(file) })),
  );
  prepareFolder(flags.output, FITTED_MANIFEST);

  await withEngine(context, flags, cache, async (engine) => {
    const [victim, random] = [await engine.victimFor(options, NEVER), new Random(flags.seed)];
    checkInternals(detector, victim);
    const logs = await Promise.all(read.map((log) => withClassNames(log, victim, NEVER)));
    const successes = logs.flatMap(({ rows }) => rows).filter(({ result }) => result === 'Successful');
    const fooling = await foolingAmong(successes, victim, cache, paceOf('Asking the victim'));
    if (flags.attacks && fooling.length === 0) {
      throw new Problem('None of the attacks fools this victim. "rtd-guard attack" makes some that do.');
    }
    const attacks = new Random(flags.seed).shuffled(fooling);
    const { lines, ...learnt } = await fit({
      flags,
      options,
      engine,
      victim,
      cache,
      random,
      rows: rowsOfFiles(files, flags, context),
      attacks,
      paceOf,
    });
    const training = {
      files: [...files, ...(flags.attacks ?? [])].map((file) => basename(file)),
      seed: flags.seed,
      ...Object.fromEntries(lines),
    };
    await writeFitted(flags.output, { detector, ...(await lastingRecordOf(victim, NEVER)), training }, learnt);
    terminal.clear();
    printTable([['victim', victim.name], ...lines, ['use it with', `--detector ${detector} --fitted ${flags.output}`]]);
  });
}

async function densityOf(materials: Materials, plan: DensityPlan): ReturnType<Fit> {
  const { flags, options, victim, cache, random, attacks, paceOf } = materials;
  const rows = await draw(materials, flags.sample);
  const perturbed = attacks.map((attack) => attack.perturbed);
  const tunedLayer =
    flags.attacks &&
    (await tuneLastLayer(perturbed, victim, (weights) => writeTunedLayer(flags.output, weights), paceOf('Tuning')));
  const samples = await samplesOf(rows, { victim, tunedLayer, cache }, paceOf('Reading features'));
  return { ...(await fitDensity(samples, plan, await openMultiplier(options.threads), random)), tunedLayer };
}

async function frequenciesOf({ rows, attacks, victim, engine, paceOf }: Materials): ReturnType<Fit> {
  const counts = await countWords(rows);
  const parts = { victim, thesaurus: await engine.openWordNet() };
  const percentile =
    attacks.length > 0 ? await tunePercentile(counts, attacks, parts, paceOf('Tuning')) : USUAL_PERCENTILE;
  const data = frequenciesAt(percentile, counts);
  const rare = `fewer than ${plural(Math.ceil(data.rareBelow), 'time')}, the percentile ${percentile}`;
  return {
    data,
    lines: [
      ['words', count(counts.length)],
      ['rare', rare],
    ],
  };
}

async function reactionsOf(materials: Materials): ReturnType<Fit> {
  const { attacks, victim, random, paceOf } = materials;
  const clean = random.shuffled(await draw(materials, 2 * attacks.length));
  const { trees, each } = await fitReactions(
    { attacks: attacks.map(({ perturbed }) => perturbed), clean },
    victim,
    paceOf('Hiding words'),
  );
  return { data: { trees }, lines: [['examples', `${count(each)} attacks, and as many clean texts`]] };
}

async function draw({ rows, random }: Materials, most: number): Promise<Labelled[]> {
  const reservoir = new Reservoir<Labelled>(most, random);
  for await (const row of rows) reservoir.offer(row);
  return distinct(reservoir.items);
}
