/** A text that repeats itself, or its prompt. */
import { mixed } from '../../../numerics/minhash';
import type { Part } from '../features/example';
import { type Debris, type DebrisKind, withoutCode } from './debris';

/** A loop goes round so often, and takes so many words, before anyone would write it on purpose. */
const FEWEST = { rounds: 3, words: 12, ofOneWord: 8, roundsOfFewer: 5 };

/** By the hash of three tokens, where they last stood. An entry of another text does no harm, as the tokens are compared. */
const lastSeen = new Int32Array(4096);

export const loop: DebrisKind = {
  findIn(part) {
    if (part.role === 'rejected' || part.role === 'tool') return [];
    const { tokens } = part;
    let [period, since] = [0, 0];
    for (let position = 2; position <= tokens.length; position++) {
      if (period > 0 && tokens[position] !== tokens[position - period]) {
        const found = position - since >= FEWEST.ofOneWord && loopAt(part, since, position, period);
        if (found) return [found];
        period = 0;
      }
      const slot =
        mixed(mixed(mixed(tokens[position] ?? 0) + (tokens[position - 1] ?? 0)) + (tokens[position - 2] ?? 0)) %
        lastSeen.length;
      const earlier = lastSeen[slot] ?? 0;
      lastSeen[slot] = position;
      if (period > 0 || earlier >= position || tokens[earlier] !== tokens[position]) continue;
      period = position - earlier;
      for (since = earlier; since > 0 && tokens[since - 1] === tokens[since - 1 + period];) since--;
    }
    return [];
  },
};

/** It marks all but the first round. */
function loopAt(
  { tokens, text, example: { vocabulary } }: Part,
  from: number,
  to: number,
  period: number,
): Debris | undefined {
  const rounds = (to - from + 1) / period;
  if (rounds < FEWEST.rounds) return undefined;
  const round = Array.from(tokens.subarray(from, from + period), vocabulary.spell);
  // Figures repeat in any matrix.
  if (!round.some((token) => /\p{L}/u.test(token))) return undefined;
  const words = round.filter((token) => /[\p{L}\p{N}]/u.test(token)).length;
  const isLong = words * rounds >= FEWEST.words || to - from === tokens.length;
  if (rounds < FEWEST.ofOneWord && !(isLong && (words >= 4 || rounds >= FEWEST.roundsOfFewer))) return undefined;
  const placed = vocabulary.placedIn(text);
  const [start, end] = [placed[from + period]?.start ?? 0, placed[to - 1]?.end ?? 0];
  const shown = withoutCode(text).slice(start, end);
  // The cells of a table repeat too, and so do the mentions of a tweet once their names are taken out.
  return shown.trim() === '' || /[|@]/.test(shown) ? undefined : { start, end, form: 'a loop of the same words' };
}

/** So few words of its own may an echo add, such as "Answer:". */
const MOST_ADDED = 2;
/** "Hello!" is a fair answer to "Hello!". */
const FEWEST_ECHOED = 3;

export const echo: DebrisKind = {
  findIn(part, prompts) {
    const [first] = prompts;
    if (!first || part.role === 'rejected') return [];
    const whole = prompts.reduce((length, { text }) => length + text.length, 0);
    if (part.text.length > whole + 30 || part.text.length < first.text.length - 30) return [];
    const wordsOf = ({ tokens, example }: Part): number[] => [...tokens].filter(example.vocabulary.isWord);
    const answer = wordsOf(part);
    // An input may rightly come back unchanged, as from a request to correct it.
    const isEcho = [wordsOf(first), prompts.flatMap(wordsOf)].some(
      (words) =>
        words.length >= FEWEST_ECHOED &&
        answer.length - words.length <= (words.length > 5 ? MOST_ADDED : 0) &&
        answer.slice(-words.length).join() === words.join(),
    );
    return isEcho ? [{ start: 0, end: part.text.length, form: 'its prompt as its answer' }] : [];
  },
};
