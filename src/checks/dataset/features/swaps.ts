/** Tells an attack's swaps from the ways in which people vary a text. */
import { max, sum } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { type Span, textOf } from '../../../core/span';
import { isFunctionWord } from '../../../rewording/words';
import type { Copies, Twin } from './copies';
import type { Dictionary } from './corpus';
import { type Difference, differencesBetween, hasOtherFigures, LONGEST_FORM } from './differences';
import { isIdeograph } from './spelling';

/** Shorter texts are often written alike by chance. */
const FEWEST_WORDS = 7;
/**
 * What the words that two texts share must say, in bits. Below `plain`, people may have written both, so one of the swapped
 * words must be `rare`. Below `ample`, swapped function words and names count for nothing. The words of a form say little each.
 */
const BITS = { least: 45, plain: 85, ample: 120, vast: 200, rare: 14, forEachWord: 4.5 };
/** A text with more twins than this is of a template, whose blanks were filled in. It takes fewer if it is plain. */
const MOST_TWINS = { plain: 2, other: 4 };
/** A request of up to so many words, or a question, has a blank for the thing that it is about. */
const LONGEST_REQUEST = 30;
/** An attack seldom swaps more words in a row. */
const LONGEST_RUN = 3;
const MANY_SWAPS = 5;

/** A difference in which both texts have words. */
interface Swap extends Difference {
  readonly cause: 'name' | 'figure' | 'thing' | 'filler' | 'attack';
}

/**
 * Undefined unless one text looks like an attack on the other. That puts one word for another, in a text that nobody
 * would write twice by chance. People change names, figures and things, and put in or leave out words.
 */
export function attackBetween(own: Copies, twin: Twin, dictionary: Dictionary): Difference[] | undefined {
  const { other, shared } = twin;
  const length = Math.min(own.length, other.length);
  if (length < FEWEST_WORDS || (isOfTemplate(own) && isOfTemplate(other))) return undefined;
  // Which words an alignment pairs may depend on which text comes first, and both must get the same answer.
  if (own.position > other.position) return attackBetween(other, { ...twin, other: own }, dictionary)?.map(reversed);
  const bits = own.bitsWith(other);
  if (bits < Math.max(BITS.least, BITS.forEachWord * shared * Math.min(length, LONGEST_FORM))) return undefined;
  if (bits < BITS.plain && Math.min(own.twinCount, other.twinCount) > MOST_TWINS.plain) return undefined;

  const { vocabulary } = itemAt(own.parts, 0).example;
  const differences = differencesBetween(own, other, vocabulary).filter(({ kind }) => kind !== 'spacing');
  const sides = [new Wording(own), new Wording(other)] as const;
  const swaps = differences
    .filter((difference) => difference.own.length > 0 && difference.other.length > 0)
    .map((difference): Swap => ({ ...difference, cause: causeOf(difference, sides, bits, dictionary) }));
  const meant = swaps.filter(({ cause }) => cause === 'attack');
  const lengths = differences.map((difference): Lengths => [
    sides[0].wordsAt(difference.own),
    sides[1].wordsAt(difference.other),
  ]);
  // Nobody changes so much of a text, and keeps every word in its place. Its names and figures may go too.
  const isInStep = sum(lengths, ([ours, theirs]) => Math.abs(ours - theirs)) <= swaps.length / 4;
  if (swaps.length >= MANY_SWAPS && 2 * meant.length >= swaps.length && isInStep && sides[0].isProse) return swaps;
  if (meant.length === 0 || !isWordForWord(lengths, meant.length, bits)) return undefined;
  const blanks = swaps.filter(({ cause }) => cause === 'name' || cause === 'figure').length;
  if (bits >= BITS.plain) return blanks < meant.length + Number(bits >= BITS.ample) ? swaps : undefined;

  const isTelling = ({ own: ours, other: theirs }: Difference): boolean =>
    [...ours.map((at) => itemAt(own.words, at)), ...theirs.map((at) => itemAt(other.words, at))].some(
      (word) => vocabulary.bitsOf(word) >= BITS.rare,
    );
  return blanks === 0 && meant.some(isTelling) ? swaps : undefined;
}

/** Neither of two such texts is taken for an attack on the other. */
export function isOfTemplate({ twinCount }: Copies): boolean {
  return twinCount > MOST_TWINS.other;
}

/** How many words each text has in one difference. */
type Lengths = readonly [own: number, other: number];

/** The more swaps there are and the more the texts share, the more is forgiven. */
function isWordForWord(lengths: readonly Lengths[], swaps: number, bits: number): boolean {
  // An attacker's toolkit may take a name, or a word with its markup, for one word.
  const growths = lengths.map(([own, other]) => (bits >= BITS.vast && Math.min(own, other) === 1 ? 0 : own - other));
  // The alignment may pair a word with the wrong one, so that one gap gains what another loses.
  const isBalanced = sum(growths) === 0 && (bits >= BITS.ample || swaps > LONGEST_RUN);
  const mayBeUnpaired = bits < BITS.plain ? 0 : isBalanced ? Math.max(2, swaps) : swaps / 3;
  return sum(growths, Math.abs) <= mayBeUnpaired && (max(lengths.flat()) ?? 0) < LONGEST_RUN + swaps;
}

function reversed({ own, other, words, ...difference }: Difference): Difference {
  return { ...difference, own: other, other: own, words: [words[1], words[0]] };
}

function causeOf(
  difference: Difference,
  [ours, theirs]: readonly [Wording, Wording],
  bits: number,
  dictionary: Dictionary,
): Swap['cause'] {
  const { own, other, words, kind, size } = difference;
  const all = words.flat();
  const isKnown = (side: readonly string[]): boolean => side.every((word) => dictionary.knows(word));
  if (kind === 'contrast' || hasOtherFigures(difference)) return 'figure';
  // A headline has capitals too, so in a long text it takes words that the dictionary lacks, or several.
  const isTitled = ours.isTitledAt(own) && theirs.isTitledAt(other);
  if (
    isTitled &&
    (bits < BITS.ample || !words.some(isKnown) || (ours.length <= LONGEST_REQUEST && (size > 1 || ours.isRequest)))
  ) {
    return 'name';
  }
  if ((bits < BITS.ample || ours.isRequest) && !words.some(isKnown) && ours.isKnownTo(dictionary)) return 'name';
  if (bits < BITS.ample && all.every((word) => isFunctionWord(word) || (word.length < 2 && !isIdeograph(word)))) {
    return 'filler';
  }
  // Posts are tagged and cut off at their ends.
  const isAtEnd = own.includes(0) || own.some((position) => position >= ours.length - 2);
  if (isAtEnd && !words.some(isKnown)) return 'filler';
  const areAlike = words[0].some((word) => words[1].some((another) => dictionary.areSynonyms(word, another)));
  const isThing = !areAlike && isKnown(all) && all.every((word) => dictionary.isNoun(word));
  return isThing && (size > 1 ? ours.length <= LONGEST_REQUEST : bits < BITS.plain) ? 'thing' : 'attack';
}

/** How a text is written. */
class Wording {
  readonly length: number;
  private readonly text: string;
  private readonly places: readonly Span[];

  constructor({ parts, skipped, length }: Copies) {
    const { text, example } = itemAt(parts, 0);
    this.text = text;
    this.length = length;
    this.places = example.vocabulary.placedWordsIn(text).slice(skipped);
  }

  /** How many words stand there, or begin there, if only spaces part them. A few ideographs are one word. */
  wordsAt(positions: readonly number[]): number {
    const { text, places } = this;
    const ideographs = positions.filter((at) => isIdeograph(text.charAt(itemAt(places, at).start)));
    const spaced = positions.filter(
      (at) => at === 0 || /\s/.test(text.slice(itemAt(places, at - 1).end, itemAt(places, at).start)),
    );
    return ideographs.length > 0 ? Math.ceil(ideographs.length / 3) : spaced.length;
  }

  /** As a record in JSON is not. */
  get isProse(): boolean {
    return !/[{[]\s*["']/.test(this.text);
  }

  get isRequest(): boolean {
    return this.length <= LONGEST_REQUEST / 2 || /[?？]/.test(this.text);
  }

  isKnownTo(dictionary: Dictionary): boolean {
    const words = this.places.slice(0, 30).map((place) => textOf(this.text, place).toLowerCase());
    return 2 * words.filter((word) => dictionary.knows(word)).length > words.length;
  }

  /** Whether one of those words has a capital though no sentence begins there, or they stand in quotation marks. */
  isTitledAt(positions: readonly number[]): boolean {
    return positions.some((at) => {
      const { start } = itemAt(this.places, at);
      const before = this.text.slice(Math.max(0, start - 4), start);
      return /["“«「《]$/.test(before) || (/^\p{Lu}/u.test(this.text.charAt(start)) && !/(^|[.?!])\s*$/.test(before));
    });
  }
}
