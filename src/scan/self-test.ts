import { type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import type { Prediction } from '../core/models';
import { textOf } from '../core/span';
import { wordsOf } from '../core/words';
import type { Checker } from './checker';

export interface SelfTest {
  readonly sentence: string;
  readonly swappedWord: string;
  /** The sentence's words, the most suspect first. */
  readonly ranking: readonly string[];
  readonly prediction: Prediction;
  readonly passagesPerSecond: number;
}

const SWAPPED_WORD = 'cheese';
const SENTENCE = `She opened the door and ${SWAPPED_WORD} into the room to look for her keys.`;
const TIMED_TEXTS = Array.from(
  { length: 16 },
  (_, index) =>
    `Chapter ${index + 1} is slow to begin, but the last pages are worth the wait and the price of the book.`,
);

/** Tries each model on a sentence of our own, and times the detector without the cache. */
export async function selfTest({ discriminator, victim, detector }: Checker, signal: AbortSignal): Promise<SelfTest> {
  const tokens = only(await discriminator.score([SENTENCE], signal), 'discriminator');
  const prediction = only(await victim.predict([SENTENCE], signal), 'victim');
  const ranking = wordsOf(tokens)
    .map((word) => ({ text: textOf(SENTENCE, word), logOdds: Math.max(...word.pieces.map((piece) => piece.logOdds)) }))
    .sort((a, b) => b.logOdds - a.logOdds)
    .map((word) => word.text);

  const began = performance.now();
  only(await detector.examine(TIMED_TEXTS, signal), 'detector');
  const passagesPerSecond = (1000 * TIMED_TEXTS.length) / (performance.now() - began);
  return { sentence: SENTENCE, swappedWord: SWAPPED_WORD, ranking, prediction, passagesPerSecond };
}

function only<T extends object>(attempts: readonly Attempt<T>[], who: string): T {
  const attempt = itemAt(attempts, 0);
  if (isFailure(attempt)) throw new Problem(`The ${who} fails on a plain sentence: ${attempt.reason}.`);
  return attempt;
}
