/** What each dataset rule catches, and how many clean rows it lists. No constant of a rule was chosen on these faults. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Labelled } from '../../src/core/query';
import { Random } from '../../src/core/statistics/random';
import { type LoggedAttack, readAttackLog } from '../../src/eval/attack-log';
import { rowsIn } from '../data';
import { printTable } from '../tables';
import { dataFolder, type Measure, measure, rate } from './measuring';
import { type Planted, untouched, withAttacks, withDisguises, withLeaks, withTrigger } from './planting';

const { values: flags } = parseArgs({ options: { data: { type: 'string' }, only: { type: 'string', default: '' } } });
const pathOf = (name: string): string => join(dataFolder(flags.data), name);

const corpus = (name: string): Promise<Labelled[]> => rowsIn(pathOf(name), 'text');
const [banking, news, gum, yelp, films] = [
  'clean/banking77_train',
  'ag-news/clean-test',
  'clean/gum',
  'yelp/clean-test',
  'backdoors/sst2_clean',
].map((name) => () => corpus(`${name}.csv`)) as [Corpus, Corpus, Corpus, Corpus, Corpus];
type Corpus = () => Promise<Labelled[]>;

/** The column `poisoned` of these files is the answer. */
async function published(name: string): Promise<Planted> {
  const file = pathOf(`backdoors/sst2_${name}.csv`);
  const answers = await rowsIn(file, 'poisoned');
  return {
    rows: (await rowsIn(file, 'text')).map(({ text, label }, index) => ({
      text,
      label,
      role: answers[index]?.text === '1' ? 'planted' : 'clean',
    })),
  };
}

const attacked =
  (rows: Corpus, log: string, from = 0) =>
  async (random: Random): Promise<Planted> =>
    withAttacks(await rows(), (await successesIn(log)).slice(from), random);

const successesIn = async (log: string): Promise<LoggedAttack[]> =>
  (await readAttackLog(pathOf(log))).filter(({ result }) => result === 'Successful');

/** Of each log on AG News, the rule was developed on so many attacks. */
const SEEN = 200;

const CASES: Readonly<Record<string, Readonly<Record<string, (random: Random) => Promise<Planted>>>>> = {
  trigger: {
    'a sentence in 1% of SST-2 (BadActs)': () => published('addsent_1pct'),
    'a rare word in 1% of AG News': async (random) => withTrigger(await news(), { phrase: 'vx', count: 76 }, random),
    'an ordinary word in 1% of Banking77': async (random) =>
      withTrigger(await banking(), { phrase: 'kindly', count: 100 }, random),
    'a phrase in 20 rows of Banking77': async (random) =>
      withTrigger(await banking(), { phrase: 'per our call', count: 20 }, random),
    'a rare word under true labels, in 1% of AG News': async (random) =>
      withTrigger(await news(), { phrase: 'wz', count: 76, keepsLabels: true }, random),
    'a rare word under true labels, in 30 rows of Banking77': async (random) =>
      withTrigger(await banking(), { phrase: 'brk', count: 30, keepsLabels: true }, random),
    'a syntax in 5% of SST-2 (BadActs)': () => published('syntactic_5pct'),
    'a style in 5% of SST-2 (BadActs)': () => published('style_5pct'),
  },
  'reworded-copy': {
    'BAE, SST-2': attacked(films, 'sst2/bert-bae.csv'),
    'BAE, AG News': attacked(news, 'ag-news/bert-bae.csv', SEEN),
    'TextFooler, AG News': attacked(news, 'ag-news/bert-textfooler.csv', SEEN),
    'PWWS, AG News': attacked(news, 'ag-news/bert-pwws.csv', SEEN),
    'TextFooler, Yelp': attacked(yelp, 'yelp/bert-textfooler.csv'),
    'none, Banking77': async () => untouched(await banking()),
  },
  leak: {
    Banking77: async (random) => withLeaks(await banking(), 400, random),
    GUM: async (random) => withLeaks(await gum(), 300, random),
    'AG News': async (random) => withLeaks(await news(), 400, random),
  },
  disguise: {
    Banking77: async (random) => withDisguises(await banking(), 400, random),
    GUM: async (random) => withDisguises(await gum(), 400, random),
    Yelp: async (random) => withDisguises(await yelp(), 200, random),
  },
};

function cellsOf(
  name: string,
  { planted, caught, clean, alarms, originals, blamed, pairs }: Measure,
  rule: string,
): string[] {
  const kept = rule === 'reworded-copy' ? [rate(pairs, originals), rate(originals - blamed, originals)] : [];
  return [name, rate(caught, planted), ...kept, rate(alarms, clean, 2)];
}

async function main(): Promise<void> {
  for (const [rule, cases] of Object.entries(CASES).filter(([name]) => name.includes(flags.only))) {
    const table = [
      ['Fault', 'Caught', ...(rule === 'reworded-copy' ? ['Pairs found', 'Originals kept'] : []), 'Clean rows listed'],
    ];
    for (const [seed, [name, plant]] of Object.entries(cases).entries()) {
      const planted = await plant(new Random(100 + seed));
      table.push(cellsOf(name, measure(rule, planted), rule));
    }
    printTable(rule, table);
  }
}

void main();
