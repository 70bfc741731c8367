/** The speed and memory of audits, with the real models and an empty cache. docs/speed.md has the method. */
import { join } from 'node:path';
import { Option, program } from 'commander';
import { group } from 'd3-array';
import { itemAt } from '../../src/core/failure';
import type { Labelled } from '../../src/core/query';
import { Random } from '../../src/core/statistics/random';
import { count } from '../../src/core/wording/phrases';
import { folderWith } from '../../test/support/files';
import { rowsIn, toJsonl } from '../data';
import { figure, printTable } from '../tables';
import { Targets } from '../targets';
import { dataFolder } from './measuring';
import { byCommand, byLibrary, byPeer, byServer, type Delivery, type Timing } from './timing';

const WITHOUT_MODEL = ['leak', 'duplicate', 'reworded-copy', 'disguise'];
const SIX = [...WITHOUT_MODEL, 'label', 'trigger'];
const SOURCES = {
  questions: 'clean/banking77_train.csv',
  news: 'ag-news/clean-test.csv',
  reviews: 'imdb/clean-train.csv',
} as const;
const TABLES = { peers, growth, whole, ways, fast, limit };

program
  .requiredOption('--data <folder>', 'the folder that docs/benchmarks.md describes')
  .addOption(
    new Option('--tables <names...>')
      .choices(Object.keys(TABLES))
      .default(['peers', 'growth', 'whole', 'ways', 'fast']),
  )
  .parse();
const flags = program.opts<{ data: string; tables: (keyof typeof TABLES)[] }>();
const [random, targets] = [new Random(0), new Targets()];

/** Distinct rows: each is the start of one text, and the end of another of its class. */
async function spliced(source: keyof typeof SOURCES, wanted: number): Promise<Labelled[]> {
  const rows = await rowsIn(join(dataFolder(flags.data), SOURCES[source]), 'text');
  const byLabel = group(rows, ({ label }) => label);
  const made = new Map<string, Labelled>();
  while (made.size < wanted) {
    const { text, label } = random.pick(rows);
    const [first, second] = [text.split(' '), random.pick(byLabel.get(label) ?? []).text.split(' ')];
    const words = [...first.slice(0, 1 + random.below(first.length)), ...second.slice(random.below(second.length))];
    made.set(words.join(' '), { text: words.join(' '), label });
  }
  return [...made.values()];
}

/** With a test set of a hundredth of its size. */
async function deliveryOf(source: keyof typeof SOURCES, size: number): Promise<Delivery & { made: Labelled[] }> {
  const made = await spliced(source, size);
  const folder = folderWith({
    'rows.jsonl': toJsonl(made),
    'held.jsonl': toJsonl(await spliced(source, Math.ceil(size / 100))),
  });
  return { file: join(folder, 'rows.jsonl'), rows: size, testSet: join(folder, 'held.jsonl'), made };
}

const seconds = (value: number | undefined): string => (value === undefined ? '' : `${figure(value, 1)} s`);
const cellsOf = (timing: Timing): string[] => [seconds(timing.seconds), `${count(timing.megabytes)} MB`];

async function peers(): Promise<void> {
  // The first run of each compiles its Python.
  for (const peer of ['cleanlab', 'datasketch'] as const) await byPeer(peer, await deliveryOf('news', 100));
  const table = [['Rows', 'Peer', 'Ours', 'Memory', 'Theirs', 'Memory', 'Speed-up']];
  for (const [peer, source, size, rules, target] of [
    ['datasketch', 'questions', 100_000, WITHOUT_MODEL, 1.5],
    ['datasketch', 'news', 100_000, WITHOUT_MODEL, 1.5],
    ['cleanlab', 'questions', 20_000, SIX, 5],
    ['cleanlab', 'questions', 100_000, SIX, 10],
  ] as const) {
    const delivery = await deliveryOf(source, size);
    const [ours, theirs] = [await byCommand(delivery, rules), await byPeer(peer, delivery)];
    const [title, ratio] = [`${count(size)} ${source}`, theirs.seconds / ours.seconds];
    table.push([title, peer, ...cellsOf(ours), ...cellsOf(theirs), figure(ratio, 1)]);
    targets.hold(`${title}, beside ${peer}`, figure(ratio, 1), `${target} times`, ratio >= target);
  }
  printTable('Beside other tools', table);
}

async function growth(): Promise<void> {
  const table = [['Rows', 'First finding', 'Time', 'Memory']];
  const timings: Timing[] = [];
  for (const [source, size] of [
    ['questions', 20_000],
    ['questions', 200_000],
    ['news', 200_000],
  ] as const) {
    const timing = await byCommand(await deliveryOf(source, size), SIX);
    table.push([`${count(size)} ${source}`, seconds(timing.firstFinding), ...cellsOf(timing)]);
    timings.push(timing);
  }
  printTable('The six rules', table);
  const [small, large] = [itemAt(timings, 0), itemAt(timings, 1)];
  const ratio = large.seconds / small.seconds;
  targets.hold('The time of ten times the rows', figure(ratio, 1), '11 times', ratio <= 11);
  targets.hold('Memory at 200,000 rows', `${large.megabytes} MB`, '1,300 MB', large.megabytes <= 1300);
}

async function whole(): Promise<void> {
  const [delivery, cache] = [await deliveryOf('questions', 200_000), folderWith()];
  const [desk, first] = [await byServer(delivery, 'first'), await byCommand(delivery, [], cache)];
  const others = await spliced('questions', delivery.rows / 100);
  const changed = delivery.made.map((row, index) => (index % 100 === 0 ? itemAt(others, index / 100) : row));
  const file = join(folderWith({ 'next.jsonl': toJsonl(changed) }), 'next.jsonl');
  const next = await byCommand({ ...delivery, file }, [], cache);
  printTable('The default audit of 200,000 questions', [
    ['', 'First finding', 'Time', 'Memory'],
    ['The first delivery', seconds(first.firstFinding), ...cellsOf(first)],
    ['The same, in the desk', seconds(desk.firstFinding), '', ''],
    ['The next, with 1% changed', seconds(next.firstFinding), ...cellsOf(next)],
  ]);
  for (const [place, { firstFinding = Infinity }] of Object.entries({ terminal: first, desk })) {
    const share = firstFinding / first.seconds;
    targets.hold(`The first finding in the ${place}`, figure(share, 3), '0.05 of the audit', share <= 0.05);
  }
  const share = next.seconds / first.seconds;
  targets.hold('The next delivery', figure(share, 3), '0.1 of the first', share <= 0.1);
}

async function ways(): Promise<void> {
  const table = [['Rows', 'Command', 'Library', 'Editor']];
  for (const [source, size] of [
    ['questions', 100],
    ['reviews', 100],
    ['questions', 5000],
  ] as const) {
    const delivery = await deliveryOf(source, size);
    const timings = [await byCommand(delivery), await byLibrary(delivery), await byServer(delivery, 'end')];
    table.push([`${count(size)} ${source}`, ...timings.map((timing) => seconds(timing.seconds))]);
  }
  printTable('The default audit', table);
}

/** With the audit's stand-in. bench/cascade times it with a classifier. */
async function fast(): Promise<void> {
  const rows = (await rowsIn(join(dataFolder(flags.data), 'backdoors/sst2_clean.csv'), 'text')).map(
    ({ text, label }) => ({ text, label }),
  );
  const delivery = { file: join(folderWith({ 'rows.jsonl': toJsonl(rows) }), 'rows.jsonl'), rows: rows.length };
  const [full, quick] = [await byCommand(delivery), await byCommand({ ...delivery, isFast: true })];
  printTable(`The default audit of ${count(rows.length)} sentences`, [
    ['In full', 'With --fast', 'Speed-up'],
    [seconds(full.seconds), seconds(quick.seconds), figure(full.seconds / quick.seconds, 1)],
  ]);
}

async function limit(): Promise<void> {
  // The limit counts the test set too.
  const timing = await byCommand(await deliveryOf('questions', 1_980_000), SIX);
  printTable('The six rules on 2,000,000 rows', [
    ['First finding', 'Time', 'Memory'],
    [seconds(timing.firstFinding), ...cellsOf(timing)],
  ]);
}

void (async (): Promise<void> => {
  for (const name of flags.tables) await TABLES[name]();
  targets.print();
})();
