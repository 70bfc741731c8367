/** The tables of the two papers, for any victim and logs. docs/benchmarks.md gives the method. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import { NEVER } from '../../src/cli/shell';
import { declared, itemAt, messageOf, Problem } from '../../src/core/failure';
import { DEFAULT_VICTIM, resolveOptions } from '../../src/core/options';
import { percent } from '../../src/core/wording/phrases';
import type { Result } from '../../src/eval/evaluation';
import type { Engine } from '../../src/scan/engine/engine';
import { virtualEnvironment } from '../../test/support/python';
import { withBuiltEngine } from '../engine';
import { Steps } from '../steps';
import { figure, printTable } from '../tables';
import { type Contestant, contestantsFor, fileNameOf } from './contestants';
import { drawMaterial, type Material, type Rows } from './material';
import { balancedF1, besideThePaper } from './published';
import { compareWithScikit } from './scikit';

const TABLES = ['detectors', 'harder', 'ablations'];
const ELECTRAS = ['small', 'base', 'large'].map((size) => `google/electra-${size}-discriminator`);

program
  .argument('<logs...>', 'TextAttack logs')
  .requiredOption('--clean <file>', 'labelled rows that the victim was not trained on')
  .requiredOption('--train <file>', 'labelled rows that it was trained on')
  .option('--victim <model>', 'the classifier', DEFAULT_VICTIM)
  .option('--discriminator <model>', 'that of rtd-guard', 'builtin')
  .option('--sizes <models...>', 'the discriminators to compare with it', ELECTRAS)
  .addOption(new Option('--tables <names...>', 'which to make').choices(TABLES).default(TABLES))
  .option(
    '--python [program]',
    'compare rde and mle with scikit-learn, in this Python or else in one that is installed',
  )
  .option('--name <name>', "of the run's folder in .cache", 'papers')
  .option('--threads <count>', 'how many threads run the models')
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const flags = program.opts<
  Record<'clean' | 'train' | 'victim' | 'discriminator' | 'name', string> &
    Record<'sizes' | 'tables', string[]> & { python?: string | true; threads?: string; resume?: boolean }
>();
const steps = new Steps(flags.name, flags.resume ?? false);
const modelOf = (reference: string): string => (existsSync(reference) ? resolve(reference) : reference);
const SHARED = [
  '--victim',
  modelOf(flags.victim),
  ...(flags.threads === undefined ? [] : ['--threads', flags.threads]),
];
const RTD_GUARD = ['--detector', 'rtd-guard', '--discriminator', modelOf(flags.discriminator)];

function measure(step: string, { name, args, fit }: Contestant, { logs, clean }: Rows): Result[] {
  if (fit) steps.run(`fit-${fileNameOf(name)}`, 'fit', ...fit, ...SHARED);
  return steps.evaluate(`${step}-${fileNameOf(name)}`, ...logs, '--clean', clean, ...args, ...SHARED);
}

const pooled = (results: readonly Result[]): Result => itemAt(results, results.length - 1);
const RATES = ['AUC', 'F1', 'Recall at 10%', 'at 1%'];
const ratesOf = (result: Result): string[] => [
  figure(result.auc, 3),
  ...[result.tpr10 && balancedF1(result.tpr10), result.tpr10, result.tpr1].map((rate) => figure(rate)),
];

function compareDetectors(contestants: readonly Contestant[], { all, few }: Material): void {
  // So that the costly ones can be compared with something on their own rows.
  const yardstick = { name: 'rtd-plus, on those rows', args: ['--detector', 'rtd-plus'], isCostly: true };
  const measured = new Map(
    [...contestants, yardstick].map((one) => [one.name, measure('eval', one, one.isCostly ? few : all)]),
  );
  const logNames = all.logs.map((log) => log.replace(/^all-|\.csv$/g, ''));
  printTable(`Detectors, with ${flags.discriminator} under rtd-guard`, [
    ['Detector', 'Attacks, clean', ...RATES, ...logNames, 'Uncalibrated', 'Queries', 'Time'],
    ...Array.from(measured, ([name, results]) => {
      const { attacks, clean, recall, falseAlarms, queriesPerText, secondsPerText } = pooled(results);
      return [
        name,
        `${attacks}, ${clean}`,
        ...ratesOf(pooled(results)),
        ...logNames.map((_, index) => figure(itemAt(results, index).auc)),
        `${figure(recall)} at ${percent(falseAlarms ?? 0)}`,
        figure(queriesPerText, 1),
        secondsPerText === null ? '-' : `${Math.round(1000 * secondsPerText)} ms`,
      ];
    }),
  ]);
  const beside = besideThePaper(flags.victim, flags.discriminator, measured);
  if (beside) printTable('Beside the RTD-Guard paper, which has other logs of the same recipes', beside);
  else console.log("\nThese are not the paper's victim and discriminator, so its figures have not been checked.");
}

function compareOnHarderAttacks(contestants: readonly Contestant[], { all, failed, attacked }: Material): void {
  const attack = (name: string, ...args: string[]): string => {
    steps.run(`attack-${name}`, 'attack', attacked, '--output', `${name}.csv`, ...args, ...SHARED);
    return `${name}.csv`;
  };
  const logs = [
    ...(failed === undefined ? [] : [failed]),
    attack('deepwordbug', '--recipe', 'deepwordbug'),
    ...['0.7', '0.9'].map((sure) => attack(`pwws-on-to-${sure}`, '--recipe', 'pwws', '--confidence', sure)),
  ];
  const measured = contestants
    .filter(({ isCostly }) => !isCostly)
    .map((one) => ({
      name: one.name,
      results: measure('harder', one, { logs, clean: all.clean }).slice(0, logs.length),
    }));
  printTable('Failed, character-level and adaptive attacks: AUC / recall at 1%', [
    ['Detector', ...itemAt(measured, 0).results.map(({ log, attacks }) => `${log.replace('.csv', '')} (${attacks})`)],
    ...measured.map(({ name, results }) => [
      name,
      ...results.map(({ auc, tpr1 }) => `${figure(auc, 3)} / ${figure(tpr1)}`),
    ]),
  ]);
}

function ablate(sizes: readonly string[], hasGradients: boolean, { all }: Material): void {
  const variants = [
    ['rtd-guard', ...RTD_GUARD],
    ...sizes.map((model) => [`with ${model}`, '--detector', 'rtd-guard', '--discriminator', modelOf(model)]),
    ...['unknown', 'delete', 'fill'].map((name) => [`intervention ${name}`, ...RTD_GUARD, '--intervention', name]),
    ...['1', '3', '10'].map((k) => [`k = ${k}`, ...RTD_GUARD, '--top-k', k]),
    ...(hasGradients ? [['gradmask, k = 5', '--detector', 'gradmask', '--top-k', '5']] : []),
  ];
  printTable('Discriminators, interventions and k', [
    ['Variant', ...RATES],
    ...variants.map(([name = '', ...args]) => [name, ...ratesOf(pooled(measure('eval', { name, args }, all)))]),
  ]);
}

/** A model that the hub refuses shows here, before any work. */
async function prepare(engine: Engine): Promise<{ material: Material; isOpen: boolean; sizes: string[] }> {
  await engine.library.locateDiscriminator(flags.discriminator, NEVER);
  const victim = await engine.victimFor(
    resolveOptions({ victim: flags.victim, threads: Number(flags.threads) || undefined }),
    NEVER,
  );
  const sizes: string[] = [];
  for (const model of flags.tables.includes('ablations') ? flags.sizes : []) {
    await engine.library.locateDiscriminator(model, NEVER).then(
      () => sizes.push(model),
      (error: unknown) => console.log(`Left out of the sizes. ${messageOf(error)}`),
    );
  }
  return {
    material: await drawMaterial(program.args, flags, victim, steps),
    isOpen: victim.internals !== undefined,
    sizes,
  };
}

async function main(): Promise<void> {
  const { material, isOpen, sizes } = await withBuiltEngine(prepare, flags.victim);
  steps.seconds += process.uptime();
  if (!isOpen) console.log('This victim gives only answers, so rde, mle and gradmask are left out.');
  const contestants = contestantsFor(material, resolve(flags.train), RTD_GUARD).filter(
    ({ isWhiteBox }) => isOpen || !isWhiteBox,
  );
  if (flags.tables.includes('detectors')) compareDetectors(contestants, material);
  if (flags.tables.includes('harder')) compareOnHarderAttacks(contestants, material);
  if (flags.tables.includes('ablations')) ablate(sizes, isOpen, material);
  console.log(`\nThe commands took ${Math.ceil(steps.seconds / 60)} minutes.`);
  if (flags.python !== undefined) {
    const aucOf = (name: string): number | null =>
      pooled(measure('eval', declared(contestants.find((one) => one.name === name)), material.all)).auc;
    const python = flags.python === true ? join(virtualEnvironment('reference'), 'python') : flags.python;
    await compareWithScikit(python, SHARED, steps, material, aucOf);
  }
}

main().catch((error: unknown) => {
  if (!(error instanceof Problem)) throw error;
  console.error(`${error.message} Nothing was measured, and the paper's figures have not been checked.`);
  process.exitCode = 2;
});
