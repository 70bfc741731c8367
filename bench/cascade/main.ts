/** Prints the tables of docs/benchmarks.md on the default detector. Nothing of it was fitted on these rows. */

import { resolve } from 'node:path';
import { Option, program } from 'commander';
import { itemAt } from '../../src/core/failure';
import { withBuiltEngine } from '../engine';
import { Steps } from '../steps';
import type { Bench } from './bench';
import { classifiers, stages } from './classifiers';
import { everyday } from './everyday';
import { paper } from './paper';
import { reviews } from './reviews';
import { speed } from './speed';

const TABLES = {
  paper,
  stages,
  classifiers,
  reviews,
  everyday: (bench: Bench) => everyday(bench, needed('handbook'), needed('nltk')),
  speed: (bench: Bench) => speed(bench, needed('release')),
};

program
  .argument('<data>', 'the folder that docs/benchmarks.md describes')
  .addOption(new Option('--tables <names...>').choices(Object.keys(TABLES)).default(Object.keys(TABLES)))
  .option('--handbook <folder>', "for everyday: html/en-US of Debian's debian-handbook")
  .option('--nltk <folder>', 'for everyday: nltk_data/corpora')
  .option('--release <folder>', 'for speed: a built checkout of the last release')
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const flags = program.opts<{
  tables: (keyof typeof TABLES)[];
  handbook?: string;
  nltk?: string;
  release?: string;
  resume?: boolean;
}>();

function needed(name: 'handbook' | 'nltk' | 'release'): string {
  return flags[name] ?? program.error(`This table needs --${name}.`);
}

void withBuiltEngine(async (engine) => {
  const data = (file: string): string => resolve(itemAt(program.args, 0), file);
  const bench = { data, engine, steps: new Steps('cascade', flags.resume ?? false) };
  for (const name of flags.tables) await TABLES[name](bench);
});
