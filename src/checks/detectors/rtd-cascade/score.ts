/**
 * The scores of `rtd-cascade`. Each stage weighs what is known so far, in units of log-odds that the text was attacked.
 * `npm run fit:score` writes the weights, and docs/detectors.md says on what rows.
 */

import { sum } from 'd3-array';
import { declared } from '../../../core/failure';
import type { Restoration } from '../../../core/scoring/detector';
import type { Prediction } from '../../../core/scoring/prediction';
import type { Comparison } from '../masking/masking';
import { margin, replacement, sureness } from '../masking/rtd-plus';
import weights from './weights.json';

export type Features = Readonly<Record<string, number>>;

/** One stage's. */
export interface Formula {
  readonly bias: number;
  readonly weights: Features;
  /** How far above its own score the later stages may take a text. */
  readonly reach?: number;
}

export const FORMULAS = weights;

/** One word's gain counts up to this, so that a single odd name cannot flag a text. */
const MOST_GAIN = 10;

export function wordFeatures(read: Pick<Comparison, 'text' | 'tokens'>): Features {
  return { replacement: replacement(read) };
}

export function maskingFeatures(comparison: Comparison): Features {
  const { before, after } = comparison;
  return { ...wordFeatures(comparison), ...answerFeatures(before), afterMasking: margin(after, before.label) };
}

export function answerFeatures(before: Prediction): Features {
  return { sureness: sureness(margin(before, before.label)) };
}

export function gainFeatures({ words }: Restoration): Features {
  return { gain: Math.sqrt(sum(words, ({ gain }) => Math.min(gain, MOST_GAIN))) };
}

export function restorationFeatures(comparison: Comparison, restoration: Restoration): Features {
  const { before } = comparison;
  const after = restoration.after ?? before;
  const fall = margin(before, before.label) - margin(after, before.label);
  return { ...maskingFeatures(comparison), ...gainFeatures(restoration), fall: Math.max(0, fall) };
}

export function scoreBy(formula: Formula, features: Features): number {
  return formula.bias + sum(Object.entries(formula.weights), ([name, weight]) => weight * declared(features[name]));
}

export function estimateBy(formula: Required<Formula>, features: Features): { score: number; ceiling: number } {
  const score = scoreBy(formula, features);
  return { score, ceiling: score + formula.reach };
}
