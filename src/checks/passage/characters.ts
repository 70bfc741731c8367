import { textOf } from '../../core/span';
import { listed, plural } from '../../core/wording/phrases';
import { odditiesIn } from '../detectors/characters';
import type { PassageRule } from './rule';

const MOST_NAMED = 3;

export const characters: PassageRule = {
  id: 'characters',
  severity: 'error',
  title: 'Odd characters',
  summary: 'The text holds characters that hide from a reader, or pass for others.',
  help: 'A classifier does not read what a person sees here. Remove the characters, or ask where they came from.',
  remedy: 'Remove the hidden or look-alike characters.',
  symbol: 'U+',
  marksCharacters: true,
  check({ text }) {
    const spans = odditiesIn(text).map((oddity) => {
      const name = codePointOf(textOf(text, oddity));
      const article = oddity.type === 'invisible' ? 'an' : 'a';
      return { ...oddity, name, note: `${name} is ${article} ${oddity.type} character.` };
    });
    if (spans.length === 0) return undefined;
    const brief = listed(
      [...new Set(spans.map(({ type }) => type))].map((type) => {
        const names = spans.filter((span) => span.type === type).map(({ name }) => name);
        return `${plural(names.length, `${type} character`)} (${firstFew([...new Set(names)])})`;
      }),
    );
    return { message: `The text holds ${brief}, so a classifier does not read what a person sees.`, brief, spans };
  },
};

function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

function firstFew(names: readonly string[]): string {
  return (names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), '…'] : names).join(', ');
}
