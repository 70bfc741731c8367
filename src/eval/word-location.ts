import { maxBy } from '../core/scoring/batches';
import { logOddsOf, type Word } from '../core/scoring/words';
import { overlaps, textOf } from '../core/span';
import type { Reworded } from '../rewording/words';
import { aucOf, rocOf } from './roc';

/** How well a discriminator points at the words that were changed. */
export interface WordLocation {
  /** The chance that a changed word outranks an untouched one, over all the texts together. */
  readonly wordAuc: number;
  /** How often a text's most suspect word was changed. */
  readonly topWord: number;
}

/** Punctuation and numbers are left out, as they would be easy marks. Undefined if no word is known to have changed. */
export function locationOf(texts: readonly (Reworded & { words: readonly Word[] })[]): WordLocation | undefined {
  const judged = texts
    .map(({ text, changed, words }) =>
      words
        .filter((word) => /\p{L}/u.test(textOf(text, word)))
        .map((word) => ({ logOdds: logOddsOf(word), isChanged: changed.some((span) => overlaps(span, word)) })),
    )
    .filter((words) => words.some(({ isChanged }) => isChanged));
  const scoresOf = (wanted: boolean): number[] =>
    judged.flatMap((words) => words.filter(({ isChanged }) => isChanged === wanted).map(({ logOdds }) => logOdds));
  if (scoresOf(false).length === 0) return undefined;
  return {
    wordAuc: aucOf(rocOf({ attacks: scoresOf(true), clean: scoresOf(false) })),
    topWord: judged.filter((words) => maxBy(words, ({ logOdds }) => logOdds).isChanged).length / judged.length,
  };
}
