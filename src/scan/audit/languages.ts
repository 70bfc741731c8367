/** A dataset in another language is audited by the rules that can read it. A stray row in one stays unchecked. */
import { group, rollup } from 'd3-array';
import type { Example } from '../../checks/dataset/features/example';
import { languageCheck, namesOfLanguages } from '../../checks/detectors/language';
import { sampleOf } from '../../numerics/sample';

const SAMPLE = { rows: 300, characters: 1000 };
/** A language is the dataset's own in a file where it has this share of the rows, and this many or else most of them. */
const OWN = { share: 0.1, rows: 10 };

export interface Foreign {
  /** The dataset's own languages that the detector does not know. */
  readonly languages: readonly string[];
  /** Whether the dataset has no other. */
  readonly isAll: boolean;
  /** As a clause. */
  readonly reason: string;
}

/** Undefined if the detector knows all of the dataset's own languages. */
export async function foreignAmong(rows: readonly Example[], known: readonly string[]): Promise<Foreign | undefined> {
  const { eld } = await import('eld/small');
  const check = await languageCheck(known);
  const byFile = [...group(rows, ({ origin }) => origin.file).values()];
  const isLarge = ({ length }: readonly Example[]): boolean => length >= 2 * OWN.rows;
  const own = new Set<string>();
  for (const some of [...byFile.filter(isLarge), byFile.filter((file) => !isLarge(file)).flat()]) {
    const texts = sampleOf(some, SAMPLE.rows).map(({ ownParts }) =>
      ownParts
        .slice(0, 10)
        .map(({ text }) => text.slice(0, SAMPLE.characters))
        .join('\n'),
    );
    // The check gives a text the benefit of the doubt, so what it lets pass is not thereby in a known language.
    const languageOf = (text: string): string | undefined =>
      check(text)?.language ?? known.find((code) => code === eld.detect(text).language);
    for (const [language, count] of rollup(texts, ({ length }) => length, languageOf)) {
      const isOwn = count >= OWN.share * texts.length && (count >= OWN.rows || 2 * count > texts.length);
      if (language !== undefined && isOwn) own.add(language);
    }
  }
  const languages = [...own].filter((code) => !known.includes(code));
  if (languages.length === 0) return undefined;
  const isAll = languages.length === own.size;
  const named = languages.includes('') ? 'another language' : namesOfLanguages(languages);
  const subject = isAll ? `the rows are in ${named}` : `it passed over the rows in ${named}`;
  return { languages, isAll, reason: `${subject}, and the detector knows only ${namesOfLanguages(known)}` };
}
