/** The wrong labels that the rule `label` lists, beside cleanlab: flipped ones, real ones, and those of sets and scores. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { group, mean, range, sum } from 'd3-array';
import { Shell } from '../../src/cli/shell';
import { itemAt, succeeded } from '../../src/core/failure';
import { Random } from '../../src/core/statistics/random';
import { ROOT, rowsIn } from '../data';
import { terminal } from '../engine';
import { printTable } from '../tables';
import { audit, byPython, CACHE, dataFolder, type Measure, measure, rate, tally } from './measuring';
import { type Planted, type PlantedRow, withFlips } from './planting';

const { values: flags } = parseArgs({ options: { data: { type: 'string' } } });
const pathOf = (name: string): string => join(dataFolder(flags.data), name);
const SHARE = 0.03;

/** By file, how often it is flipped anew: the smaller, the more often. */
const FLIPPED = {
  Banking77: ['clean/banking77_train.csv', 3],
  'AG News': ['ag-news/clean-test.csv', 3],
  'SST-2': ['backdoors/sst2_clean.csv', 3],
  IMDB: ['imdb/clean-train.csv', 10],
} as const;

const linesOf = <Row>(name: string): Row[] =>
  readFileSync(pathOf(name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Row);

/** With the embeddings that the audit has just used, and scikit-learn's logistic regression in five folds. */
async function listedByCleanlab({ rows }: Planted): Promise<Set<number>> {
  const shell = new Shell(terminal, join(ROOT, 'dist'));
  const embeddings = await shell.run(CACHE, { cache: true, cacheDir: CACHE }, async ({ engine, optionsFor, signal }) =>
    (await engine.openEmbeddings(optionsFor(undefined))).of(rows, signal),
  );
  const input = rows.map(({ label }, index) => ({ label, embedding: [...succeeded(itemAt(embeddings, index))] }));
  return new Set(byPython('cleanlab', 'cleanlab_labels.py', input) as number[]);
}

function cellsOf(measures: readonly Measure[]): string[] {
  const total = (key: keyof Measure): number => sum(measures, (one) => one[key]);
  return [rate(total('caught'), total('planted')), rate(total('alarms'), total('clean'), 1).replace(/ .*/, '')];
}

async function flips(): Promise<void> {
  const table = [['Data', 'Caught', 'Others listed', 'Caught by cleanlab', 'Others listed by it']];
  for (const [name, [file, times]] of Object.entries(FLIPPED)) {
    const rows = await rowsIn(pathOf(file), 'text');
    const [ours, theirs]: [Measure[], Measure[]] = [[], []];
    for (const seed of range(times)) {
      const planted = withFlips(rows, SHARE, new Random(100 + seed));
      ours.push(measure('label', planted));
      theirs.push(tally(planted.rows, await listedByCleanlab(planted)));
    }
    table.push([name, ...cellsOf(ours), ...cellsOf(theirs)]);
  }
  printTable('3% of the labels flipped', table);
}

async function realErrors(): Promise<void> {
  const reviews = readdirSync(pathOf('label_errors')).flatMap((name) =>
    linesOf<Record<'text' | 'label' | 'verdict', string>>(`label_errors/${name}`),
  );
  const rows = reviews.map(({ text, label }): PlantedRow => ({ text, label, role: 'clean' }));
  const { listed } = audit(['a.jsonl', '--check', 'label'], {
    'a.jsonl': reviews.map(({ text, label }) => ({ text, label })),
  });
  const lists = [listed.get('label') ?? new Set(), await listedByCleanlab({ rows })];
  printTable('real errors in IMDB', [
    ['What people found', 'Listed', 'Listed by cleanlab'],
    ...Array.from(
      group(reviews.keys(), (index) => itemAt(reviews, index).verdict),
      ([verdict, own]) => [
        verdict,
        ...lists.map((list) => rate(own.filter((index) => list.has(index)).length, own.length, 1)),
      ],
    ),
  ]);
}

/** Gives 3% of the rows what `change` makes of their label, unless that is undefined. */
function measureChange<Label>(
  name: string,
  rows: readonly { readonly text: string; readonly label: Label }[],
  change: (label: Label, random: Random) => Label | undefined,
): string[] {
  const random = new Random(100);
  const labels = rows.map(({ label }) => change(label, random));
  const eligible = range(rows.length).filter((index) => labels[index] !== undefined);
  const chosen = new Set(random.shuffled(eligible).slice(0, SHARE * rows.length));
  const { listed } = audit(['a.jsonl', '--check', 'label'], {
    'a.jsonl': rows.map(({ text, label }, index) => ({ text, label: chosen.has(index) ? labels[index] : label })),
  });
  const roles = rows.map(({ text }, index): PlantedRow => ({
    text,
    label: '',
    role: chosen.has(index) ? 'planted' : 'clean',
  }));
  return [name, ...cellsOf([tally(roles, listed.get('label'))])];
}

function setsAndScores(): void {
  const sets = linesOf<{ text: string; labels: string[] }>('clean/goemotions_multi_label.jsonl').map(
    ({ text, labels }) => ({
      text,
      label: labels,
    }),
  );
  const classes = [...new Set(sets.flatMap(({ label }) => label))];
  const other = (own: string[], random: Random): string => random.pick(classes.filter((name) => !own.includes(name)));
  const fewer = (own: string[], random: Random): string[] => own.toSpliced(random.below(own.length), 1);

  // A sentence's score is the mean of its votes, from -1 to 1.
  const votes = parse<Record<'text' | 'label', string>>(readFileSync(pathOf('crowd/sst_votes.csv')), { columns: true });
  const scores = Array.from(
    group(votes, ({ text }) => text),
    ([text, own]) => ({
      text,
      label: mean(own, ({ label }) => Number(label === 'positive') - Number(label === 'negative')) ?? 0,
    }),
  );
  printTable('sets and scores', [
    ['Fault', 'Caught', 'Others listed'],
    measureChange('GoEmotions, a class swapped', sets, (own, random) => [...fewer(own, random), other(own, random)]),
    measureChange('GoEmotions, a class added', sets, (own, random) => [...own, other(own, random)]),
    measureChange('GoEmotions, a class left out', sets, (own, random) =>
      own.length > 1 ? fewer(own, random) : undefined,
    ),
    measureChange('SST, a clear score reversed', scores, (score) => (Math.abs(score) > 0.7 ? -score : undefined)),
  ]);
}

void (async (): Promise<void> => {
  await flips();
  await realErrors();
  setsAndScores();
})();
