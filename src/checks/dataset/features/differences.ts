/** What the changes between two twins do to their meaning. */
import { itemAt } from '../../../core/failure';
import { align, type Change } from './alignment';
import type { Copies } from './copies';
import { isIdeograph, isSymbol } from './spelling';
import type { Vocabulary } from './tokens';

export interface Difference extends Change {
  /** The spellings of both. */
  readonly words: readonly [own: readonly string[], other: readonly string[]];
  /** A contrast is of figures, symbols or negations alone, so that the two texts say different things in the same words. */
  readonly kind: 'spacing' | 'contrast' | 'wording';
  /** In words. */
  readonly size: number;
}

/** A longer text stays the same text with a figure changed. */
export const LONGEST_CONTRAST = 60;

/** Up to this many words, a text in which several figures have changed is a form that was filled in anew. */
export const LONGEST_FORM = 200;

/** With what is left of "n't" and "n'", whose apostrophe parts tokens. */
const NEGATIONS = new Set(
  `not no never none neither nor nothing nobody without cannot t dont doesnt didnt isnt wasnt cant wont
  nicht nie niemals nichts kein keine keinen keinem keiner ohne niet geen nooit ikke inte ej ne n pas jamais aucun aucune sans
  nunca jamás sin não nem sem non mai senza nu не нет ни ні никогда без δεν değil yok tidak bukan không chưa
  لا لم لن ليس ما غير لا لیست نه לא אין नहीं न मत ไม่ 不 没 沒 无 無 未 非 别 안 못 않다`.split(/\s+/),
);

/** They are found anew, as those of all twins would take more memory than the texts. */
export function differencesBetween(own: Copies, other: Copies, { spell }: Vocabulary): Difference[] {
  const spelt = ({ words }: Copies, positions: readonly number[]): string[] =>
    positions.map((position) => spell(itemAt(words, position)));
  return (align(own.words, other.words, 0)?.changes ?? []).map((change) => {
    const words = [spelt(own, change.own), spelt(other, change.other)] as const;
    return { ...change, words, kind: kindOf(words), size: Math.max(...words.map(sizeOf)) };
  });
}

/** Whether they say different things in the same words. */
export function isContrast(own: Copies, other: Copies, vocabulary: Vocabulary): boolean {
  if (own.length > LONGEST_CONTRAST) return false;
  const kinds = differencesBetween(own, other, vocabulary).map(({ kind }) => kind);
  return kinds.includes('contrast') && !kinds.includes('wording');
}

export function hasOtherFigures({ words }: Difference): boolean {
  return words.every((side) => side.some((word) => /\p{N}/u.test(word)));
}

/** Whether it is a figure, a symbol or a negation. */
export function isDecisive(word: string): boolean {
  return /\p{N}/u.test(word) || isSymbol(word) || NEGATIONS.has(word);
}

function kindOf([own, other]: Difference['words']): Difference['kind'] {
  if (own.join('') === other.join('')) return 'spacing';
  return own.every(isDecisive) && other.every(isDecisive) ? 'contrast' : 'wording';
}

function sizeOf(words: readonly string[]): number {
  const ideographs = words.filter(isIdeograph).length;
  return words.length - ideographs + Math.ceil(ideographs / 3);
}
