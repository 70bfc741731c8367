/** What may have stood where a suspect word stands. */
import { isFailure } from '../core/failure';
import type { Suggester } from '../core/scoring/models';
import { type Span, textOf } from '../core/span';
import type { Thesaurus } from './thesaurus';

/** How many characters on each side the masked LM is shown, so that a long text fits it. */
const CONTEXT = 300;
const SHOWN = 3;

/**
 * For each word, the masked LM's guesses with only that word hidden. An attack keeps the sense or the look of a word,
 * so synonyms and near spellings go first.
 */
export async function likelyOriginals(
  text: string,
  words: readonly Span[],
  suggester: Suggester,
  thesaurus: Thesaurus,
  signal: AbortSignal,
): Promise<string[][]> {
  const gapped = words.map(({ start, end }) => {
    const from = Math.max(0, start - CONTEXT);
    return { text: text.slice(from, end + CONTEXT).toWellFormed(), spans: [{ start: start - from, end: end - from }] };
  });
  const answers = await suggester.suggest(gapped, signal);
  return words.map((span, index) => {
    const [word, answer = { reason: '' }] = [textOf(text, span).toLowerCase(), answers[index]];
    const guesses = [...new Set(isFailure(answer) ? [] : answer.flat().map((guess) => guess.toLowerCase()))].filter(
      (guess) => guess !== word && /\p{L}/u.test(guess),
    );
    const isAkin = (guess: string): boolean =>
      thesaurus.synonymsOf(guess).includes(word) ||
      thesaurus.synonymsOf(word).includes(guess) ||
      isNearSpelling(guess, word);
    return [...new Set([...guesses.filter(isAkin), ...guesses])].slice(0, SHOWN);
  });
}

/** They differ in one stretch of at most two letters. */
function isNearSpelling(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let [front, back] = [0, 0];
  while (front < shorter && a[front] === b[front]) front++;
  while (front + back < shorter && a.at(-1 - back) === b.at(-1 - back)) back++;
  return shorter > 3 && Math.max(a.length, b.length) - front - back <= 2;
}
