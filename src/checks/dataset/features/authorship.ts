/** Which of two texts is the copy. An attacker's words are rarer than an author's, fit worse, and say less for the label. */
import { max, sum } from 'd3-array';
import { itemAt } from '../../../core/failure';
import type { Words } from './classes';
import type { Texts } from './copies';
import type { Dictionary } from './corpus';
import type { Difference } from './differences';
import type { Part } from './example';

/** Of a logistic regression on attack logs of SST-2, IMDB and Yelp. */
const WEIGHTS = { commonness: 0.15, fit: 0.33, meanings: 0.2, repetition: 0.9, label: 0.6 };
/** A dataset of far fewer words than this cannot show which are common, and the dictionary counts for more. */
const SMALL = { words: 10_000, meanings: 1.3 };
const MOST_BY_LABEL = 8;

export interface Witnesses {
  readonly texts: Texts;
  readonly dictionary: Dictionary;
  /** Undefined without labels. */
  readonly words: Words | undefined;
}

/** The log of the odds that the first was made from the second. */
export function oddsOfCopy(own: Part, other: Part, swaps: readonly Difference[], witnesses: Witnesses): number {
  const lead =
    naturalness(other, own, swaps, 'other', witnesses) -
    naturalness(own, other, swaps, 'own', witnesses) +
    WEIGHTS.label * leadForLabel(other, own, witnesses.words);
  return lead / Math.sqrt(swaps.length);
}

function naturalness(
  part: Part,
  twin: Part,
  swaps: readonly Difference[],
  side: 'own' | 'other',
  { texts, dictionary }: Witnesses,
): number {
  const [{ usage }, { words }] = [texts, texts.copiesOf(part)];
  const inTwin = new Set(texts.copiesOf(twin).words);
  const byMeanings = WEIGHTS.meanings + SMALL.meanings / (1 + usage.total / SMALL.words);
  const ofWord = (position: number): number => {
    const [before, word, after] = [words[position - 1], itemAt(words, position), words[position + 1]];
    const commonness = Math.log(usage.shareOf(word, 1));
    return (
      WEIGHTS.commonness * commonness +
      WEIGHTS.fit * (usage.liftOf(before, word) + usage.liftOf(word, after)) +
      byMeanings * Math.log1p(dictionary.meaningsOf(part.example.vocabulary.spell(word))) +
      // An author repeats a word, and an attacker swaps only one of its places.
      WEIGHTS.repetition * Number(inTwin.has(word))
    );
  };
  return sum(
    swaps,
    (swap) => (sum(swap[side], ofWord) * Math.min(swap.own.length, swap.other.length)) / swap[side].length,
  );
}

/** How much more the first one's words say for its label than the second one's do for theirs. */
function leadForLabel({ example: first }: Part, { example: second }: Part, words: Words | undefined): number {
  const lessons = [first, second].flatMap(({ text }) => words?.lessonsOf(text) ?? []);
  if (!words || lessons.length !== 2) return 0;
  const [a = 0, b = 0] = words.model.without(lessons, () =>
    lessons.map(({ row, trueClass }) => {
      const logits = words.model.logitsOf(row.tokens);
      return itemAt(logits, trueClass) - (max(logits.filter((_, other) => other !== trueClass)) ?? 0);
    }),
  );
  // The logits are of texts at unit length.
  return Math.max(-MOST_BY_LABEL, Math.min(MOST_BY_LABEL, (a - b) * Math.sqrt(Math.min(first.length, second.length))));
}
