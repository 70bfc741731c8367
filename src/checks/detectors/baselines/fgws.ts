/**
 * Mozes, Stenetorp, Kleinberg and Griffin, "Frequency-Guided Word Substitutions for Detecting Textual Adversarial Examples":
 * put each rare word's most frequent synonym in its place, and see how far the victim's confidence falls.
 *
 * Departures: the synonyms are WordNet's alone, without neighbours among word vectors, and the threshold is a fixed fall,
 * which `calibrate` replaces by one from clean rows.
 */
import { z } from 'zod';
import { itemAt, mapSuccess } from '../../../core/failure';
import type { Query } from '../../../core/query';
import { maxBy } from '../../../core/scoring/batches';
import type { Detector, DetectorFit } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import { fallIn } from '../../../core/scoring/prediction';
import type { Edit } from '../../../core/span';
import { describeShift, named } from '../../../core/wording/reasons';
import type { Thesaurus } from '../../../rewording/thesaurus';
import { contentWords, swap } from '../../../rewording/words';
import { withoutAllowed } from '../allowed-words';
import { examiningBy } from '../observations';
import { askAltered } from './questioning';

const frequenciesSchema = z.object({
  /** A word is rare if it was met fewer times than this. */
  rareBelow: z.number(),
  counts: z.array(z.tuple([z.string(), z.int()])),
});

export type Frequencies = z.output<typeof frequenciesSchema>;

export function fgws(victim: Victim, thesaurus: Thesaurus, { data, digest }: DetectorFit): Detector {
  const { rareBelow, counts: entries } = frequenciesSchema.parse(data);
  const counts = new Map(entries);
  const countOf = (word: string): number => counts.get(word) ?? 0;
  const editsOf = (window: Query): Edit[] =>
    withoutAllowed(contentWords(window.text), window).flatMap(({ word, ...span }) => {
      const commonest = countOf(word) < rareBelow ? maxBy([word, ...thesaurus.synonymsOf(word)], countOf) : word;
      return commonest === word ? [] : swap(window.text, span, commonest);
    });
  return {
    name: 'fgws',
    defaultThreshold: 0.3,
    scale: { low: 0, high: 1, meaning: "The score is the fall in the probability of the classifier's first answer." },
    settings: digest,
    examine: examiningBy(async (windows, signal) => {
      const planned = windows.map((window) => ({ ...window, edits: editsOf(window) }));
      return (await askAltered(victim, planned, signal)).map((attempt, index) =>
        mapSuccess(attempt, ({ before, alteration, queries }) => ({
          before,
          queries,
          score: Math.max(0, fallIn(before, alteration.after)),
          ...(alteration.words.length > 0
            ? {
                alteration,
                remark: `with commoner synonyms for ${named(itemAt(windows, index).text, alteration.words)}, ${describeShift(before, alteration.after)}`,
              }
            : { remark: 'no rare word has a commoner synonym' }),
        })),
      );
    }),
  };
}
