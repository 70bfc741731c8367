/** What may have stood where a suspect word stands. */
import { type Attempt, isFailure, itemAt, mapSuccess } from '../core/failure';
import type { Slot, Suggester, Weighed } from '../core/scoring/models';
import { type Span, textOf } from '../core/span';
import { WordNet } from './wordnet';
import { swap } from './words';

/** How many characters on each side the masked LM is shown. */
const CONTEXT = 100;
const SHOWN = 3;
/** In log-probability, how much likelier it is that an unknown word is a typo than that it is a synonym. */
const TYPO_ADVANTAGE = 3;
const LETTERS = ['', ...Array.from('abcdefghijklmnopqrstuvwxyz')];

export interface Suspect extends Span {
  /** The text that it stands in. */
  readonly text: string;
}

export interface Lexicon {
  readonly suggester: Suggester;
  readonly wordNet: WordNet;
}

/** An attack keeps the sense or the look of a word. For each suspect, this gives such kin of it, the likeliest first. */
export async function kinOf(
  suspects: readonly Suspect[],
  { suggester, wordNet }: Lexicon,
  signal: AbortSignal,
): Promise<Attempt<Weighed[]>[]> {
  const kin = suspects.map((suspect) => {
    const word = textOf(suspect.text, suspect).toLowerCase();
    const spellings = new Set(wordNet.knows(word) ? [] : nearSpellings(word).filter((other) => wordNet.knows(other)));
    const { text, span } = slotOf(suspect);
    const candidates = new Set([...spellings, ...wordNet.synonymsOf(word).flatMap((base) => wordNet.formsOf(base))]);
    candidates.delete(word);
    return { text, span, spellings, candidates: [...candidates].map((other) => swap(text, span, other).replacement) };
  });
  const asked = kin.filter(({ candidates }) => candidates.length > 0);
  const answers =
    asked.length > 0
      ? await suggester.weigh(
          asked.map(({ text, span, candidates }) => ({ text, span, candidates })),
          signal,
        )
      : [];
  return kin.map((slot) => {
    const rank = ({ word, gain }: Weighed): number =>
      gain + (slot.spellings.has(word.toLowerCase()) ? TYPO_ADVANTAGE : 0);
    return mapSuccess(answers[asked.indexOf(slot)] ?? [], (weighed) => weighed.sort((a, b) => rank(b) - rank(a)));
  });
}

/** For a person to read: the likeliest of each word's kin, and then whatever else the masked LM would write there. */
export async function likelyOriginals(
  text: string,
  words: readonly Span[],
  lexicon: Lexicon,
  signal: AbortSignal,
): Promise<string[][]> {
  const suspects = words.map(({ start, end }) => ({ text, start, end }));
  const kin = await kinOf(suspects, lexicon, signal);
  const slots = suspects.map(slotOf).map(({ text: context, span }) => ({ text: context, spans: [span] }));
  const others = await lexicon.suggester.suggest(slots, signal);
  return words.map((span, index) => {
    const [akin, proposed] = [itemAt(kin, index), itemAt(others, index)];
    const guesses = new Set(
      [
        ...(isFailure(akin)
          ? []
          : akin
              .filter(({ gain }) => gain > 0)
              .slice(0, SHOWN - 1)
              .map(({ word }) => word)),
        ...(isFailure(proposed) ? [] : proposed.flat()),
      ].map((guess) => guess.toLowerCase()),
    );
    guesses.delete(textOf(text, span).toLowerCase());
    return [...guesses].slice(0, SHOWN);
  });
}

/** Models know few words in capitals, and a word that starts a text as another than one after a space. */
function slotOf({ text, start, end }: Suspect): Omit<Slot, 'candidates'> {
  const isShouted = /^\p{Lu}{2,}$/u.test(text.slice(start, end));
  const [before = '', word = '', after = ''] = [
    ` ${text.slice(Math.max(0, start - CONTEXT), start)}`,
    text.slice(start, end),
    text.slice(end, end + CONTEXT),
  ].map((part) => (isShouted ? part.toLowerCase() : part).toWellFormed());
  return { text: before + word + after, span: { start: before.length, end: before.length + word.length } };
}

/** With one letter added, dropped or changed, or with two that change places. */
function nearSpellings(word: string): string[] {
  if (!/^[a-z]{2,20}$/.test(word)) return [];
  return Array.from({ length: word.length + 1 }, (_, at) => {
    const [start, rest] = [word.slice(0, at), word.slice(at)];
    const turned = start + rest.charAt(1) + rest.charAt(0) + rest.slice(2);
    return [turned, ...LETTERS.flatMap((letter) => [start + letter + rest, start + letter + rest.slice(1)])];
  }).flat();
}
