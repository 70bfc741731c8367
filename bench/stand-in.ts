/** Fits a stand-in on AG News, measures its accuracy, and attacks it. It and the logs stay in .cache/stand-in, for bench/papers. */
import { resolve } from 'node:path';
import { program } from 'commander';
import { mean } from 'd3-array';
import { itemAt } from '../src/core/failure';
import type { Prediction } from '../src/core/scoring/prediction';
import { Random } from '../src/core/statistics/random';
import { percent } from '../src/core/wording/phrases';
import { rowsIn } from './data';
import { Steps } from './steps';

program
  .argument('<data>', 'the folder with ag-news')
  .option('--threads <count>', 'how many threads run the models')
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const { threads, resume = false } = program.opts<{ threads?: string; resume?: boolean }>();
const data = (file: string): string => resolve(itemAt(program.args, 0), 'ag-news', file);
const steps = new Steps('stand-in', resume);

const THREADS = threads === undefined ? [] : ['--threads', threads];
const VICTIM = ['--victim', 'victim', ...THREADS];
const ATTACKED_ROWS = 100;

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

  const attacked = steps.writeRows(
    'attacked.jsonl',
    new Random(1).shuffled(await rowsIn(data('clean-test.csv'))).slice(0, ATTACKED_ROWS),
  );
  for (const recipe of ['pwws', 'deepwordbug']) {
    console.log(steps.run(recipe, 'attack', attacked, '--recipe', recipe, '--output', `${recipe}.csv`, ...VICTIM));
  }
  console.log(`\nThe commands took ${Math.ceil(steps.seconds / 60)} minutes.`);
}

void main();
