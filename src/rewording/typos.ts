import { itemAt } from '../core/failure';
import type { Random } from '../core/statistics/random';

const LATIN = Array.from('abcdefghijklmnopqrstuvwxyz');

/** One random edit of each kind: two neighbours change places, and a letter is replaced, deleted and inserted. */
export function typosOf(word: string, random: Random): string[] {
  const letters = Array.from(word);
  if (letters.length < 2) return [];
  const stranger = (): string => random.pick(/\p{Script=Latin}/u.test(word) ? LATIN : letters);
  const place = (): number => random.below(letters.length);
  const pair = random.below(letters.length - 1);
  const edited = [
    letters.toSpliced(pair, 2, itemAt(letters, pair + 1), itemAt(letters, pair)),
    letters.toSpliced(place(), 1, stranger()),
    letters.toSpliced(place(), 1),
    letters.toSpliced(place(), 0, stranger()),
  ];
  return edited.map((typo) => typo.join('')).filter((typo) => typo !== word);
}
