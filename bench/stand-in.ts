/** Fits a stand-in on AG News, attacks it, and prints the four-class table of docs/benchmarks.md. */
import { resolve } from 'node:path';
import { program } from 'commander';
import { mean } from 'd3-array';
import { itemAt } from '../src/core/failure';
import type { Prediction } from '../src/core/models';
import { percent } from '../src/core/phrases';
import { Random } from '../src/core/random';
import { rowsIn } from './data';
import { Steps } from './steps';
import { figure, printTable } from './tables';

program
  .argument('<data>', 'the folder with ag-news')
  .option('--threads <count>', 'how many threads run the models')
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const { threads, resume = false } = program.opts<{ threads?: string; resume?: boolean }>();
const data = (file: string): string => resolve(itemAt(program.args, 0), 'ag-news', file);
const steps = new Steps('stand-in', resume);

const THREADS = threads === undefined ? [] : ['--threads', threads];
const VICTIM = ['--victim', 'victim', '--discriminator', 'builtin', ...THREADS];
const DETECTORS = ['rtd-plus', 'rtd-guard', 'confidence'].flatMap((name) => ['--detector', name]);
const RECIPES = ['pwws', 'deepwordbug'];
const ROWS = { attacked: 150, clean: 1000 };

async function main(): Promise<void> {
  console.log(steps.run('fit', 'fit', 'victim', data('clean-train.csv'), '--output', 'victim', ...THREADS));
  const flags = ['--detector', 'confidence', '--format', 'jsonl', '--all'];
  const answers = steps
    .run('test', 'scan', data('clean-test.csv'), ...VICTIM, ...flags)
    .trimEnd()
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as { label: string; before?: Prediction });
  const accuracy = mean(answers, ({ label, before }) => Number(before?.label === label)) ?? 0;
  console.log(`On the ${answers.length} test rows, its accuracy is ${percent(accuracy)}.`);

  const rows = new Random(0).shuffled(await rowsIn(data('clean-test.csv')));
  const attacked = steps.writeRows('attacked.jsonl', rows.slice(0, ROWS.attacked));
  const clean = steps.writeRows('clean.jsonl', rows.slice(-ROWS.clean));
  for (const recipe of RECIPES) {
    console.log(steps.run(recipe, 'attack', attacked, '--recipe', recipe, '--output', `${recipe}.csv`, ...VICTIM));
  }
  const logs = [...RECIPES.map((recipe) => `${recipe}.csv`), '--clean', clean, ...VICTIM];
  const results = [
    ...steps.evaluate('eval', ...logs, ...DETECTORS),
    ...steps
      .evaluate('labels', ...logs, '--trust-labels')
      .map((result) => ({ ...result, detector: 'rtd-plus, with labels' })),
  ];
  printTable('AG News', [
    ['Log', 'Detector', 'Attacks', 'AUC', 'Recall at 10%', 'Recall at 1%', 'Uncalibrated recall', 'and false alarms'],
    ...results.map(({ log, detector, attacks, auc, tpr10, tpr1, recall, falseAlarms }) => [
      log,
      detector,
      String(attacks),
      figure(auc, 3),
      ...[tpr10, tpr1, recall].map((rate) => figure(rate)),
      figure(falseAlarms, 3),
    ]),
  ]);
  console.log(`\nThe commands took ${Math.ceil(steps.seconds / 60)} minutes.`);
}

void main();
