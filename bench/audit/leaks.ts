/** Leaks that are no whole copy of a test row: inside a longer text, in other words, and in a long text. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { range } from 'd3-array';
import { itemAt } from '../../src/core/failure';
import { queriesOf } from '../../src/core/query';
import { Random } from '../../src/core/statistics/random';
import { count } from '../../src/core/wording/phrases';
import { textsIn } from '../data';
import { printTable } from '../tables';
import { Targets } from '../targets';
import { auditPlanted, dataFolder, rate, tally } from './measuring';
import type { Planted, PlantedRow } from './planting';

const { values: flags } = parseArgs({ options: { data: { type: 'string' }, only: { type: 'string', default: '' } } });
const read = (file: string, field?: string): Promise<string[]> => textsIn(join(dataFolder(flags.data), file), field);

function planted(faulty: readonly string[], clean: readonly string[], items: readonly string[]): Planted {
  const as = (role: PlantedRow['role'], texts: readonly string[]): PlantedRow[] =>
    texts.map((text) => ({ text, label: undefined, role }));
  return { rows: [...as('planted', faulty), ...as('clean', clean)], against: queriesOf(items) };
}

/** A third of the items each go into a prompt, into a document, and into a quoted mail with short lines. The clean rows are made in the same way. */
async function wrapped(texts: readonly string[], items: number, random: Random): Promise<Planted> {
  const [all, reviews] = [random.shuffled([...new Set(texts)]), await read('yelp/clean-test.csv')];
  const wrappers = [
    (text: string): string => `Answer as well as you can, and show your steps.\n\nQuestion: ${text}\nAnswer:`,
    (text: string): string => `${random.pick(reviews)} ${text} ${random.pick(reviews)}`,
    (text: string): string =>
      `Somebody wrote:\n${text.replace(/\s+/g, ' ').replace(/(.{1,40})( |$)/g, '> $1\n')}${random.pick(reviews)}`,
  ];
  const wrap = (some: readonly string[]): string[] => some.map((text, index) => itemAt(wrappers, index % 3)(text));
  const test = all.slice(0, 2 * items);
  return planted(wrap(test.slice(0, items)), wrap(all.slice(2 * items, 2 * items + 2000)), test);
}

/** @param from the rephrasings before this one were used to choose the rule's constants. */
async function rephrased(name: string, clean: readonly string[], from = 0): Promise<Planted> {
  const file = `rephrased/${name}.jsonl`;
  return planted((await read(file, 'rephrased')).slice(from), clean, await read(file, 'original'));
}

async function long(
  words: number,
  change: (text: string[], other: string[]) => string[],
  random: Random,
): Promise<Planted> {
  const all = (await read('label_errors/imdb_test_06.jsonl', 'text')).join(' ').split(/\s+/);
  const texts = range(10).map((index) => all.slice(index * words, (index + 1) * words));
  const test = texts.slice(0, 5);
  const changed = test.map((text) => change(text, random.shuffled(all.slice(-words))));
  const joined = (some: readonly string[][]): string[] => some.map((text) => text.join(' '));
  return planted(joined(changed), joined(texts.slice(5)), joined(test));
}

const everyTwentieth = (text: string[], other: string[]): string[] =>
  text.map((word, index) => (index % 20 === 19 ? itemAt(other, index) : word));
const tenthAdded = (text: string[], other: string[]): string[] => [...text, ...other.slice(0, text.length / 10)];

const sums = (): Promise<string[]> => read('instructions/gsm8k_train_1.jsonl', 'question');

interface Case {
  readonly plant: (random: Random) => Promise<Planted>;
  readonly least: number;
  readonly rules?: readonly string[];
}

const BOTH = ['leak', 'rephrased-leak'];
const CASES: Readonly<Record<string, Case>> = {
  'inside a longer text, GSM8K': {
    least: 0.95,
    plant: async (random) => wrapped(await read('instructions/gsm8k_test.jsonl', 'question'), 300, random),
  },
  'inside a longer text, AG News': {
    least: 0.95,
    plant: async (random) => wrapped(await read('ag-news/clean-test.csv'), 300, random),
  },
  'inside a longer text, SST-2': {
    least: 0.95,
    plant: async (random) => wrapped(await read('sst2/clean-test.tsv'), 150, random),
  },
  'inside a longer text, Banking77': {
    least: 0,
    plant: async (random) => wrapped(await read('clean/banking77_train.csv'), 300, random),
  },
  'in other words, GSM8K': {
    least: 0.9,
    rules: BOTH,
    plant: async () => rephrased('gsm8k', (await sums()).slice(1000), 300),
  },
  'in other words, HumanEval': {
    least: 0.9,
    rules: BOTH,
    plant: async () => rephrased('humaneval', await read('injection/benign_code.jsonl'), 47),
  },
  ...Object.fromEntries(
    [5000, 50_000].flatMap((words): [string, Case][] => [
      [
        `${count(words)} words, every 20th changed`,
        { least: 1, plant: (random) => long(words, everyTwentieth, random) },
      ],
      [`${count(words)} words, and a tenth more`, { least: 1, plant: (random) => long(words, tenthAdded, random) }],
    ]),
  ),
};

/** Texts of ten runs of three words each, from all over some reviews. */
async function growth(targets: Targets): Promise<void> {
  const words = (await read('imdb/clean-train.csv')).join(' ').split(' ');
  const seconds = [10_000, 40_000].map((size) => {
    const random = new Random(size);
    const runs = (): string[] =>
      range(10)
        .map(() => random.below(words.length))
        .flatMap((start) => words.slice(start, start + 3));
    const texts = (): string[] => range(size).map(() => runs().join(' '));
    return auditPlanted(['leak'], planted([], texts(), texts())).seconds;
  });
  const ratio = itemAt(seconds, 1) / itemAt(seconds, 0);
  targets.hold(
    'The time of 40,000 rows against 40,000, by that of 10,000 against 10,000',
    ratio.toFixed(1),
    '6',
    ratio <= 6,
  );
}

async function main(): Promise<void> {
  const [table, targets] = [[['A test item', 'Caught', 'Clean rows listed']], new Targets()];
  for (const [name, { plant, least, rules = ['leak'] }] of Object.entries(CASES).filter(([key]) =>
    key.includes(flags.only),
  )) {
    const data = await plant(new Random(name));
    const listed = [...auditPlanted(rules, data).listed.values()].flatMap((rows) => [...rows]);
    const { caught, planted: all, alarms, clean } = tally(data.rows, new Set(listed));
    table.push([name, rate(caught, all), rate(alarms, clean, 2)]);
    if (least > 0) targets.hold(name, rate(caught, all), `${100 * least}%`, caught >= least * all);
    if (rules === BOTH) targets.hold(`${name}: clean rows`, rate(alarms, clean, 2), '0.3%', alarms <= 0.003 * clean);
  }
  printTable('Hidden leaks', table);
  if (flags.only === '') await growth(targets);
  targets.print();
}

void main();
