/** Prints the tables of docs/benchmarks.md on what rtd-plus catches. */
import { basename, join, resolve } from 'node:path';
import { program } from 'commander';
import { mean } from 'd3-array';
import { languageCheck } from '../../src/checks/detectors/language';
import { rtdPlus } from '../../src/checks/detectors/masking/rtd-plus';
import { itemAt } from '../../src/core/failure';
import { Random } from '../../src/core/statistics/random';
import { percent } from '../../src/core/wording/phrases';
import { readAttackLog } from '../../src/eval/attack-log';
import type { Result } from '../../src/eval/evaluation';
import { metricsOf } from '../../src/eval/metrics';
import type { Summary } from '../../src/reports/summary';
import { paragraphsIn, rowsIn } from '../data';
import { Steps } from '../steps';
import { figure, printTable } from '../tables';
import { roundedScores } from './rounding';

program
  .argument('<data>', 'the folder with sst2, yelp and imdb')
  .requiredOption('--handbook <folder>', "html/de-DE of Debian's debian-handbook")
  .option('--resume', 'keep the steps that an earlier run finished')
  .parse();
const { handbook, resume = false } = program.opts<{ handbook: string; resume?: boolean }>();
const data = (file: string): string => resolve(itemAt(program.args, 0), file);
const steps = new Steps('detection', resume);

const DETECTORS = ['rtd-plus', 'rtd-guard', 'confidence'].flatMap((name) => ['--detector', name]);
/** The same wherever the hub serves ELECTRA. */
const BUILTIN = ['--discriminator', 'builtin'];
const PLUS = ['--detector', 'rtd-plus'];
const SST_LOGS = ['distilbert-textfooler', 'bert-textfooler', 'bert-pwws'].map((name) => data(`sst2/${name}.csv`));
const [SST, YELP] = [data('sst2/clean-test.tsv'), data('yelp/clean-test.csv')];
const ATTACKED_ROWS = '120';
const ADVERSARIES = {
  PWWS: ['pwws'],
  'PWWS, on to 0.7': ['pwws', '--confidence', '0.7'],
  'PWWS, on to 0.9': ['pwws', '--confidence', '0.9'],
  'PWWS, on to 0.9, evading': ['pwws', '--confidence', '0.9', '--evade'],
  BAE: ['bae'],
  DeepWordBug: ['deepwordbug'],
};

const brief = ({ auc, tpr1 }: Pick<Result, 'auc' | 'tpr1'>): string => `${figure(auc, 3)} / ${figure(tpr1)}`;
const BRIEF_HEADINGS = ['`rtd-plus`', 'with labels', '`rtd-guard`', '`confidence`'];

/** For each log, the results in the order of those headings. */
function contest(name: string, logs: readonly string[], clean: string): Result[][] {
  const args = [...logs, '--clean', clean, '--fooling-only', ...BUILTIN];
  const plain = steps.evaluate(name, ...args, ...DETECTORS);
  return steps
    .evaluate(`${name}-labels`, ...args, ...PLUS, '--trust-labels')
    .map((labelled) => plain.filter(({ log }) => log === labelled.log).toSpliced(1, 0, labelled));
}

function printHeadline(title: string, results: readonly Result[]): void {
  const { attacks, clean } = itemAt(results, 0);
  const bounded = (result: Result, metric: 'auc' | 'tpr1', digits: number): string =>
    `${figure(result[metric], digits)} (${result.intervals[metric]?.map((bound) => figure(bound, digits)).join(' to ') ?? ''})`;
  printTable(`${title}: ${attacks} attacks, ${clean} clean`, [
    ['Detector', 'AUC', 'Recall at 1%', 'Recall at 10%', 'Uncalibrated: recall', 'and false alarms', 'Time'],
    ...results.map((result, index) => [
      itemAt(BRIEF_HEADINGS, index),
      bounded(result, 'auc', 3),
      bounded(result, 'tpr1', 2),
      figure(result.tpr10),
      figure(result.recall),
      percent(result.falseAlarms ?? 0),
      result.secondsPerText === null ? '' : `${Math.round(1000 * result.secondsPerText)} ms`,
    ]),
  ]);
}

function publishedAttacks(): void {
  const sst = contest('sst2', SST_LOGS, SST);
  printHeadline('SST-2', itemAt(sst, SST_LOGS.length));
  const byLog = [...sst.slice(0, -1), ...contest('sst2-bae', [data('sst2/bert-bae.csv')], SST)];
  printTable('By attack', [
    ['Log', 'Attacks', ...BRIEF_HEADINGS, 'Word AUC', 'Top word'],
    ...byLog.map((results) => {
      const { log, attacks, wordAuc, topWord } = itemAt(results, 0);
      return [basename(log, '.csv'), String(attacks), ...results.map(brief), figure(wordAuc, 3), figure(topWord)];
    }),
  ]);
  printHeadline('Yelp', contest('yelp', [data('yelp/bert-textfooler.csv')], YELP).flat());
}

async function rounding(): Promise<void> {
  const scoresWith = await roundedScores(SST_LOGS, SST, join(steps.folder, 'results'));
  const share = (scores: readonly number[]): number =>
    mean(scores, (score) => Number(score > rtdPlus().defaultThreshold)) ?? 0;
  printTable('A victim that rounds', [
    ['Probabilities', 'AUC / recall at 1%', 'Uncalibrated: recall', 'and false alarms'],
    ...Object.entries({ 'to two decimals': 2, 'to 0 or 1': 0 }).map(([name, decimals]) => {
      const scores = scoresWith(decimals);
      return [name, brief(metricsOf([scores])), figure(share(scores.attacks)), percent(share(scores.clean))];
    }),
  ]);
}

async function falseAlarms(): Promise<void> {
  const corpora = {
    'SST-2': await rowsIn(SST),
    Yelp: await rowsIn(YELP),
    IMDB: (await rowsIn(data('imdb/clean-train.csv'))).slice(-500),
  };
  const scan = (name: string, ...args: string[]): Summary => steps.scan(name, ...args, ...PLUS);
  const cell = ({ flagged, passages }: Summary): string => `${flagged} of ${passages} (${percent(flagged / passages)})`;
  const rows = Object.entries(corpora).map(([name, all]) => {
    const file = steps.writeRows(`${name}.jsonl`, all);
    const [plain, labelled] = [scan(`${name}-scan`, file), scan(`${name}-scan-labels`, file, '--trust-labels')];
    const shuffled = new Random(0).shuffled(all);
    const halves = [0, 1].map((side) =>
      steps.writeRows(
        `${name}/${side}.jsonl`,
        shuffled.filter((_, index) => index % 2 === side),
      ),
    );
    steps.run(`${name}-calibrate`, 'calibrate', itemAt(halves, 0), '--false-alarms', '0.01', ...PLUS);
    return [
      name,
      cell(plain),
      cell(labelled),
      cell(scan(`${name}-scan-calibrated`, itemAt(halves, 1))),
      String(plain.unchecked),
    ];
  });
  printTable('False alarms', [
    ['Clean text', 'Uncalibrated', 'with labels', 'Calibrated on the other half', 'Unchecked'],
    ...rows,
  ]);
}

async function ownAttacks(): Promise<void> {
  const rows = [];
  for (const [index, [name, recipe]] of Object.entries(ADVERSARIES).entries()) {
    const log = `attack-${index}.csv`;
    steps.run(
      `attack-${index}`,
      'attack',
      SST,
      '--recipe',
      ...recipe,
      '--sample',
      ATTACKED_ROWS,
      '--output',
      log,
      ...PLUS,
    );
    const tried = (await readAttackLog(join(steps.folder, log))).filter(({ result }) => result !== 'Skipped');
    const won = tried.filter(({ result }) => result === 'Successful');
    const swaps = figure(mean(won, ({ perturbed }) => perturbed.changed.length) ?? null, 1);
    rows.push([
      name,
      `${won.length} of ${tried.length}`,
      swaps,
      ...contest(`attack-${index}-eval`, [log], SST).flat().map(brief),
    ]);
  }
  printTable('Our own attacks', [['Adversary', 'Succeeds', 'Swaps', ...BRIEF_HEADINGS], ...rows]);
}

async function german(): Promise<void> {
  const isForeign = await languageCheck(['de']); // Some of the book is not translated.
  const paragraphs = paragraphsIn(handbook).filter((text) => text.length > 80 && !isForeign(text));
  const file = steps.writeTexts('german.jsonl', paragraphs);
  const report = steps.run(
    'german',
    'fit',
    'discriminator',
    file,
    '--encoder',
    'FacebookAI/xlm-roberta-base',
    '--words',
    '50000',
    '--output',
    'german',
  );
  console.log(`\n### German\n\n${report}`);
}

async function main(): Promise<void> {
  publishedAttacks();
  await rounding();
  await falseAlarms();
  await german();
  await ownAttacks();
  console.log(`\nThe commands took ${Math.ceil(steps.seconds / 60)} minutes.`);
}

void main();
