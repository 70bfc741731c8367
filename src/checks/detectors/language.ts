/** To a discriminator, every word of a language that it does not know looks replaced, or none does. */
import { rollup } from 'd3-array';
import type { Failure } from '../../core/failure';
import { listed } from '../../core/wording/phrases';

/** By how much another language's score must beat the known ones'. The fewer the words, the less a lead means. */
const LEAD = { least: 0.03, forOneWord: 0.8 };
const FEWEST_WORDS = 4;

/** Addresses, identifiers and tags. Without the lookbehind, a long text with no spaces is searched from every letter. */
const NOT_PROSE = /(?<![^\s>])\S+[@/_]\S+|<[^<>]*>/g;

const NAMES = new Intl.DisplayNames('en', { type: 'language' });

export type LanguageCheck = (text: string) => Failure | undefined;

/** @param known ISO 639-1 codes. When in doubt, a text is taken to be in one of them. */
export async function languageCheck(known: readonly string[], reader = 'the discriminator'): Promise<LanguageCheck> {
  const { eld } = await import('eld/small');
  const scripts = new RegExp(
    `[${['Latn', ...known.flatMap(scriptsOf)].map((code) => `\\p{sc=${code}}`).join('')}]`,
    'gu',
  );
  // A language that the library does not know would always lose to one that it does, so then only the script can tell.
  const canCompare = known.every((code) => Object.values(eld.info().Languages).includes(code));
  return (text) => {
    const prose = text.normalize('NFKC').replace(NOT_PROSE, ' ');
    const letters = prose.match(/\p{L}/gu)?.length ?? 0;
    const result = eld.detect(prose);
    const scores = result.getScores();
    const lead = (scores[result.language] ?? 0) - Math.max(...known.map((code) => scores[code] ?? 0));
    const isOtherScript = (prose.match(scripts)?.length ?? 0) < letters / 2;
    const words = prose.match(/\p{L}{2,}/gu)?.length ?? 0;
    const isOtherLanguage = canCompare && words >= FEWEST_WORDS && lead > LEAD.least + LEAD.forOneWord / words;
    if (!isOtherScript && !isOtherLanguage) return undefined;
    const language = lead > 0 ? nameOf(result.language) : 'another language';
    return {
      reason: `the text seems to be in ${language}, and ${reader} knows only ${namesOfLanguages(known)}`,
      language: result.language,
    };
  };
}

/** The languages that each make up a tenth or more of some texts, the commonest first. */
export async function languagesOf(texts: readonly string[]): Promise<string[]> {
  const { eld } = await import('eld/small');
  const lengths = rollup(
    texts,
    (some) => some.join('').length,
    (text) => eld.detect(text).language,
  );
  const total = texts.join('').length;
  return [...lengths]
    .filter(([code, length]) => code !== '' && length >= total / 10)
    .sort((a, b) => b[1] - a[1])
    .map(([code]) => code);
}

export function namesOfLanguages(codes: readonly string[]): string {
  return listed(codes.map(nameOf));
}

function nameOf(code: string): string {
  return NAMES.of(code) ?? code;
}

/** ISO 15924 has codes for mixtures of scripts, which regular expressions do not know. */
const MIXTURES: Readonly<Record<string, string[]>> = {
  Hans: ['Hani'],
  Hant: ['Hani'],
  Jpan: ['Hani', 'Hira', 'Kana'],
  Kore: ['Hani', 'Hang'],
};

function scriptsOf(language: string): string[] {
  const script = new Intl.Locale(language).maximize().script ?? 'Latn';
  return MIXTURES[script] ?? [script];
}
