/** Prints the tables of docs/benchmarks.md on the default detector. Nothing of it was fitted on these rows. */

import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import { declared, itemAt } from '../../src/core/failure';
import { Random } from '../../src/core/statistics/random';
import { percent } from '../../src/core/wording/phrases';
import type { Summary } from '../../src/reports/summary';
import { paragraphsIn, ROOT, textsIn } from '../data';
import { onCommandLine } from '../speed/runs';
import { Steps } from '../steps';
import { EVALUATION_HEADINGS, evaluationRow, figure, printTable } from '../tables';

const TABLES = { published, own, everyday, speed };

program
  .argument('<data>', 'the folder with sst2, yelp, imdb and clean')
  .requiredOption('--handbook <folder>', "html/en-US of Debian's debian-handbook")
  .requiredOption('--release <folder>', 'a built checkout of the last release, for its speed')
  .addOption(new Option('--tables <names...>').choices(Object.keys(TABLES)).default(Object.keys(TABLES)))
  .option('--threads <count>')
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const flags = program.opts<{
  handbook: string;
  release: string;
  tables: (keyof typeof TABLES)[];
  threads?: string;
  resume?: boolean;
}>();
const data = (file: string): string => resolve(itemAt(program.args, 0), file);
const threads = flags.threads === undefined ? [] : ['--threads', flags.threads];
const steps = new Steps('cascade', flags.resume ?? false, threads);

const SST = data('sst2/clean-test.tsv');
const SST_LOGS = ['distilbert-textfooler', 'bert-textfooler', 'bert-pwws'].map((name) => data(`sst2/${name}.csv`));
const CLEAN_ROWS = 800;

function measure(name: string, logs: readonly string[], clean: string, ...args: string[]): string[] {
  return evaluationRow(
    name,
    steps.evaluate(name.replace(/\W+/g, '-'), ...logs, '--clean', clean, '--fooling-only', ...args),
  );
}

function published(): void {
  printTable('Published attacks', [
    EVALUATION_HEADINGS,
    measure('TextFooler and PWWS, SST-2', SST_LOGS, SST),
    measure('BAE, SST-2', [data('sst2/bert-bae.csv')], SST),
    measure('TextFooler and PWWS, with trusted labels', SST_LOGS, SST, '--trust-labels'),
    measure('TextFooler and PWWS, with --fast', SST_LOGS, SST, '--fast'),
    measure('TextFooler, Yelp', [data('yelp/bert-textfooler.csv')], data('yelp/clean-test.csv')),
  ]);
}

function own(): void {
  const adversaries = {
    DeepWordBug: ['deepwordbug', '--sample', '120'],
    'PWWS, on to 0.9, evading': ['pwws', '--confidence', '0.9', '--evade', '--sample', '60'],
  };
  const rows = Object.entries(adversaries).map(([name, recipe], index) => {
    console.log(steps.run(`attack-${index}`, 'attack', SST, '--recipe', ...recipe, '--output', `attack-${index}.csv`));
    return measure(name, [`attack-${index}.csv`], SST);
  });
  printTable('Our own attacks', [EVALUATION_HEADINGS, ...rows]);
}

async function everyday(): Promise<void> {
  const drawn = (texts: readonly string[], count = CLEAN_ROWS): string[] =>
    new Random(0).shuffled(texts).slice(0, count);
  const corpora = {
    'Comments (GoEmotions)': (await textsIn(data('clean/goemotions.csv'))).slice(-CLEAN_ROWS),
    'Questions (Banking77)': drawn(await textsIn(data('clean/banking77_train.csv'))),
    'News, essays and guides (GUM)': drawn(await textsIn(data('clean/gum.csv'))),
    'Documentation (the Debian handbook)': drawn(paragraphsIn(flags.handbook).filter(Boolean), 300),
  };
  const cell = ({ signals, passages, unchecked }: Summary): string =>
    percent((signals.substitution ?? 0) / (passages - unchecked));
  const rows = Object.entries(corpora).map(([name, texts], index) => {
    const file = steps.writeRows(
      `everyday-${index}.jsonl`,
      texts.map((text) => ({ text })),
    );
    const [usual, ...others] = [[], ['--victim', 'none'], ['--detector', 'rtd-plus']].map((args, variant) =>
      steps.scan(`everyday-${index}-${variant}`, file, ...args),
    );
    const { victimQueries, passages } = declared(usual);
    return [name, String(passages), cell(declared(usual)), figure(victimQueries / passages), ...others.map(cell)];
  });
  printTable('Clean text', [['Text', 'Rows', 'Flagged', 'Queries a row', 'with no victim', 'by rtd-plus'], ...rows]);
  printTable('No victim', [EVALUATION_HEADINGS, withoutVictim()]);
}

/** Which attacks fool a victim cannot be asked without one, so all of a log's count. */
function withoutVictim(): string[] {
  return evaluationRow('PWWS, SST-2', steps.evaluate('alone', itemAt(SST_LOGS, 2), '--clean', SST, '--victim', 'none'));
}

/** A start is a scan of the sample, which is enough to load every model. */
async function speed(): Promise<void> {
  const texts = await textsIn(SST);
  const sample = await textsIn(join(ROOT, 'media/sample/reviews.jsonl'), 'text');
  const fileOf = (name: string, rows: readonly string[]): string =>
    join(
      steps.folder,
      steps.writeRows(
        name,
        rows.map((text) => ({ text })),
      ),
    );
  const [start, all] = [fileOf('start.jsonl', sample), fileOf('all.jsonl', [...sample, ...texts])];
  const rows = [];
  for (const args of [[], ['--fast']]) {
    const runs = [];
    for (const checkout of [flags.release, ROOT]) {
      const { seconds } = await onCommandLine([start, ...args, ...threads], 0, checkout);
      runs.push(await onCommandLine([all, ...args, ...threads], seconds, checkout));
    }
    const [before, now] = [itemAt(runs, 0), itemAt(runs, 1)];
    const rates = [before, now].map(({ scanning }) => figure(texts.length / scanning, 1));
    rows.push([
      args[0] ?? 'default',
      ...rates,
      figure(before.scanning / now.scanning),
      figure(before.seconds / now.seconds),
      String(Math.round(now.megabytes)),
    ]);
  }
  printTable('Rows a second', [['Scan', 'The release', 'Now', 'Ratio', 'with the start', 'Peak MB'], ...rows]);
  const { victimQueries, passages } = steps.scan('queries', SST, '--no-cache');
  console.log(`\nA clean SST-2 row takes ${figure(victimQueries / passages)} queries.`);
}

async function main(): Promise<void> {
  for (const name of flags.tables) await TABLES[name]();
}

void main();
