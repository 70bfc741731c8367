/** Words that are written so that a person reads them and a machine does not. Much honest writing looks the same. */
import { greatest } from 'd3-array';
import { declared } from '../../../core/failure';
import { overlaps, type Span } from '../../../core/span';
import type { Lexicon } from './lexicon';

export interface Disguised extends Span {
  readonly plain: string;
}

/** Single letters with one kind of separator between them. */
const SPACED = /(?<![\p{L}\p{N}'’])\p{L}([ .*_-]|\. | - )\p{L}(?:\1\p{L}(?![\p{L}\p{N}'’]))+/gu;

export function* spacedIn(text: string, lexicon: Lexicon): Generator<Disguised> {
  for (const { 0: run, 1: separator = '', index } of text.matchAll(SPACED)) {
    const letters = run.split(separator);
    const [isCapitals, isSpace] = [run === run.toUpperCase(), separator === ' '];
    // Initials, abbreviations and titles are written so, and some spell a word.
    const shortest = isSpace ? 3 : isCapitals ? 5 : 4;
    const isAbbreviation = separator.startsWith('.') && text.charAt(index + run.length) === '.';
    const isWord = (plain: string): boolean =>
      plain.length === 3 || (plain.length === 4 && isAbbreviation) ? lexicon.isEveryday(plain) : lexicon.isWord(plain);
    if (isAbbreviation && isCapitals) continue;
    // A word of one letter, such as "a", may stand beside it.
    const trims = isSpace ? [0, 1] : [0];
    const readings = trims.flatMap((after) =>
      trims.map((before) => ({
        plain: letters
          .slice(before, letters.length - after)
          .join('')
          .toLowerCase(),
        start: index + 2 * before,
        end: index + run.length - 2 * after,
      })),
    );
    const known = readings.find(
      ({ plain }) =>
        plain.length >= Math.max(shortest, plain.length < letters.length ? 4 : 0) && !isSeries(plain) && isWord(plain),
    );
    const whole = declared(readings[0]);
    const isWordLike = whole.plain.length >= 5 && /[aeiouy]/.test(whole.plain) && !isSeries(whole.plain) && !isCapitals;
    if (known ?? isWordLike) yield known ?? whole;
  }
}

/** Such as the options of a question, the names of variables, the keys of a keyboard or the bases of a gene. */
function isSeries(letters: string): boolean {
  return 'abcdefghijklmnopqrstuvwxyz qwertyuiop asdfghjkl'.includes(letters) || /^(.)\1+$|^[acgt]{5,}$/.test(letters);
}

/** A whole word of letters, digits and signs that pass for letters. An exclamation mark before a capital ends a sentence. */
const CODED =
  /(?<![\p{L}\p{N}@$#&/=_\\!-]|\w[.:])(?=[a-zA-Z]*[\d@$!])(?:[a-zA-Z\d@$]|!{1,2}(?=[a-z\d@$])|(?<=[A-Z\d])!{1,2}(?=[A-Z]))+(?![\p{L}\p{N}_@$=(]|\.\w)/gu;
const LETTERS: Readonly<Record<string, readonly string[]>> = {
  ...{ 0: ['o'], 1: ['i', 'l'], 3: ['e'], 4: ['a'], 5: ['s'], 7: ['t'], 8: ['b'], 9: ['g'] },
  ...{ '@': ['a'], $: ['s'], '!': ['i', 'l'] },
};
const UNITS = /^(ths|mph|mins?|hrs?|lbs?|sec|ish|star|day|pin|yrs?)$/i;
/** What no one reads as prose: code in backticks, an address, or the value of a field. */
const VERBATIM = /```[^]*?```|`[^`\n]*`|(?<!\S)[^\s@]*@\S*\w\.\w\S*|["']\s?:\s?(["'])\S*\1/g;
const CODE = /[{}]|\w\(|\);|[-=]>|[=!]=|\$\w+\s?[=[]/;

export function* codedIn(text: string, lexicon: Lexicon): Generator<Disguised> {
  let verbatim: Span[] | undefined;
  for (const { 0: written, index: start } of text.matchAll(CODED)) {
    const span = { start, end: start + written.length };
    const plain = readingOf(written, lexicon);
    if (plain === undefined || meansItself(written, plain, text, span, lexicon)) continue;
    verbatim ??= Array.from(text.matchAll(VERBATIM), ({ 0: run, index }) => ({
      start: index,
      end: index + run.length,
    }));
    if (!verbatim.some((other) => overlaps(other, span))) yield { ...span, plain };
  }
}

function readingOf(written: string, lexicon: Lexicon): string | undefined {
  const token = written.toLowerCase();
  const signs = token.replace(/[a-z]/g, '').length;
  if (token.length < 4 || token.length > 24 || signs === 0 || signs > Math.min(6, token.length - 2)) return undefined;
  const readings = Array.from(token).reduce<string[]>(
    (starts, sign) =>
      starts.flatMap((start) => (/[a-z]/.test(sign) ? [sign] : (LETTERS[sign] ?? [])).map((letter) => start + letter)),
    [''],
  );
  return greatest(
    readings.filter((word) => lexicon.isWord(word)),
    (word) => lexicon.countOf(word),
  );
}

/** Digits and signs at one end usually do, as in "10am", "$port", "@home", "A380" and "val1", and so does the count in "a11y". */
function meansItself(written: string, plain: string, text: string, span: Span, lexicon: Lexicon): boolean {
  if (/^[a-z]1\d[a-z]$/i.test(written)) return !lexicon.fits(plain, text, span);
  const [, before = '', letters, after = ''] = /^([\d@$!]*)([a-z]+)([\d$]*)$/i.exec(written) ?? [];
  if (letters === undefined || (before !== '' && after !== '' && !/^[@$]$/.test(before))) return false;
  const stem = letters.toLowerCase();
  const isModel =
    /^\d/.test(after) && (/^[A-Z]{2,4}$/.test(letters) || (/^[A-Z]/.test(letters) && lexicon.isWord(stem)));
  if (UNITS.test(stem) || isModel || ([before, after].includes('$') && CODE.test(text))) return true;
  if (isNumbered(stem, after, lexicon)) return true;
  if (lexicon.fits(plain, text, span)) return false;
  if (stem.length <= 2) return true;
  if (after === '$' && letters === stem) return false;
  // Failing that, it takes a reading that is in use, and more so than the letters alone.
  const uses = lexicon.countOf(plain);
  const isStemWord = /^[@$!]/.test(before) ? lexicon.isListed(stem) : lexicon.isWord(stem);
  return isStemWord ? uses <= lexicon.countOf(stem) : uses === 0 && plain.length < 6 && !lexicon.isEveryday(plain);
}

/** Whether the dataset has the same letters with a number that passes for none. */
function isNumbered(stem: string, number: string, lexicon: Lexicon): boolean {
  return /^\d+$/.test(number) && [2, 6].some((other) => lexicon.countOf(`${stem}${other}`) > 0);
}
