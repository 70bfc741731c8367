/**
 * Our own detector. It asks the paper's two queries, but where the paper keeps only the shift between the answers, it
 * weighs three things: how much of the text looks replaced, how sure the victim is, and how little of its answer is
 * left once the suspect words are masked. docs/detectors.md says how the numbers here were chosen.
 */
import { sum } from 'd3-array';
import type { Token } from '../../../core/scoring/models';
import { marginOf, type Prediction } from '../../../core/scoring/prediction';
import { logOddsOf, type Word, wordsOf } from '../../../core/scoring/words';
import { textOf } from '../../../core/span';
import type { Comparison, Method } from './masking';

/** Raise this with any number below, so that old calibrations go stale and old evidence is not served. */
const REVISION = 1;

const MASKS = { fewest: 3, share: 0.1 };
/** Attacks stop soon after the flip, so they seldom leave the victim surer than this, which is 150 to 1. */
const SURE = 5;
const MOST_MARGIN = 9;
/** What an answer that was rounded to 0 or 1 is taken for: the usual margin on clean text. */
const ROUNDED_MARGIN = 7;
const WEIGHTS = { sureness: 0.3, answer: 0.11 };
/** They put 1% of clean text above 0. An attack must contradict a true label, so one that agrees all but clears a row. */
export const OFFSETS = { unlabelled: 1.85, contradicted: 2.05, agreed: -1 };

export function rtdPlus(topK?: number): Method {
  return {
    name: 'rtd-plus',
    defaultThreshold: 0,
    scale: {
      low: -5,
      high: 2.5,
      meaning: 'The score weighs how much of the text looks replaced with both answers of the classifier.',
    },
    settings: `revision ${REVISION}, top ${topK ?? 'by length'}`,
    choose: oddestWords(topK),
    spansOf: wordsOf,
    windowPenalty: 0.4,
    score: (comparison) => OFFSETS.unlabelled + replacement(comparison) + frailty(comparison),
    scoreGiven(comparison, isContradicted, trueClass) {
      const unlabelled = comparison.score - OFFSETS.unlabelled;
      return isContradicted
        ? OFFSETS.contradicted + unlabelled - frailty(comparison) + recovery(comparison, trueClass)
        : OFFSETS.agreed + unlabelled;
    },
  };
}

export function oddestWords(topK: number | undefined): Method['choose'] {
  return (text, tokens) => {
    const words = lettered(text, tokens).sort((a, b) => logOddsOf(b) - logOddsOf(a));
    const count = topK ?? Math.max(MASKS.fewest, Math.round(MASKS.share * words.length));
    return words.slice(0, count).flatMap(({ pieces }) => pieces);
  };
}

/** Each word adds next to nothing if it looks original, and about its log-odds if it looks replaced. */
export function replacement({ text, tokens }: Pick<Comparison, 'text' | 'tokens'>): number {
  const words = lettered(text, tokens);
  const total = sum(words, (word) => softplus(logOddsOf(word) - 1));
  // More words are more chances for clean text to look odd. This keeps its highest scores level.
  return Math.log(Math.max(total, 1e-3)) - 0.9 * Math.log(words.length + 4);
}

/** An answer counts for the text if it is very sure, and if it survives the masks. */
function frailty({ before, after }: Pick<Comparison, 'before' | 'after'>): number {
  return -sureness(margin(before, before.label)) - answerTerm(margin(after, before.label));
}

export function sureness(lead: number): number {
  return WEIGHTS.sureness * Math.max(0, lead - SURE);
}

export function answerTerm(lead: number): number {
  return WEIGHTS.answer * lead;
}

/** How far the masks move a wrong answer toward the truth. The victim's honest mistakes are narrow, and move little. */
function recovery({ before, after }: Comparison, trueClass: string): number {
  return answerTerm(margin(after, trueClass) - Math.max(-SURE, margin(before, trueClass)));
}

/** The distance to the nearest decision boundary, however many classes there are. */
export function margin(answer: Prediction, label: string): number {
  const exact = marginOf(answer, label);
  return Number.isFinite(exact)
    ? Math.max(-MOST_MARGIN, Math.min(MOST_MARGIN, exact))
    : Math.sign(exact) * ROUNDED_MARGIN;
}

/** Punctuation, numbers and emoji are not reworded. */
export function lettered(text: string, tokens: readonly Token[]): Word[] {
  return wordsOf(tokens).filter((word) => /\p{L}/u.test(textOf(text, word)));
}

export function softplus(value: number): number {
  return Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));
}
