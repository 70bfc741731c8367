/**
 * The scores of `rtd-cascade`. Each stage weighs what is known so far, in units of log-odds that the text was attacked.
 * bench/builtin-2/fit-score.ts writes the weights.
 */

import { sum } from 'd3-array';
import { declared } from '../../../core/failure';
import type { Restoration } from '../../../core/scoring/detector';
import { type Prediction, sigmoid } from '../../../core/scoring/prediction';
import { logOddsOf } from '../../../core/scoring/words';
import { overlaps, type Span } from '../../../core/span';
import type { Comparison } from '../masking/masking';
import { lettered, margin, softplus } from '../masking/rtd-plus';
import weights from './weights.json';

export type Terms = Readonly<Record<string, number>>;

/** One stage's. */
export interface Formula {
  readonly bias: number;
  readonly weights: Terms;
  /** How far above its own score the later stages may take a text. */
  readonly reach?: number;
}

export const FORMULAS = weights;

/** A check goes on while the text could pass this, which leaves room to lower the threshold of 0 a little. */
export const USUAL_FLOOR = -0.5;

/** One word's gain counts up to this, so that a single odd name cannot flag a text. */
const MOST_GAIN = 10;
/** Many classifiers are seldom surer than this margin, which is 12 to 1, so less than it is no sign of an attack. */
const SURE = 2.5;
/** From this many words on, a text's length counts again. */
const LONG = 40;

/** Each word adds next to nothing if it looks original, and about its log-odds if it looks replaced. */
export function wordTerms({ text, tokens }: Pick<Comparison, 'text' | 'tokens'>): Terms {
  const words = lettered(text, tokens);
  return {
    oddness: Math.log(0.02 + sum(words, (word) => softplus(logOddsOf(word) - 1))),
    length: Math.log(words.length + 4),
    longness: Math.log(Math.max(1, words.length / LONG)),
  };
}

export function answerTerms(before: Prediction): Terms {
  return { sureness: Math.max(0, margin(before, before.label) - SURE) };
}

export function maskingTerms(comparison: Comparison): Terms {
  const { before, after } = comparison;
  return { ...wordTerms(comparison), ...answerTerms(before), afterMasking: margin(after, before.label) };
}

/** How much better the likely originals fit, each by how likely it is that its word was replaced. */
export function fitTerms(read: Pick<Comparison, 'text' | 'tokens'>, { words }: Restoration): Terms {
  const likelihoodOf = (word: Span): number =>
    sigmoid(read.tokens.find((token) => overlaps(token, word))?.logOdds ?? 0);
  const gain = sum(words, (word) => likelihoodOf(word) * Math.min(word.gain, MOST_GAIN));
  return { ...wordTerms(read), gain: Math.sqrt(gain) };
}

export function restorationTerms(comparison: Comparison, restoration: Restoration): Terms {
  const { before } = comparison;
  const fall = margin(before, before.label) - margin(restoration.after ?? before, before.label);
  return {
    ...maskingTerms(comparison),
    ...fitTerms(comparison, restoration),
    fall: Math.sqrt(Math.max(0, fall)),
  };
}

export function scoreBy(formula: Formula, terms: Terms): number {
  return formula.bias + sum(Object.entries(formula.weights), ([name, weight]) => weight * declared(terms[name]));
}

export function estimateBy(formula: Required<Formula>, terms: Terms): { score: number; ceiling: number } {
  const score = scoreBy(formula, terms);
  return { score, ceiling: score + formula.reach };
}
