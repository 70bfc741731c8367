/** `fit rde`, `mle`, `fgws` and `wdr`. */
import { basename } from 'node:path';
import { Problem } from '../core/failure';
import type { Options } from '../core/options';
import { isOutside } from '../core/python/reference';
import { distinct, type Labelled } from '../core/query';
import type { Learnt } from '../core/scoring/detector';
import type { Victim } from '../core/scoring/models';
import { Random, Reservoir } from '../core/statistics/random';
import { count, type Outcomes, plural } from '../core/wording/phrases';
import { type LoggedAttack, readAttackLog } from '../eval/attack-log';
import { withClassNames } from '../eval/attacks/journal';
import { foolingAmong } from '../eval/sampling';
import { type DensityPlan, fitDensity, samplesOf } from '../fitting/density';
import { countWords, frequenciesAt, tunePercentile, USUAL_PERCENTILE } from '../fitting/frequencies';
import { tuneLastLayer } from '../fitting/last-layer';
import { fitReactions } from '../fitting/reactions';
import { FITTED_MANIFEST, writeFitted, writeTunedLayer } from '../models/fitted/detector';
import { prepareFolder } from '../models/fitted/output-folder';
import { openMultiplier } from '../models/multiply';
import type { Kernel } from '../numerics/kernel-pca';
import { checkInternals, lastingRecordOf } from '../scan/engine/prerequisites';
import { type Context, paceOf, rowsOf } from './context';

export interface DetectorPlan {
  readonly output: string;
  readonly seed: number;
  readonly attacks?: readonly string[];
  readonly sample: number;
  readonly kernel: Kernel;
  readonly components: number;
  readonly mcd: boolean;
}

interface Materials {
  readonly plan: DetectorPlan;
  readonly context: Context;
  readonly options: Options;
  readonly victim: Victim;
  readonly random: Random;
  readonly rows: AsyncIterable<Labelled>;
  /** Those that fool the victim, shuffled. */
  readonly attacks: readonly LoggedAttack[];
}

type Fit = (materials: Materials) => Promise<Learnt & { readonly lines: Outcomes }>;

const FITS = {
  rde: (materials) => densityOf(materials, { ...materials.plan, isRobust: materials.plan.mcd }),
  mle: (materials) => densityOf(materials, { kernel: 'linear', components: Infinity, isRobust: false }),
  fgws: frequenciesOf,
  wdr: reactionsOf,
} satisfies Record<string, Fit>;

export type FittableDetector = keyof typeof FITS;

const MOST_LANDMARKS = 12_000;

export async function fitDetector(
  detector: FittableDetector,
  files: readonly string[],
  plan: DetectorPlan,
  context: Context,
): Promise<Outcomes> {
  const { engine, cache, signal } = context;
  const { attacks: logFiles = [], output, seed } = plan;
  const options = context.optionsFor(files[0]);
  if (isOutside(options.victim)) checkInternals(detector, undefined);
  if (plan.kernel === 'rbf' && plan.sample > MOST_LANDMARKS) {
    throw new Problem(
      `The rbf kernel takes at most ${count(MOST_LANDMARKS)} rows, as its memory grows with their square.`,
    );
  }
  const read = await Promise.all(logFiles.map(async (file) => ({ file, rows: await readAttackLog(file) })));
  prepareFolder(output, FITTED_MANIFEST);

  const victim = await engine.victimFor(options, signal);
  checkInternals(detector, victim);
  const logs = await Promise.all(read.map((log) => withClassNames(log, victim, signal)));
  const successes = logs.flatMap(({ rows }) => rows).filter(({ result }) => result === 'Successful');
  const fooling = await foolingAmong(successes, victim, cache, paceOf(context, 'Asking the classifier'));
  if (logs.length > 0 && fooling.length === 0) {
    throw new Problem('None of the attacks fools this classifier. "rtd-guard attack" makes some that do.');
  }
  const [attacks, random, rows] = [new Random(seed).shuffled(fooling), new Random(seed), rowsOf(files, context)];
  const { lines, ...learnt } = await FITS[detector]({ plan, context, options, victim, random, rows, attacks });
  const training = { files: [...files, ...logFiles].map((file) => basename(file)), seed, ...Object.fromEntries(lines) };
  await writeFitted(output, { detector, ...(await lastingRecordOf(victim, signal)), training }, learnt);
  return [['classifier', victim.name], ...lines];
}

async function densityOf(materials: Materials, density: DensityPlan): ReturnType<Fit> {
  const { plan, context, options, victim, random, attacks } = materials;
  const rows = await draw(materials, plan.sample);
  const perturbed = attacks.map((attack) => attack.perturbed);
  const tunedLayer =
    plan.attacks &&
    (await tuneLastLayer(
      perturbed,
      victim,
      (weights) => writeTunedLayer(plan.output, weights),
      paceOf(context, 'Tuning'),
    ));
  const samples = await samplesOf(
    rows,
    { victim, tunedLayer, cache: context.cache },
    paceOf(context, 'Reading features'),
  );
  return { ...(await fitDensity(samples, density, await openMultiplier(options.threads), random)), tunedLayer };
}

async function frequenciesOf({ rows, attacks, victim, context }: Materials): ReturnType<Fit> {
  const counts = await countWords(rows);
  const parts = { victim, thesaurus: await context.engine.openWordNet() };
  const percentile =
    attacks.length > 0 ? await tunePercentile(counts, attacks, parts, paceOf(context, 'Tuning')) : USUAL_PERCENTILE;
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
  const { attacks, victim, random, context } = materials;
  const clean = random.shuffled(await draw(materials, 2 * attacks.length));
  const { trees, each } = await fitReactions(
    { attacks: attacks.map(({ perturbed }) => perturbed), clean },
    victim,
    paceOf(context, 'Hiding words'),
  );
  return { data: { trees }, lines: [['trained on', `${count(each)} attacks, and as many clean texts`]] };
}

async function draw({ rows, random }: Materials, most: number): Promise<Labelled[]> {
  const reservoir = new Reservoir<Labelled>(most, random);
  for await (const row of rows) reservoir.offer(row);
  return distinct(reservoir.items);
}
