/**
 * Fits the weights that rtd-cascade gives to odd words, on the rows that attacks.py wrote.
 *
 *     npx tsx bench/builtin-2/fit-score.ts ROWS.jsonl
 *
 * What the models saw is kept beside the rows, and is used again until that file is deleted.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quantile, sum } from 'd3-array';
import { margin } from '../../src/checks/detectors/masking/rtd-plus';
import {
  answeredTerms,
  type Formula,
  readTerms,
  scoreBy,
  type Terms,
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
/** About a tenth of clean rows contradict their labels, so a tenth of those is 1% of all. Its unsure answers stand for them. */
const CONTRADICTED = { flagged: 0.08, margin: 4 };

type TermsOf = (row: Observed) => Terms | undefined;

const withVictim: TermsOf = (row) => row.restoration && answeredTerms(row);
const alone: TermsOf = (row) => row.restoration && readTerms(row);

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
  const fitted = async (termsOf: TermsOf): Promise<Formula> => {
    const formula = await regress(rows, termsOf);
    const threshold = Math.max(...[reviews, everyday].map((some) => passedBy(FALSE_ALARMS, some, formula, termsOf)));
    return { ...formula, bias: formula.bias - threshold };
  };
  const words = await fitted(withVictim);

  // Once the answer is known to be wrong, that it is unsure says nothing more.
  const unsure = reviews?.filter(
    ({ restoration, before }) => restoration && margin(before, before.label) < CONTRADICTED.margin,
  );
  const regardless = { ...words, weights: { ...words.weights, sureness: 0 } };
  return {
    words,
    contradicted: {
      bias: -passedBy(CONTRADICTED.flagged / EXAMINED, unsure, regardless, withVictim),
      weights: { sureness: -declared(words.weights.sureness) },
    },
    wordsAlone: await fitted(alone),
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
