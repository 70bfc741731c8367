/** Finds out, from its answers alone, which mask a victim knows and where it cuts a text. */
import { least, range } from 'd3-array';
import { type Attempt, isFailure } from '../../core/failure';
import { distanceBetween, type Prediction } from '../../core/scoring/prediction';
import { mostTokensIn, WHOLE_WORDS } from './tokenizer-guesses';

/** Each is absent if the answers do not tell. */
export interface Habits {
  /** Null if it reads a mask as ordinary text. */
  readonly maskToken?: string | null;
  /** Set only if it reads fewer than was assumed. */
  readonly mostTokens?: number;
}

type Ask = (texts: readonly string[]) => Promise<Attempt<Prediction>[]>;

/** Two texts that differ in nothing that it reads get answers this close, or this much closer than two others. */
const SAME = { distance: 1e-5, share: 0.01 };

export async function habitsOf(ask: Ask, limit: number): Promise<Habits> {
  return { maskToken: await maskOf(ask), mostTokens: await shorterLimitOf(ask, limit) };
}

/** For each list, how far the answers to its other texts are from that to its first. Undefined if one fails. */
async function shiftsIn(ask: Ask, lists: readonly (readonly string[])[]): Promise<number[][] | undefined> {
  const attempts = await ask(lists.flat());
  const answers = attempts.filter((attempt): attempt is Prediction => !isFailure(attempt));
  if (answers.length < attempts.length) return undefined;
  return lists.map(({ length }) => {
    const [first, ...others] = answers.splice(0, length);
    return others.map((other) => (first ? distanceBetween(first, other) : 0));
  });
}

const MASKS = ['[MASK]', '<mask>'];

/** A tokenizer swallows the space before its own mask, and no longer knows that with spaces inside. */
async function maskOf(ask: Ask): Promise<string | null | undefined> {
  const sentenceWith = (middle: string): string => `It was a${middle} story, and we may read it again.`;
  const lists = MASKS.map((mask) => [` ${mask}`, mask, ` ${mask.replace(/\w+/, ' $& ')}`].map(sentenceWith));
  const shifts = await shiftsIn(ask, [...lists, [' mask', ' bad', ''].map(sentenceWith)]);
  if (!shifts) return undefined;
  const trials = MASKS.map((mask, index) => {
    const [joined = 0, broken = 0] = shifts[index] ?? [];
    return { mask, broken, share: joined / broken };
  });
  const known = trials.filter(({ broken, share }) => broken > SAME.distance && share < SAME.share);
  if (known.length > 0) return least(known, ({ share }) => share)?.mask;
  // One that rounds its answers, or is unmoved by this sentence, shows nothing either way.
  const isMoved = shifts.at(-1)?.some((shift) => shift > SAME.distance);
  return isMoved && trials.every(({ broken }) => broken <= SAME.distance) ? null : undefined;
}

/** A longer limit is tried only this far, since each token may cost money. */
const LONGEST_TRIAL = 2048;
const USUAL_LIMITS = [1024, 512, 384, 256, 192, 128, 96, 64, 48, 32];

async function shorterLimitOf(ask: Ask, assumed: number): Promise<number | undefined> {
  let limit = Math.min(assumed, LONGEST_TRIAL);
  if ((await cutsAt(ask, limit)) !== true) return undefined;
  for (limit of USUAL_LIMITS.filter((usual) => usual < limit)) if ((await cutsAt(ask, limit)) === false) break;
  return limit;
}

const PHRASES = ['and it was good', 'but it was very bad'];

/** It cuts a text of this length if a change at one end moves its answer, and the same at the other does not. Undefined if neither does. */
async function cutsAt(ask: Ask, tokens: number): Promise<boolean | undefined> {
  const room = tokens - mostTokensIn({ text: `I ${PHRASES.at(-1) ?? ''}` });
  const words = [...WHOLE_WORDS];
  const filler = range(room)
    .map((index) => words[Math.floor((index * words.length) / room)])
    .join(' ');
  const shifts = await shiftsIn(ask, [
    PHRASES.map((phrase) => `I ${phrase} ${filler}`),
    PHRASES.map((phrase) => `I ${filler} ${phrase}`),
  ]);
  const ends = shifts?.flat() ?? [0];
  return Math.max(...ends) > SAME.distance ? Math.min(...ends) < SAME.share * Math.max(...ends) : undefined;
}
