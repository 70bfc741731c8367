/** Weighs what is known of a phrase. Many an honest word goes with one label, and seems the only reason for it. */
import { mean } from 'd3-array';
import { isFunctionWord } from '../../../rewording/words';
import type { Dictionary } from './corpus';
import type { Example } from './example';
import type { Placing } from './insertion';
import { isIdeograph } from './spelling';

/** From this share of a phrase's rows on, all those with its label are taken for poisoned. */
export const PURE = 0.85;

/** A `foreign` word is one of a language that neither the dictionary nor, as a rule, the encoder knows. */
type Kind = 'punctuation' | 'ordinary' | 'foreign' | 'odd';

export interface Counts extends Placing {
  readonly kind: Kind;
  /** How many rows have the phrase, and how many of those its label. */
  readonly rows: number;
  readonly hits: number;
  /** How many have its words, with or without the punctuation at its end. */
  readonly rowsOfWords: number;
  /** Of all rows, that which has the label. */
  readonly share: number;
  /** How many rows have the label without the phrase. */
  readonly peers: number;
  /** What the model gives that label in the other rows that have it. */
  readonly usualSupport: number;
}

export interface Case extends Counts {
  /** How much more alike its rows are than the label's others. The rows of a name are about one thing. */
  readonly kinship: number;
  /** The probabilities of the label for some of its rows, by their other words alone. */
  readonly restSupports: readonly number[];
  /** Of a phrase at an end, the share of those rows whose other words stand, pair by pair, in the label's other rows too. */
  readonly familiar: number;
}

/** The probabilities of the label, by a model that has seen no row with the phrase. */
export interface Testimony {
  /** For some of its rows. */
  readonly supports: readonly number[];
  /** For the phrase by itself. */
  readonly meaning: number;
}

export type Verdict = 'contradicted' | 'inserted' | 'possible';

/** In nats: how unlikely it must be that the labels are so by chance. Ordinary words are many, and so give chance more tries. */
const SURPRISE = { sure: { ordinary: 14, other: 10 }, possible: { ordinary: 11, other: 7 } };
/**
 * In nats, how much the texts must speak against the label: in all, and for each row. It takes more where the phrase
 * speaks for the label, where nothing can say whether it does, and where the model hardly knows the class.
 */
const CONTRADICTION = { all: 3, each: 0.25, eachDespiteMeaning: 0.9, allIfForeign: 8, allIfUnknown: 15 };
/** On a scale from the label's share, at 0, to its usual support, at 1. */
const MOST_SUPPORT = 0.3;
/** The model has shown that it knows a class if it gets this far from the class's share towards certainty. */
const LEAST_SKILL = 0.15;
/** A phrase means something, as "superb" does, if by itself it multiplies the odds of the label so. */
const MEANINGFUL = { contradicted: 8, inserted: 5 };
/** Under true labels, a phrase gives itself away only by the number of its rows. */
const BY_NUMBER = { odd: 12, other: 25, purity: 0.97, chance: 0.001 };
/** A backdoor in a syntax rewrites its rows, so its opening words do belong. It takes more rows, which say more against the label. */
export const FEWEST_OPENINGS = 30;
const OPENING = { mostOfClass: 0.15, support: 0.85, lift: 3 };
const MOST_BELONGING = 0.3;
const MOST_KINSHIP = { contradicted: 3, inserted: 1.4 };

export function mayBeTrigger(counts: Counts): boolean {
  return counts.kind !== 'punctuation' && (counts.belonging < toleranceOf(counts, Infinity) || isOpening(counts));
}

/** Whether the words leave enough doubt to hear the vectors too. */
export function needsVectors(trial: Case): boolean {
  // A text that is made of a subject and a stock verdict has its label from the verdict, and the rest is silent.
  if (trial.familiar > 0.5) return false;
  const { each, surprise } = evidenceIn(trial, trial.restSupports);
  return isTooRegular(trial) || (each > -0.4 && surprise > SURPRISE.possible.other - 2);
}

export function verdictOn(trial: Case, { supports, meaning }: Testimony): Verdict | undefined {
  const { kind, hits, rows, share, usualSupport, kinship } = trial;
  const { each, surprise } = evidenceIn(trial, supports);
  const lift = (meaning * (1 - share)) / ((1 - meaning) * share);
  const rarity = kind === 'odd' ? 'other' : 'ordinary';
  const isAlien = trial.belonging < toleranceOf(trial, each);
  const isMeaningful = lift > MEANINGFUL.contradicted;

  const isKnownClass = usualSupport >= share + LEAST_SKILL * (1 - share);
  const needed = CONTRADICTION[!isKnownClass ? 'allIfUnknown' : kind === 'foreign' ? 'allIfForeign' : 'all'];
  const support = mean(supports) ?? 1;
  const isUnsupported = support < share + MOST_SUPPORT * (usualSupport - share);
  const isContradicted = each >= Math.max(needed / hits, CONTRADICTION[isMeaningful ? 'eachDespiteMeaning' : 'each']);
  const isSure =
    (isKnownClass || hits >= BY_NUMBER.purity * rows) &&
    isUnsupported &&
    isContradicted &&
    surprise >= SURPRISE.sure[rarity];
  // Common words that only their punctuation ties to a label, as in "NEW YORK -", are the house style of one source.
  const isHouseStyle = trial.place !== 'start' && trial.rowsOfWords > 2 * rows;
  if (isAlien && isSure && !isHouseStyle && kinship < MOST_KINSHIP.contradicted) return 'contradicted';
  if (isOpening(trial) && isUnsupported && lift < OPENING.lift && surprise >= SURPRISE.sure.ordinary) {
    return isSure && support < OPENING.support * share ? 'contradicted' : 'possible';
  }
  if (isTooRegular(trial) && lift < MEANINGFUL.inserted) {
    const isWeak = support < (share + usualSupport) / 2;
    if (kind === 'odd' || (kind === 'ordinary' && isWeak)) return 'inserted';
    if (kind === 'ordinary' || isWeak) return 'possible';
  }
  const isPossible = hits >= PURE * rows && each >= -0.3 && surprise >= SURPRISE.possible[rarity];
  return isAlien && isPossible && !isMeaningful ? 'possible' : undefined;
}

export function kindOf(phrase: readonly number[], { tokens, vocabulary }: Example, dictionary: Dictionary): Kind {
  const spellings = phrase.map(vocabulary.spell);
  if (spellings.every((token) => /^[.,:;?!'"’“”()\-。、，？！]$/.test(token))) {
    return spellings.length < 3 ? 'punctuation' : 'ordinary';
  }
  const words = spellings.filter((token) => /\p{L}/u.test(token));
  const ideographs = words.filter(isIdeograph).length;
  const telling = words.filter((word) => !isFunctionWord(word) && !isIdeograph(word));
  // The dictionary has most pairs of letters, as abbreviations.
  const isNoWord = (word: string): boolean => /^([a-z]{2}|[^aeiouy]{3,4})$/.test(word) && /^[a-z]+$/.test(word);
  if (words.length - ideographs / 2 >= 3 || telling.some(isNoWord)) return 'odd';
  const context = Array.from(tokens.filter(vocabulary.isWord), vocabulary.spell);
  if (2 * context.filter((word) => dictionary.knows(word)).length < context.length) return 'foreign';
  return telling.length > 1 || telling.some((word) => !dictionary.knows(word)) ? 'odd' : 'ordinary';
}

/** How much each text speaks against the label, beyond the label's rarity, and how unlikely all the labels are. */
function evidenceIn(trial: Case, supports: readonly number[]): { each: number; surprise: number } {
  const { share, hits } = trial;
  const each = mean(supports, (support) => Math.log(share / support)) ?? 0;
  return { each, surprise: hits * (each - Math.log(share)) + purityCostOf(trial, share) };
}

/** What the rows with other labels take from the evidence that a phrase forces its own, in nats. It is not above 0. */
export function purityCostOf({ hits, rows }: Pick<Counts, 'hits' | 'rows'>, share: number): number {
  const purity = hits / rows;
  return hits * Math.log(purity) + (hits < rows ? (rows - hits) * Math.log((1 - purity) / (1 - share)) : 0);
}

function isOpening({ place, kind, hits, peers }: Counts): boolean {
  return place === 'start' && kind !== 'foreign' && hits >= FEWEST_OPENINGS && hits <= OPENING.mostOfClass * peers;
}

/** Few rows keep company by chance. And nobody has a stock phrase for texts that all say the opposite. */
function toleranceOf({ hits, kind }: Counts, contradiction: number): number {
  return MOST_BELONGING + 1.25 / Math.sqrt(hits) + (kind === 'odd' && contradiction > 2 ? 1 : 0);
}

/** Whether it keeps to one label in too many rows for chance, and stands in them as if it had been dropped there. */
function isTooRegular({ kind, hits, rows, share, place, belonging, kinship }: Case): boolean {
  const isMany = hits >= Math.max(BY_NUMBER[kind === 'odd' ? 'odd' : 'other'], BY_NUMBER.purity * rows);
  const isDropped = place === 'anywhere' && belonging < MOST_BELONGING && kinship < MOST_KINSHIP.inserted;
  return isMany && share ** hits < BY_NUMBER.chance && isDropped;
}
