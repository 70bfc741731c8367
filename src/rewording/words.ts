import { applyEdits, type Edit, type Span } from '../core/span';

export interface WordInText extends Span {
  /** In lower case. */
  readonly word: string;
}

/** A text, and where it differs from the one that it was made from. */
export interface Reworded {
  readonly text: string;
  readonly changed: readonly Span[];
}

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** The words that can be swapped: those of letters alone, which leaves out numbers and the likes of "isn't". */
export function swappableWords(text: string): WordInText[] {
  const words: WordInText[] = [];
  for (const { segment, index } of segmenter.segment(text)) {
    if (/^\p{L}[\p{L}\p{M}]*$/u.test(segment) && !/['’]/.test(text.charAt(index - 1))) {
      words.push({ word: segment.toLowerCase(), start: index, end: index + segment.length });
    }
  }
  return words;
}

/** Attacks leave these alone. Swapping a negation would change what the text means. */
const FUNCTION_WORDS = new Set(
  `a about above after again against all am an and any are as at be because been before being below between both but by ca
  can could did do does doing down during each few for from further had has have having he her here hers herself him
  himself his how i if in into is it its itself just me more most my myself never no nor not now of off on once only or
  other our ours out over own same she should so some such than that the their theirs them themselves then there these
  they this those through to too under until up us very was we were what when where which while who whom why will with wo
  would you your yours yourself`.split(/\s+/),
);

export function isFunctionWord(word: string): boolean {
  return FUNCTION_WORDS.has(word);
}

export function contentWords(text: string): WordInText[] {
  return swappableWords(text).filter(({ word }) => !FUNCTION_WORDS.has(word));
}

/** The swap takes the letter case of the word that it replaces, which would otherwise give it away. */
export function swap(text: string, { start, end }: Span, word: string): Edit {
  const original = text.slice(start, end);
  const lower = word.toLowerCase();
  if (!/^\p{Lu}/u.test(original)) return { start, end, replacement: lower };
  const isShouted = original.length > 1 && original === original.toUpperCase();
  return {
    start,
    end,
    replacement: isShouted ? word.toUpperCase() : lower.replace(/^./u, (first) => first.toUpperCase()),
  };
}

/** The edits may come in any order. */
export function reword(text: string, edits: readonly Edit[]): Reworded {
  const ordered = edits.toSorted((a, b) => a.start - b.start);
  let growth = 0;
  const changed = ordered.map(({ start, end, replacement }) => {
    const span = { start: start + growth, end: start + growth + replacement.length };
    growth += replacement.length - (end - start);
    return span;
  });
  return { text: applyEdits(text, ordered), changed };
}
