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
