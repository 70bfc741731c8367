/** What may have stood where a suspect word stands. */
import { type Attempt, isFailure, itemAt, mapSuccess } from '../core/failure';
import type { Slot, Suggester, TextWithSpans, Weighed } from '../core/scoring/models';
import { shifted, type Span, textOf } from '../core/span';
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
  const slots = words.map((span) => inContext({ text, spans: [span] }));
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

function slotOf(suspect: Suspect): Omit<Slot, 'candidates'> {
  const { text, spans } = inContext({ text: suspect.text, spans: [suspect] });
  return { text, span: itemAt(spans, 0) };
}

/**
 * What a masked LM is shown of a text with some spans. Models know few words in capitals, and a word that starts a text
 * as another than one after a space.
 */
export function inContext({ text, spans }: TextWithSpans): TextWithSpans {
  const from = Math.max(0, itemAt(spans, 0).start - CONTEXT);
  const part = ` ${text.slice(from, itemAt(spans, spans.length - 1).end + CONTEXT)}`.toWellFormed();
  const isShouted = spans.every((span) => /^\p{Lu}{2,}$/u.test(textOf(text, span)));
  return {
    // "İ" is longer in lower case, which would move the spans.
    text: isShouted ? part.replace(/[^İ]+/g, (run) => run.toLowerCase()) : part,
    spans: spans.map(({ start, end }) => shifted({ start, end }, 1 - from)),
  };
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
