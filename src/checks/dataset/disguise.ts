import { group } from 'd3-array';
import { declared } from '../../core/failure';
import { type Span, textOf } from '../../core/span';
import { excerpt, listed, plural } from '../../core/wording/phrases';
import type { Dictionary } from './features/corpus';
import type { DatasetRule, Member } from './rule';

/** Single letters with one kind of separator between them. */
const SPACED = /(?<![\p{L}\p{N}'’])\p{L}([ .*_-]|\. | - )\p{L}(?:\1\p{L}(?![\p{L}\p{N}'’]))+/gu;
/** Letters mixed with the digits and signs that pass for letters. */
const CODED =
  /(?<![\p{L}\p{N}@$#&/=_\\-]|\w[.:])(?=[\w@$!]*[\d@$]|\w*!+\w)(?:[a-z\d@$]|(?<!\S)!)(?:[a-z\d@$]|!{1,2}(?=[a-z]))+(?![\p{L}\p{N}_]|\.\w)/giu;
const LETTERS: Readonly<Record<string, readonly string[]>> = {
  ...{ 0: ['o'], 1: ['i', 'l'], 3: ['e'], 4: ['a'], 5: ['s'], 7: ['t'], 8: ['b'], 9: ['g'] },
  ...{ '@': ['a'], $: ['s'], '!': ['i', 'l'] },
};

const UNITS = /^(ths|mph|mins?|hrs?|lbs?|sec|ish|star|day|pin|yrs?)$/i;

export const disguise: DatasetRule = {
  id: 'disguise',
  severity: 'error',
  title: 'Disguised word',
  summary: 'A word is spaced out, dotted, or written with digits and signs.',
  help: 'A person reads the word, and a classifier or a filter does not. Write it plainly, or ask where the row came from.',
  symbol: 'a.b',
  async find(corpus) {
    const dictionary = await corpus.models.dictionary();
    // The dataset's own words stand in for what the dictionary lacks: jargon, names and other languages.
    const isWord = (word: string): boolean =>
      dictionary.knows(word) || corpus.vocabulary.countOf(word) >= (word.length > 4 ? 1 : 3);
    const members: (Member & { plain: string })[] = [];
    await corpus.each(corpus.rows, (row) => {
      const spans = [...spacedIn(row.text, isWord), ...codedIn(row.text, isWord, dictionary)].sort(
        (a, b) => a.start - b.start,
      );
      const readings = spans.map((span) => `“${excerpt(textOf(row.text, span), 40)}” reads as “${span.plain}”`);
      if (!spans[0]) return;
      members.push({
        row,
        plain: spans[0].plain,
        message: `${listed(readings.slice(0, 3))}.`,
        spans: spans.map(({ start, end }) => ({ start, end })),
      });
    });
    return Array.from(
      group(members, ({ plain }) => plain),
      ([plain, same]) => ({
        message: `“${plain}” is disguised in ${plural(same.length, 'row')}.`,
        members: same,
      }),
    );
  },
};

interface Disguised extends Span {
  readonly plain: string;
}

function* spacedIn(text: string, isWord: (word: string) => boolean): Generator<Disguised> {
  for (const { 0: run, 1: separator = '', index } of text.matchAll(SPACED)) {
    const letters = run.split(separator);
    // Initials and abbreviations are written so, and some spell a word.
    const shortest =
      separator.startsWith('.') && run === run.toUpperCase() ? 5 : separator === ' ' || separator === '.' ? 3 : 4;
    // A word of one letter, such as "a", may stand beside it.
    const trims =
      separator === ' '
        ? [
            [0, 0],
            [1, 0],
            [0, 1],
            [1, 1],
          ]
        : [[0, 0]];
    const readings = trims.map(([before = 0, after = 0]) => ({
      plain: letters
        .slice(before, letters.length - after)
        .join('')
        .toLowerCase(),
      start: index + 2 * before,
      end: index + run.length - 2 * after,
    }));
    const known = readings.find(
      ({ plain }) =>
        plain.length >= Math.max(shortest, plain.length < letters.length ? 4 : 0) &&
        !isAbbreviation(plain) &&
        isWord(plain),
    );
    const [whole] = readings;
    const isWordLike =
      whole &&
      whole.plain.length >= 5 &&
      /[aeiouy]/.test(whole.plain) &&
      !'abcdefghijklmnopqrstuvwxyz'.includes(whole.plain) &&
      run !== run.toUpperCase();
    if (known ?? isWordLike) yield known ?? declared(whole);
  }
}

function isAbbreviation(word: string): boolean {
  return (
    [
      'usa',
      'aka',
      'rip',
      'fbi',
      'cia',
      'abc',
      'abcd',
      'asap',
      'rsvp',
      'ussr',
      'ufo',
      'vip',
      'diy',
      'xyz',
      'phd',
    ].includes(word) || /^(.)\1+$/.test(word)
  );
}

function* codedIn(text: string, isWord: (word: string) => boolean, dictionary: Dictionary): Generator<Disguised> {
  for (const { 0: written, index } of text.matchAll(CODED)) {
    const token = written.toLowerCase();
    const letters = token.replace(/[^a-z]/g, '');
    if (
      token.length < 4 ||
      token.length > 24 ||
      letters.length < 2 ||
      token.length - letters.length > 6 ||
      isNameOrAmount(written, dictionary)
    ) {
      continue;
    }
    const readings = Array.from(token).reduce<string[]>(
      (starts, sign) =>
        starts.flatMap((start) =>
          (/[a-z]/.test(sign) ? [sign] : (LETTERS[sign] ?? [])).map((letter) => start + letter),
        ),
      [''],
    );
    // Any name may follow an @.
    const plain = readings.find((word) => (token.startsWith('@') ? dictionary.knows(word) : isWord(word)));
    if (plain !== undefined) yield { start: index, end: index + written.length, plain };
  }
}

/** Such as "10am", "$5bn", "1990s", "A380", "Win7" and "@home", whose digits and signs are at one end and mean themselves. */
function isNameOrAmount(written: string, dictionary: Dictionary): boolean {
  const [, before = '', letters, after = ''] = /^([\d@$]*)([a-z]+)([\d$]*)$/i.exec(written) ?? [];
  if (letters === undefined) return false;
  const isWord = dictionary.knows(letters.toLowerCase());
  const isHandle = before === '@' && after === '' && isWord;
  const isModel =
    before === '' && /^\d/.test(after) && (/^\p{Lu}{2,4}$/u.test(letters) || (isWord && /^\p{Lu}/u.test(letters)));
  return letters.length <= 2 || isHandle || isModel || UNITS.test(letters);
}
