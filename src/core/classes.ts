/** The names of classes, as people spell and misspell them. */
import { least } from 'd3-array';
import { distance } from 'fastest-levenshtein';
import { plainLabel } from './scoring/labels';

/** A set of classes is one label: their names in alphabetical order, with this between them. */
export const SET_SEPARATOR = ', ';

export function labelOfSet(classes: Iterable<string>, separator = SET_SEPARATOR): string {
  return [...new Set(classes)].sort().join(separator);
}

/** @param known names that may hold the separator themselves. */
export function classesOfSet(label: string, known: Iterable<string> = [], separator = SET_SEPARATOR): string[] {
  const mark = separator.trim();
  const whole = [...known].filter((name) => name.includes(mark) && label.includes(name));
  const rest = whole.reduce((text, name) => text.replace(name, ''), label);
  return [...whole, ...rest.split(mark).map((name) => name.trim())].filter(Boolean);
}

/** Equal for the spellings of one class, such as "Card arrival", "card_arrival" and "card-arrival.". */
export function classKeyOf(label: string): string {
  const key = plainLabel(label.normalize('NFKC').replace(/\p{Cf}/gu, ''))
    .replace(/^["']+(?=\p{L})|(?<=\p{L})["'.,;:!]+$/gu, '')
    .replace(/(?<=\p{L})[\s_-]+(?=[\p{L}\p{N}])|\s+/gu, '');
  return key || label;
}

/** The number that a label is, also with a decimal comma. */
export function amountIn(label: string): number | undefined {
  return /^\s*[+-]?(\d+([.,]\d+)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(label) ? Number(label.replace(',', '.')) : undefined;
}

/** The class of which a label seems a slip or a short form. One that differs in a figure, or by a prefix such as "un", is another class. */
export function nearestClass(label: string, classes: readonly string[]): string | undefined {
  const key = classKeyOf(label);
  const figuresIn = (text: string): string => text.replace(/\P{N}/gu, '');
  const slipsTo = (name: string): number => {
    const other = classKeyOf(name);
    const [shorter, longer] = key.length < other.length ? [key, other] : [other, key];
    const isPrefixed =
      longer.endsWith(shorter) && /^(un|in|im|ir|il|non|not|no|dis|anti)$/.test(longer.slice(0, -shorter.length));
    if (figuresIn(key) !== figuresIn(other) || isPrefixed || key.length < 3) return Infinity;
    const slips = distance(key, other);
    const isScrambled = slips === 2 && Array.from(key).sort().join() === Array.from(other).sort().join();
    if (slips <= longer.length / 4 || isScrambled) return slips;
    return other.startsWith(key) && classes.filter((rival) => classKeyOf(rival).startsWith(key)).length === 1
      ? slips
      : Infinity;
  };
  const nearest = least(classes, slipsTo);
  return nearest !== undefined && slipsTo(nearest) < Infinity ? nearest : undefined;
}
