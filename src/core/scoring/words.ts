import { overlaps, type Span } from '../span';
import { maxBy } from './batches';
import { type Evidence, readingIn } from './detector';
import type { Token } from './models';
import { sigmoid } from './prediction';

/** Models read pieces of words. People read words. */
export interface Word extends Span {
  readonly pieces: readonly Token[];
}

export function wordsOf(tokens: readonly Token[]): Word[] {
  const words: { start: number; end: number; pieces: Token[] }[] = [];
  for (const token of tokens) {
    const current = words.at(-1);
    if (current?.pieces[0]?.word === token.word) {
      current.end = token.end;
      current.pieces.push(token);
    } else {
      words.push({ start: token.start, end: token.end, pieces: [token] });
    }
  }
  return words;
}

/** The words of which at least one piece is a suspect. */
export function suspectWords(evidence: Evidence): Word[] {
  const { tokens = [], suspects = [] } = readingIn(evidence) ?? {};
  return wordsOf(tokens).filter((word) => suspects.some((suspect) => overlaps(suspect, word)));
}

/** The suspects that were more likely replaced than not, the likeliest first. Failing that, the one that fits least. */
export function likelyWords(evidence: Evidence): Word[] {
  return suspectWords(evidence)
    .sort((a, b) => logOddsOf(b) - logOddsOf(a))
    .filter((word, rank) => rank === 0 || logOddsOf(word) >= 0);
}

/** Of any detector, the words to show or name first. */
export function pointedAt(evidence: Evidence): Span[] {
  return [...(evidence.alteration?.words ?? likelyWords(evidence))];
}

/** A word is as likely to have been replaced as its most suspect piece. */
export function logOddsOf(word: Word): number {
  return maxBy(word.pieces, (piece) => piece.logOdds).logOdds;
}

export function replacedProbability(word: Word): number {
  return sigmoid(logOddsOf(word));
}
