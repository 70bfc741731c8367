/**
 * Fits the weights of rtd-cascade's scores to the rows that attacks.py wrote.
 *
 *     npx tsx bench/builtin-2/fit-score.ts ROWS.jsonl
 *
 * What the models saw is kept beside the rows, and is used again until that file is deleted.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quantile, sum } from 'd3-array';
import type { Comparison } from '../../src/checks/detectors/masking/masking';
import { margin } from '../../src/checks/detectors/masking/rtd-plus';
import {
  fitTerms,
  type Formula,
  maskingTerms,
  restorationTerms,
  scoreBy,
  type Terms,
  USUAL_FLOOR,
  wordTerms,
} from '../../src/checks/detectors/rtd-cascade/score';
import { declared, itemAt } from '../../src/core/failure';
import { sigmoid } from '../../src/core/scoring/prediction';
import { train } from '../../src/fitting/training';
import { ROOT } from '../data';
import { withBuiltEngine } from '../engine';
import { EXAMINED, observe, type Observed, type Row } from './observe';

const OUTPUT = join(ROOT, 'src/checks/detectors/rtd-cascade/weights.json');
const REVIEWS = ['SST-2', 'film reviews', 'IMDB', 'paragraphs'];

/** The most of clean reviews, and of clean everyday text, that a score above 0 may flag. */
const FALSE_ALARMS = 0.008;
/** The share of clean reviews that each stage hands on. They set the speed and the number of queries. */
const HANDED_ON = { screen: 0.21, words: 0.15, masking: 0.04, wordsAlone: 0.1 };
/** About a tenth of clean rows contradict their labels, so a tenth of those is 1% of all. Its unsure answers stand for them. */
const CONTRADICTED = { flagged: 0.08, margin: 4 };

type TermsOf = (row: Observed) => Terms | undefined;

const comparisonOf = ({ text, evidence }: Observed): Comparison | undefined =>
  evidence && { ...declared(evidence.masking), text, before: declared(evidence.before) };

const STAGES = {
  screen: ({ text, screened }) => wordTerms({ text, tokens: screened }),
  words: wordTerms,
  masking: (row) => row.evidence && maskingTerms(declared(comparisonOf(row))),
  secondLook: (row) =>
    row.evidence && restorationTerms(declared(comparisonOf(row)), declared(row.evidence.restoration)),
  secondLookAlone: (row) => row.evidence && fitTerms(row, declared(row.evidence.restoration)),
} satisfies Record<string, TermsOf>;

/** A logistic regression, on the rows that reached the stage. */
async function regress(rows: readonly Observed[], termsOf: TermsOf): Promise<Formula> {
  const examples = rows.flatMap((row) => {
    const terms = termsOf(row);
    return terms ? { terms, inputs: [1, ...Object.values(terms)], target: Number(row.isAttack) } : [];
  });
  const names = Object.keys(itemAt(examples, 0).terms);
  const values = new Float32Array(1 + names.length);
  const steps = 4000;
  await train({
    steps,
    rateAt: (step) => 0.05 * (1 - step / steps),
    differentiate() {
      const gradient = values.map((weight, index) => (index === 0 ? 0 : weight));
      for (const { inputs, target } of examples) {
        const error = sigmoid(sum(inputs, (input, index) => input * itemAt(values, index))) - target;
        for (const [index, input] of inputs.entries()) gradient[index] = itemAt(gradient, index) + error * input;
      }
      return [{ values, gradient }];
    },
    afterStep: () => undefined,
  });
  return {
    bias: itemAt(values, 0),
    weights: Object.fromEntries(names.map((name, index) => [name, itemAt(values, index + 1)])),
  };
}

async function fit(rows: readonly Observed[]): Promise<Record<string, Formula>> {
  const clean = rows.filter(({ isAttack }) => !isAttack);
  const [reviews, everyday] = [true, false].map((isReview) =>
    clean.filter(({ source }) => REVIEWS.includes(source) === isReview),
  );
  /** The score that this share of the rows passes. */
  const passedBy = (share: number, some: readonly Observed[] = [], formula: Formula, termsOf: TermsOf): number =>
    declared(
      quantile(some, 1 - share, (row) => {
        const terms = termsOf(row);
        return terms ? scoreBy(formula, terms) : -100;
      }),
    );
  const thresholdOf = (formula: Formula, termsOf: TermsOf): number =>
    Math.max(...[reviews, everyday].map((some) => passedBy(FALSE_ALARMS, some, formula, termsOf)));
  const lowered = (formula: Formula, by: number): Formula => ({ ...formula, bias: formula.bias - by });
  const handingOn = async (share: number, termsOf: TermsOf, threshold: number): Promise<Formula> => {
    const formula = lowered(await regress(rows, termsOf), threshold);
    return { ...formula, reach: USUAL_FLOOR - passedBy(share, reviews, formula, termsOf) };
  };

  const [full, alone] = [await regress(rows, STAGES.secondLook), await regress(rows, STAGES.secondLookAlone)];
  const [threshold, thresholdAlone] = [
    thresholdOf(full, STAGES.secondLook),
    thresholdOf(alone, STAGES.secondLookAlone),
  ];
  const secondLook = lowered(full, threshold);

  // Once the answer is known to be wrong, that it is unsure says nothing more.
  const unsure = reviews?.filter(
    ({ evidence }) => evidence?.before && margin(evidence.before, evidence.before.label) < CONTRADICTED.margin,
  );
  const regardless = { ...secondLook, weights: { ...secondLook.weights, sureness: 0 } };
  return {
    screen: await handingOn(HANDED_ON.screen, STAGES.screen, threshold),
    words: await handingOn(HANDED_ON.words, STAGES.words, threshold),
    masking: await handingOn(HANDED_ON.masking, STAGES.masking, threshold),
    secondLook,
    contradicted: {
      bias: -passedBy(CONTRADICTED.flagged / EXAMINED, unsure, regardless, STAGES.secondLook),
      weights: { sureness: -declared(secondLook.weights.sureness) },
    },
    wordsAlone: await handingOn(HANDED_ON.wordsAlone, STAGES.words, thresholdAlone),
    secondLookAlone: lowered(alone, thresholdAlone),
  };
}

async function main(file: string): Promise<void> {
  const kept = `${file}.observed.json`;
  if (!existsSync(kept)) {
    const rows = readFileSync(file, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line) as Row);
    writeFileSync(kept, JSON.stringify(await withBuiltEngine((engine) => observe(rows, engine))));
  }
  const formulas = await fit(JSON.parse(readFileSync(kept, 'utf8')) as Observed[]);
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === 'number' ? Number(value.toFixed(3)) : value;
  writeFileSync(OUTPUT, `${JSON.stringify(formulas, rounded, 2)}\n`);
}

void main(itemAt(process.argv, 2));
