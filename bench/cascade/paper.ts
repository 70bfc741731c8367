/** The paper's Table 2, on other runs of its attacks. Their logs say what the classifier answered, so it need not be at hand. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { mean } from 'd3-array';
import { declared, itemAt } from '../../src/core/failure';
import { distinct, type Query } from '../../src/core/query';
import type { Victim } from '../../src/core/scoring/models';
import { predictionOf } from '../../src/core/scoring/prediction';
import { Random } from '../../src/core/statistics/random';
import { readAttackLog } from '../../src/eval/attack-log';
import { balancedF1, type Dataset, PUBLISHED, RECIPES } from '../papers/published';
import { figure, printTable } from '../tables';
import { type Bench, type Examined, examined, figuresOf } from './bench';

interface Logs {
  /** In the order of the paper's columns. */
  readonly files: readonly (string | undefined)[];
  readonly attacks: number;
  readonly clean: number;
}

const LOGS: Readonly<Record<Dataset, Logs>> = {
  'AG News': { files: inFolder('ag-news', 'textfooler', 'pwws', 'bae'), attacks: 400, clean: 2000 },
  IMDB: { files: inFolder('imdb', 'textfooler', 'pwws', 'bae'), attacks: 150, clean: 600 },
  Yelp: { files: inFolder('yelp', 'textfooler', 'wordnet', undefined, 'strict'), attacks: 200, clean: 1000 },
};

/** A query's `source` holds the logged score. It goes with every changed copy, so a second query tells nothing. */
const REPLAY: Victim = {
  name: 'the logged answer',
  maskToken: '[MASK]',
  unknownToken: '[UNK]',
  predict: (queries) =>
    Promise.resolve(
      queries.map(({ source }) =>
        predictionOf([
          ['true', 1 - Number(source)],
          ['other', Number(source)],
        ]),
      ),
    ),
};

export async function paper(bench: Bench): Promise<void> {
  const [rows, aucs] = [[] as string[][], [] as (readonly [ours: number, theirs: number])[]];
  for (const [dataset, sizes] of Object.entries(LOGS) as [Dataset, Logs][]) {
    const isUnseen = await unseenIn(dataset, bench);
    const logs = await Promise.all(
      sizes.files.map(async (file) =>
        (file ? await replayable(bench.data(file)) : []).filter(({ original }) => isUnseen(original.text.trim())),
      ),
    );
    const drawn = (queries: readonly Query[], count: number): Promise<Examined[]> =>
      examined(bench, new Random(0).shuffled(distinct(queries)).slice(0, count), REPLAY);
    const clean = await drawn(
      logs.flat().map(({ original }) => original),
      sizes.clean,
    );
    for (const [column, recipe] of Object.keys(RECIPES).entries()) {
      const theirs = itemAt(declared(PUBLISHED[dataset]['rtd-guard']), column);
      const attacks = await drawn(logs[column]?.flatMap(({ attack }) => attack ?? []) ?? [], sizes.attacks);
      if (attacks.length === 0) {
        rows.push([dataset, recipe, 'no log', ...theirs.map((rate) => `(${figure(rate, 1)})`), '']);
        continue;
      }
      const { at10, at1, auc } = figuresOf(attacks, clean);
      const cells = [at10, 100 * balancedF1(at10 / 100), auc].map(
        (rate, at) => `${figure(rate, 1)} (${figure(itemAt(theirs, at), 1)})`,
      );
      rows.push([dataset, recipe, `${attacks.length}, ${clean.length}`, ...cells, figure(at1, 1)]);
      aucs.push([auc, itemAt(theirs, 2)]);
    }
  }
  const [ours, theirs] = [0, 1].map((side) => figure(declared(mean(aucs, (pair) => pair[side])), 1));
  printTable("Ours (and the paper's)", [
    ['Data', 'Attack', 'Attacks, clean', 'Recall at 10%', 'F1', 'AUC', 'Recall at 1%'],
    ...rows,
    [`Mean of these ${aucs.length}`, '', '', '', '', `${ours} (${theirs})`, ''],
  ]);
}

function inFolder(folder: string, ...recipes: (string | undefined)[]): (string | undefined)[] {
  return recipes.map((recipe) => recipe && `${folder}/bert-${recipe}.csv`);
}

/** An original that the classifier got wrong is a clean text too. */
async function replayable(file: string): Promise<{ original: Query; attack?: Query }[]> {
  const scores = parse<Record<string, string>>(readFileSync(file), { columns: true });
  return (await readAttackLog(file)).map(({ original, perturbed, result }, index) => ({
    original: { text: original.text, source: itemAt(scores, index).original_score },
    ...(result === 'Successful' && { attack: { text: perturbed.text, source: itemAt(scores, index).perturbed_score } }),
  }));
}

/** The form of the score was chosen on a third of AG News and Yelp. The discriminator learnt from four fifths of one log of IMDB. */
async function unseenIn(dataset: Dataset, { data }: Bench): Promise<(original: string) => boolean> {
  if (dataset !== 'IMDB') return (original) => createHash('sha256').update(original).digest().readUInt8() % 3 !== 0;
  const log = await readAttackLog(data('imdb/distilbert-textfooler.csv'));
  const learnt = new Set(log.filter((_, index) => index % 5 !== 0).map(({ original }) => original.text.trim()));
  return (original) => !learnt.has(original);
}
