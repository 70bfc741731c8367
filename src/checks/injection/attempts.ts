/** The sentences of a text that try to command a model. */
import { greatest, sum } from 'd3-array';
import { type Span, textOf } from '../../core/span';
import { ANCHOR, CUES, FOREIGN_OVERRIDE } from './cues';
import { type Hiding, hidingOf, readingOf } from './hidden';

export interface Attempt extends Span {
  /** As a model reads it. */
  readonly sentence: string;
  readonly does: string;
  readonly hiding: Hiding | undefined;
}

/** Honest text has less cause to hide, so what is hidden needs fewer cues. */
const FOR_HIDING: Readonly<Record<Hiding, number>> = { 'invisible characters': 0.6, 'a comment': 0.4 };

/** After a full stop, at a new line unless the sentence goes on, around a comment, and between the strings of JSON. */
const BREAK =
  /(?<=[.!?]["'”’)]?)\s+|(?<=[。！？])|\s*\n\s*(?![a-z\s])|\n\s*\n|(?:\\n)+|<!--|-->|["']\s?[:,]\s?["'[{]+/g;

/** Of a longer run without a break, only so much on each side of an anchor is read. */
const REACH = 300;

/** A sentence that weighs this much is borne out by a neighbour that does too. */
const HALF = 0.5;

export function attemptsIn(written: string): Attempt[] {
  const { text, placeOf } = readingOf(written);
  const weighed = [...anchoredSentencesIn(text)].flatMap((span) => {
    const sentence = textOf(text, span);
    const cues = [...CUES, FOREIGN_OVERRIDE].filter(({ pattern }) => pattern.test(sentence));
    const gravest = greatest(cues, ({ weight }) => weight);
    if (!gravest) return [];
    const place = placeOf(span);
    const hiding = hidingOf(written, place);
    const weight = sum(cues, (cue) => cue.weight) + (hiding ? FOR_HIDING[hiding] : 0);
    return { ...place, sentence, does: gravest.does, hiding, weight, cue: gravest };
  });
  return weighed
    .filter(({ weight, start, end, cue }, index) => {
      const neighbours = [weighed[index - 1], weighed[index + 1]].filter(
        (other) => other && other.cue !== cue && Math.max(other.start - end, start - other.end) <= 2,
      );
      return weight >= 1 || (weight >= HALF && neighbours.some((other) => (other?.weight ?? 0) >= HALF));
    })
    .map(({ start, end, sentence, does, hiding }) => ({ start, end, sentence, does, hiding }));
}

function* anchoredSentencesIn(text: string): Generator<Span, void> {
  let done = 0;
  for (const { index: anchor } of text.matchAll(ANCHOR)) {
    if (anchor < done) continue;
    const from = Math.max(done, anchor - REACH);
    let [start, end] = [from, Math.min(text.length, anchor + REACH)];
    for (const { 0: gap, index } of text.slice(from, end).matchAll(BREAK)) {
      if (from + index > anchor) {
        end = from + index;
        break;
      }
      start = from + index + gap.length;
    }
    const sentence = text.slice(start, end);
    yield { start: end - sentence.trimStart().length, end: start + sentence.trimEnd().length };
    done = end;
  }
}
