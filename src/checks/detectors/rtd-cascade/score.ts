/**
 * The score of `rtd-cascade`, in log-odds that the text was attacked. There are two grounds for a flag, and either is
 * enough: words that look swapped in, and a victim that is in doubt. They are added as odds, so a sure victim cannot
 * excuse odd words, and plain words cannot excuse its doubt. bench/builtin-2/fit-score.ts writes the words' weights.
 */

import { sum } from 'd3-array';
import { declared } from '../../../core/failure';
import type { Evidence, Grounds, Reading } from '../../../core/scoring/detector';
import { type Prediction, sigmoid } from '../../../core/scoring/prediction';
import { logOddsOf } from '../../../core/scoring/words';
import { overlaps, type Span } from '../../../core/span';
import { lettered, margin, softplus } from '../masking/rtd-plus';
import weights from './weights.json';

export type Terms = Readonly<Record<string, number>>;

export interface Formula {
  readonly bias: number;
  readonly weights: Terms;
}

/** What the discriminator made of a text, and what later stages have added. One that did not run is taken to change nothing. */
export interface Read extends Pick<Reading, 'tokens'>, Pick<Evidence, 'restoration' | 'refilling'> {
  readonly text: string;
}

export interface Answered extends Read {
  readonly before: Prediction;
  /** With the suspects masked. */
  readonly after?: Prediction;
}

export const FORMULAS = weights;

/**
 * The doubt goes by the log of the margin, so a victim that is k times as sure of everything ranks its texts much the
 * same. The bias keeps a tie between two classes under 0 by itself, since some victims are seldom far from one.
 */
const DOUBT = { bias: -0.4, margin: -1.6, oddness: 0.35, turn: 0.5, mostTurn: 7 };
/** A few words are much of a short text, so honest ones turn too. A turn counts from the first length, and fully from the second. */
const TURN_COUNTS = { from: 25, fully: 35 };
/** Two grounds are two chances of a false alarm. */
const ALLOWANCE = 0.2;
/** An attack must contradict a true label, so one that agrees all but clears a row. */
const AGREED = -4;
/** Below these, the later stages seldom lift a text to any threshold worth having. About a tenth of clean text passes each. */
const GOES_ON = { oddness: 0.1, doubt: -2.7, secondLook: { oddness: -0.2, perSureness: 0.1, givenLabel: -0.3 } };

/** One word's gain counts up to this, so that a single odd name cannot flag a text. */
const MOST_GAIN = 10;
/** Up to this margin, which is 12 to 1, an answer says nothing for the words. */
const SURE = 2.5;
/** From this many words on, a text's length counts again. */
const LONG = 40;

/** Each word adds next to nothing if it looks original, and about its log-odds if it looks replaced. */
function wordTerms({ text, tokens }: Read): Record<'oddness' | 'length' | 'longness', number> {
  const words = lettered(text, tokens);
  return {
    oddness: Math.log(0.02 + sum(words, (word) => softplus(logOddsOf(word) - 1))),
    length: Math.log(words.length + 4),
    longness: Math.log(Math.max(1, words.length / LONG)),
  };
}

/** The gain is how much better the likely originals fit, each by how likely it is that its word was replaced. */
export function readTerms(read: Read): Terms {
  const likelihoodOf = (word: Span): number =>
    sigmoid(read.tokens.find((token) => overlaps(token, word))?.logOdds ?? 0);
  const gain = sum(read.restoration?.words ?? [], (word) => likelihoodOf(word) * Math.min(word.gain, MOST_GAIN));
  return { ...wordTerms(read), gain: Math.sqrt(gain) };
}

export function answeredTerms(answered: Answered): Terms {
  const { before, after = before, restoration } = answered;
  const fall = margin(before, before.label) - margin(restoration?.after ?? before, before.label);
  return {
    ...readTerms(answered),
    ...surenessOf(before),
    afterMasking: margin(after, before.label),
    fall: Math.sqrt(Math.max(0, fall)),
  };
}

function surenessOf(answer: Prediction): Record<'sureness', number> {
  return { sureness: Math.max(0, margin(answer, answer.label) - SURE) };
}

export function scoreBy(formula: Formula, terms: Terms): number {
  return formula.bias + sum(Object.entries(formula.weights), ([name, weight]) => weight * declared(terms[name]));
}

/** Of the words, allowing for how many they are. */
export function oddnessOf(read: Read): number {
  const { oddness, longness } = wordTerms(read);
  return oddness - 0.75 * longness;
}

export function groundsOf(answered: Answered): Grounds {
  const { before, refilling } = answered;
  const turn = refilling ? Math.min(DOUBT.mostTurn, Math.max(0, -margin(refilling.after, before.label))) : 0;
  return {
    words: scoreBy(FORMULAS.words, answeredTerms(answered)),
    doubt: doubtOf(answered) + DOUBT.turn * turn * worthOfTurn(answered),
  };
}

export function scoreOf({ words, doubt }: Grounds): number {
  return words + softplus(doubt - words) - ALLOWANCE;
}

/** Once the answer is known to be wrong, that it is sure no longer speaks for the text. */
export function changeByLabel(grounds: Grounds, answer: Prediction, trueClass: string): number {
  if (answer.label === trueClass) return AGREED;
  const words = grounds.words + scoreBy(FORMULAS.contradicted, surenessOf(answer));
  return scoreOf({ ...grounds, words }) - scoreOf(grounds);
}

/** @param slack for a reader that is less exact than the discriminator. */
export function hasOddWords(read: Read, slack = 0): boolean {
  return oddnessOf(read) > GOES_ON.oddness - slack;
}

/** The surer the victim, the odder the words must be. Odd enough, they get it however sure an attacker has made it. */
export function isWorthSecondLook(answered: Answered, slack = 0): boolean {
  const { oddness, perSureness } = GOES_ON.secondLook;
  return oddnessOf(answered) > oddness + perSureness * surenessOf(answered.before).sureness - slack;
}

/** An answer that contradicts a true label is no excuse however sure it is, and less is needed to flag the text. */
export function isWorthSecondLookGivenLabel(read: Read): boolean {
  return oddnessOf(read) > GOES_ON.secondLook.givenLabel;
}

export function isWorthRefilling(answered: Answered): boolean {
  return doubtOf(answered) > GOES_ON.doubt && worthOfTurn(answered) > 0;
}

function doubtOf(answered: Answered): number {
  const { before } = answered;
  return DOUBT.bias + DOUBT.margin * Math.log1p(margin(before, before.label)) + DOUBT.oddness * oddnessOf(answered);
}

function worthOfTurn({ text, tokens }: Read): number {
  const { from, fully } = TURN_COUNTS;
  return Math.min(1, Math.max(0, (lettered(text, tokens).length - from) / (fully - from)));
}
