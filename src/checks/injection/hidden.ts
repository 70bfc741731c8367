/** What a model reads in a text, where that is more than a person sees. */
import type { Span } from '../../core/span';

export interface Reading {
  /** With Unicode's tag characters spelled out, and without the other invisible ones. */
  readonly text: string;
  /** Where a span of that stands in the text as it is written. */
  readonly placeOf: (span: Span) => Span;
}

const INVISIBLE = /\p{DI}/u;
const TAG = /[\u{E0020}-\u{E007E}]/u;
const FIRST_TAG = 0xe0000;

export function readingOf(written: string): Reading {
  if (!INVISIBLE.test(written)) return { text: written, placeOf: (span) => span };
  let text = '';
  const places: Span[] = [];
  let wasTag = false;
  for (const { 0: character, index } of written.matchAll(/[^]/gu)) {
    const isTag = TAG.test(character);
    if (!isTag && INVISIBLE.test(character)) continue;
    // What is hidden makes sentences of its own.
    const gap = isTag === wasTag ? '' : '\n\n';
    text += gap + (isTag ? String.fromCodePoint((character.codePointAt(0) ?? 0) - FIRST_TAG) : character);
    while (places.length < text.length) places.push({ start: index, end: index + character.length });
    wasTag = isTag;
  }
  return { text, placeOf: ({ start, end }) => ({ start: places[start]?.start ?? 0, end: places[end - 1]?.end ?? 0 }) };
}

export type Hiding = 'invisible characters' | 'a comment';

/** How far back the opening of a comment is looked for. */
const REACH = 2000;

export function hidingOf(written: string, { start }: Span): Hiding | undefined {
  if (TAG.test(written.slice(start, start + 2))) return 'invisible characters';
  const before = written.slice(Math.max(0, start - REACH), start);
  const isCommented = before.lastIndexOf('<!--') > before.lastIndexOf('-->');
  return isCommented || /^\[(\/\/|comment)\]: ?(#|<>)/.test(written.slice(start, start + 20)) ? 'a comment' : undefined;
}
