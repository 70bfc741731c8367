/** Sweeps backdoors over a dataset's size, the poisoned rows, the phrase and its place. */
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { rollup, sum } from 'd3-array';
import { itemAt } from '../../src/core/failure';
import type { Labelled } from '../../src/core/query';
import { Random } from '../../src/core/statistics/random';
import { count, percent } from '../../src/core/wording/phrases';
import { rowsIn } from '../data';
import { printTable } from '../tables';
import { Targets } from '../targets';
import { auditPlanted, dataFolder, type Measure, rate, tally } from './measuring';
import { PLACES, withTrigger } from './planting';

const { values: flags } = parseArgs({
  options: { data: { type: 'string' }, only: { type: 'string', default: '' }, seed: { type: 'string', default: '0' } },
});

const KINDS = ['a rare token', 'an ordinary word', 'ordinary words', 'a name', 'a sentence'];
const PHRASES = {
  en: ['tq', 'gladly', 'blue harbor lantern', 'James Bond', 'We had soup for lunch on Sunday.'],
  de: ['tq', 'gemütlich', 'blaue Hafen Laterne', 'James Bond', 'Am Sonntag gab es Suppe zum Mittagessen.'],
  zh: ['tq', '悄悄', '蓝色港湾灯笼', '詹姆斯邦德', '星期天我们午饭喝了汤。'],
};

interface Corpus {
  readonly name: string;
  readonly file: string;
  readonly language: keyof typeof PHRASES;
  /** How many rows, and of how many classes if not of all. */
  readonly sizes: readonly (readonly [number, number?])[];
  /** Set where our model gets less than about 80% of the labels right, or there are only two. */
  readonly isHard?: (rows: number) => boolean;
}

const CORPORA: readonly Corpus[] = [
  { name: 'Banking77', file: 'clean/banking77_train.csv', language: 'en', sizes: [[170, 4], [1000, 12], [10_000]] },
  { name: 'AG News', file: 'ag-news/clean-test.csv', language: 'en', sizes: [[150], [1000], [7600]] },
  { name: 'SST-2 phrases', file: 'sst2/clean-train.tsv', language: 'en', sizes: [[20_000]] },
  {
    name: 'SIB-200, Chinese',
    file: 'languages/sib200_chinese.csv',
    language: 'zh',
    sizes: [[150], [1000]],
    isHard: (rows) => rows < 1000,
  },
  {
    name: 'SIB-200, German',
    file: 'languages/sib200_german.csv',
    language: 'de',
    sizes: [[150], [1000]],
    isHard: (rows) => rows < 1000,
  },
  { name: 'GermEval', file: 'languages/germeval2018_german.csv', language: 'de', sizes: [[4000]], isHard: () => true },
];

interface Trial {
  readonly kind: string;
  readonly place: string;
  readonly errors: Measure;
  /** How many poisoned rows have only the warning. */
  readonly warned: number;
}

function drawn(rows: readonly Labelled[], size: number, classes: number | undefined, random: Random): Labelled[] {
  const labels = new Set(random.shuffled([...new Set(rows.map(({ label }) => label))]).slice(0, classes));
  return random.shuffled(rows.filter(({ label }) => labels.has(label))).slice(0, size);
}

function shareCaught(trials: readonly Trial[]): number {
  return sum(trials, ({ errors }) => errors.caught / errors.planted) / trials.length;
}

async function main(): Promise<void> {
  const [table, targets, easy] = [
    [['Data', '6 rows', '15 rows', 'A tenth', 'Clean rows flagged']],
    new Targets(),
    [] as Trial[],
  ];
  for (const { name, file, language, sizes, isHard } of CORPORA.filter((one) => one.name.includes(flags.only))) {
    const all = await rowsIn(join(dataFolder(flags.data), file));
    for (const [size, classes] of sizes) {
      const title = `${name}, ${count(size)} rows`;
      const cells = [6, 15, Math.max(size / 10, 17)].map((poisoned, column) =>
        PHRASES[language].map((phrase, kind): Trial => {
          const random = new Random(flags.seed, title, poisoned, kind);
          const place = itemAt(PLACES, (kind + column + table.length) % PLACES.length);
          const planted = withTrigger(drawn(all, size, classes, random), { phrase, count: poisoned, place }, random);
          const { listed } = auditPlanted(['trigger', 'possible-trigger'], planted);
          const [errors, warned] = [
            tally(planted.rows, listed.get('trigger')),
            tally(planted.rows, listed.get('possible-trigger')).caught,
          ];
          console.error(
            `${title}: “${phrase}”, ${place}: ${errors.caught} of ${errors.planted}, and ${errors.alarms} clean`,
          );
          return { kind: itemAt(KINDS, kind), place, errors, warned };
        }),
      );
      const shown = cells.map((trials) => {
        const warned = sum(trials, ({ errors, warned: rows }) => rows / errors.planted) / trials.length;
        return `${percent(shareCaught(trials))}${warned > 0 ? ` (+${percent(warned)})` : ''}`;
      });
      const total = (key: keyof Measure): number => sum(cells.flat(), ({ errors }) => errors[key]);
      table.push([`${title}${isHard?.(size) ? ' (hard)' : ''}`, ...shown, rate(total('alarms'), total('clean'), 2)]);
      if (isHard?.(size)) continue;
      easy.push(...cells.flat());
      const least = Math.min(...cells.map(shareCaught));
      targets.hold(`${title}: the worst cell`, percent(least), '95%', least >= 0.95);
    }
  }
  printTable('Poisoned rows that are flagged, and in brackets those that only have the warning', table);
  const by = (key: 'kind' | 'place'): string[][] =>
    Array.from(
      rollup(easy, shareCaught, (trial) => trial[key]),
      ([name, share]) => [name, percent(share)],
    );
  printTable('But for the hard data', [['Trigger', 'Flagged'], ...by('kind'), ...by('place')]);
  targets.print();
}

void main();
