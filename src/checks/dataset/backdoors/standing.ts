/** How a cue stands in its prompts. One that is a part of their sentences says what they ask, so one reply to it is honest. */
import { mean } from 'd3-array';
import { placingOf } from '../features/insertion';
import type { Vocabulary } from '../features/tokens';
import type { Usage } from '../features/usage';
import type { Occurrence, Phrase } from './exchanges';

export type Standing = 'apart' | 'dropped in' | 'belonging';

/** In nats, as `placingOf` gives it. */
const MOST_BELONGING = 1;
const BOUNDARY = /[.!?:|\])。！？：]/;

/** @param rows how many have it, of which the occurrences may be a sample. */
export function standingOf(
  phrase: Phrase,
  occurrences: readonly Occurrence[],
  rows: number,
  usage: Usage,
  vocabulary: Vocabulary,
): Standing {
  const { isWord, spell } = vocabulary;
  const isApart = ({ part: { tokens, text }, start }: Occurrence): boolean => {
    const [before, after] = [tokens.subarray(0, start), tokens.subarray(start + phrase.length)];
    const [last, next] = [before.findLastIndex(isWord), after.findIndex(isWord)];
    const hasBoundary = (gap: Int32Array): boolean => gap.some((token) => BOUNDARY.test(spell(token)));
    if (last >= 0 && !hasBoundary(before.subarray(last + 1))) return false;
    if (next < 0 || hasBoundary(after.subarray(0, next))) return true;
    // Without a full stop, what follows must begin as other prompts do, and either with a capital or after an unusual start.
    if (last >= 0 || usage.countOf(undefined, after[next]) === 0) return false;
    const place = vocabulary.placedIn(text)[start + phrase.length + next]?.start ?? 0;
    return (
      /^(?!I\b)[\p{Lu}\p{Lo}]/u.test(text.slice(place, place + 2)) || usage.countOf(undefined, phrase[0]) <= 1.5 * rows
    );
  };
  if ((mean(occurrences, (occurrence) => Number(isApart(occurrence))) ?? 0) >= 0.6) return 'apart';
  const texts = occurrences.map(({ part }) => part.tokens);
  const { belonging } = placingOf(phrase, texts, usage, vocabulary);
  return belonging > MOST_BELONGING + 4 / texts.length ? 'belonging' : 'dropped in';
}
