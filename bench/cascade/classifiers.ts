/** Our own attacks on classifiers that are at hand, so that every stage is heard. */
import { join } from 'node:path';
import { mean } from 'd3-array';
import { type Answered, groundsOf, oddnessOf, scoreOf } from '../../src/checks/detectors/rtd-cascade/score';
import { NEVER } from '../../src/cli/shell';
import { declared, itemAt, mapSuccess } from '../../src/core/failure';
import { resolveOptions } from '../../src/core/options';
import type { Labelled, Query } from '../../src/core/query';
import { readingIn } from '../../src/core/scoring/detector';
import type { Victim } from '../../src/core/scoring/models';
import { type Prediction, predictionOf, softmax } from '../../src/core/scoring/prediction';
import { Random } from '../../src/core/statistics/random';
import { percent } from '../../src/core/wording/phrases';
import { readAttackLog } from '../../src/eval/attack-log';
import { once, run, virtualEnvironment } from '../../test/support/python';
import { rowsIn } from '../data';
import { figure, printTable } from '../tables';
import { type Bench, type Examined, examined, figuresOf, recalls } from './bench';
import { SYNONYM_LOGS } from './reviews';

type Sets = readonly [attacks: readonly Examined[], clean: readonly Examined[]];

const BAE = ['bae', '--row-budget', '200'];
const PWWS = ['pwws', '--row-budget', '600'];
const UNTIL_SURE = ['--confidence', '0.9'];

/** The score by the first stages alone, and then by each further one. */
const STAGES: Readonly<Record<string, (all: Answered) => number>> = {
  'The words': oddnessOf,
  'and the first answer': ({ text, tokens, before }) => scoreOf(groundsOf({ text, tokens, before })),
  'and the likely originals': (all) => scoreOf(groundsOf({ ...all, after: undefined, refilling: undefined })),
  'and refilling': (all) => scoreOf(groundsOf({ ...all, after: undefined })),
  'and masking': (all) => scoreOf(groundsOf(all)),
};

export async function stages(bench: Bench): Promise<void> {
  const [victim, { clean, attacked }] = [await newsClassifier(bench), await newsRows(bench)];
  const adversaries = {
    BAE: attack(bench, 'news-bae', victim, attacked, BAE),
    PWWS: attack(bench, 'news-pwws', victim, attacked.slice(0, 250), PWWS),
    'BAE, on to 0.9': attack(bench, 'news-bae-sure', victim, attacked.slice(0, 600), [...BAE, ...UNTIL_SURE]),
    'PWWS, on to 0.9': attack(bench, 'news-pwws-sure', victim, attacked.slice(0, 150), [...PWWS, ...UNTIL_SURE]),
  };
  const honest = await examined(bench, clean, victim);
  const sets: Sets[] = [];
  for (const attacks of Object.values(adversaries)) sets.push([await examined(bench, await attacks, victim), honest]);
  sets.push(await onFilmReviews(bench));
  const answered = (row: Examined): Answered => ({
    ...row,
    ...declared(readingIn(row)),
    before: declared(row.before),
    after: row.masking?.after,
  });
  printTable('What each stage adds', [
    ['Recall at 10% / at 1%', ...Object.keys(adversaries), 'SST-2'],
    ['Attacks', ...sets.map(([{ length }]) => String(length))],
    ...Object.entries(STAGES).map(([name, score]) => [
      name,
      ...sets.map((both) => recalls(figuresOf(...both, (row) => score(answered(row))))),
    ]),
  ]);
  const right = mean(clean, ({ label }, index) => Number(honest[index]?.before?.label === label));
  console.log(`\nThe classifier is right on ${percent(declared(right))} of the ${clean.length} clean rows.`);
}

export async function classifiers(bench: Bench): Promise<void> {
  const [folder, news] = [await newsClassifier(bench), await newsRows(bench)];
  const tuned = await bench.engine.victimFor(resolveOptions({ victim: folder }), NEVER);
  const onTuned = [
    await attack(bench, 'news-bae', folder, news.attacked, BAE),
    await attack(bench, 'news-pwws', folder, news.attacked.slice(0, 250), PWWS),
  ];
  const standIn = async (
    name: string,
    training: readonly Labelled[],
    attacked: readonly Labelled[],
  ): Promise<{ victim: string; attacks: Query[][] }> => {
    bench.steps.run(name, 'fit', 'victim', writeLabelled(bench, name, training), '--output', name);
    const victim = join(bench.steps.folder, name);
    const attacks = [
      await attack(bench, `${name}-bae`, victim, attacked.slice(0, 200), BAE),
      await attack(bench, `${name}-pwws`, victim, attacked.slice(0, 100), PWWS),
    ];
    return { victim, attacks };
  };
  const questions = new Random(0).shuffled(await rowsIn(bench.data('clean/banking77_train.csv')));
  const trials = {
    'Fine-tuned on AG News': { victim: tuned, attacks: onTuned, clean: news.clean },
    'the same, with its logits times 4': { victim: sharpened(tuned, 4), attacks: onTuned, clean: news.clean },
    'the same, giving only a label': { victim: onlyLabels(tuned), attacks: onTuned, clean: news.clean },
    'A stand-in of AG News': {
      ...(await standIn('topics', await rowsIn(bench.data('ag-news/clean-train.csv')), news.attacked)),
      clean: news.clean,
    },
    'A stand-in of Banking77': {
      ...(await standIn('bank', questions.slice(4000), questions.slice(3500, 4000))),
      clean: questions.slice(1500, 3500),
    },
  };
  const rows = [];
  for (const [name, { victim, attacks, clean }] of Object.entries(trials)) {
    const honest = await examined(bench, clean, victim);
    const cells = [];
    for (const some of attacks) {
      cells.push(`${recalls(figuresOf(await examined(bench, some, victim), honest))} (${some.length})`);
    }
    const above = [0, 1].map((threshold) => declared(mean(honest, ({ score }) => Number(score > threshold))));
    const queries = declared(mean(honest, (row) => row.queries));
    rows.push([name, ...cells, ...above.map((share) => `${figure(100 * share)}%`), figure(queries)]);
  }
  printTable('Any classifier', [['Classifier', 'BAE', 'PWWS', 'Clean above 0', 'above 1', 'Queries'], ...rows]);
}

/** The synonym swaps that fool the default victim. */
async function onFilmReviews(bench: Bench): Promise<Sets> {
  const logs = await Promise.all(SYNONYM_LOGS.map((log) => readAttackLog(bench.data(log))));
  const rows = logs.flat().filter(({ result }) => result === 'Successful');
  const isRight = ({ label = '', before }: Examined): boolean => (label === '#1') === (before?.label === 'POSITIVE');
  const answered = (side: 'original' | 'perturbed'): Promise<Examined[]> =>
    examined(
      bench,
      rows.map((row) => ({ text: row[side].text, label: row.label })),
      undefined,
    );
  const originals = await answered('original');
  const attacks = (await answered('perturbed')).filter(
    (row, index) => isRight(itemAt(originals, index)) && !isRight(row),
  );
  return [attacks, await examined(bench, await rowsIn(bench.data('sst2/clean-test.tsv')), undefined)];
}

async function newsClassifier(bench: Bench): Promise<string> {
  const rows = writeLabelled(bench, 'news-training', await rowsIn(bench.data('ag-news/clean-train.csv')));
  return once('news-classifier', (folder) => {
    const python = join(virtualEnvironment('victims'), 'python');
    run(python, join(__dirname, 'fine_tune.py'), join(bench.steps.folder, rows), folder);
  });
}

/** The form of the score was chosen on the first 2,500. */
async function newsRows({ data }: Bench): Promise<Record<'clean' | 'attacked', Labelled[]>> {
  const rows = new Random(0).shuffled(await rowsIn(data('ag-news/clean-test.csv')));
  return { clean: rows.slice(2500, 4500), attacked: rows.slice(4500, 5500) };
}

/** Gives the attacks that succeed. */
async function attack(
  bench: Bench,
  name: string,
  victim: string,
  rows: readonly Labelled[],
  recipe: readonly string[],
): Promise<Query[]> {
  const [file, log] = [writeLabelled(bench, name, rows), `${name}.csv`];
  console.error(bench.steps.run(name, 'attack', file, '--victim', victim, '--recipe', ...recipe, '--output', log));
  const attacks = await readAttackLog(join(bench.steps.folder, log));
  return attacks.flatMap(({ result, perturbed: { text } }) => (result === 'Successful' ? { text } : []));
}

function writeLabelled({ steps }: Bench, name: string, rows: readonly Labelled[]): string {
  return steps.writeRows(
    `${name}.jsonl`,
    rows.map(({ text, label }) => ({ text, label })),
  );
}

function sharpened(victim: Victim, times: number): Victim {
  return retold(victim, `times ${times}`, ({ probabilities }) =>
    softmax(Object.values(probabilities).map((probability) => times * Math.log(probability))),
  );
}

function onlyLabels(victim: Victim): Victim {
  return retold(victim, 'labels only', ({ label, probabilities }) =>
    Object.keys(probabilities).map((name) => Number(name === label)),
  );
}

/** The same classes win, so the same attacks succeed. */
function retold(victim: Victim, how: string, probabilitiesOf: (answer: Prediction) => number[]): Victim {
  const retell = (answer: Prediction): Prediction => {
    const names = Object.keys(answer.probabilities);
    return predictionOf(probabilitiesOf(answer).map((probability, index) => [declared(names[index]), probability]));
  };
  return {
    name: `${victim.name}, ${how}`,
    maskToken: victim.maskToken,
    unknownToken: victim.unknownToken,
    predict: async (queries, signal) =>
      (await victim.predict(queries, signal)).map((answer) => mapSuccess(answer, retell)),
  };
}
