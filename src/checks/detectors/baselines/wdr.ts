/**
 * Mosca, Agarwal, Rando Ramírez and Groh, "'That Is a Suspicious Reaction!': Interpreting Logits Variation to Detect NLP
 * Adversarial Attacks": hide each word in turn, and let trees that were trained on attacks read the victim's reactions.
 *
 * Departures: a black box gives probabilities, so the reactions are sorted by the fall of the answer's probability and not of
 * its logit. Only words of letters are hidden.
 */
import { sort } from 'd3-array';
import { z } from 'zod';
import { type Attempt, mapSuccess } from '../../../core/failure';
import type { Query } from '../../../core/query';
import type { Detector, DetectorFit } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import { marginOf, type Prediction, probabilityOf } from '../../../core/scoring/prediction';
import { probabilityBy, treeSchema } from '../../../numerics/boosted-trees';
import { swappableWords } from '../../../rewording/words';
import { examiningBy } from '../observations';
import { Questioning, unknownTokenOf } from './questioning';

const MOST_REACTIONS = 512;
/** A server's probability can be exactly 0, and its log must not be infinite. */
const MOST_MARGIN = 30;

export interface Reactions {
  readonly before: Prediction;
  /** For each word, by how much the first answer's logit leads without it. */
  readonly margins: readonly number[];
  readonly queries: number;
}

export function reactionsOf(
  victim: Victim,
  windows: readonly Query[],
  signal: AbortSignal,
): Promise<Attempt<Reactions>[]> {
  return Questioning.each(victim, windows, signal, async (questioning) => {
    const { query, before } = questioning;
    return mapSuccess(await questioning.askWithout(swappableWords(query.text)), (answers) => {
      const margins = sort(answers, (answer) => probabilityOf(answer, before.label))
        .slice(0, MOST_REACTIONS)
        .map((answer) => Math.max(-MOST_MARGIN, Math.min(MOST_MARGIN, marginOf(answer, before.label))));
      return { before, margins, queries: questioning.queries };
    });
  });
}

export function wdr(victim: Victim, { data, digest }: DetectorFit): Detector {
  const { trees } = z.object({ trees: z.array(treeSchema) }).parse(data);
  unknownTokenOf(victim);
  return {
    name: 'wdr',
    defaultThreshold: 0.5,
    scale: { low: 0, high: 1, meaning: 'The score is the probability of an attack, were half of all texts attacks.' },
    settings: digest,
    examine: examiningBy(async (windows, signal) =>
      (await reactionsOf(victim, windows, signal)).map((attempt) =>
        mapSuccess(attempt, ({ before, margins, queries }) => {
          if (margins.length === 0) return { reason: 'the text has no word to hide' };
          const flips = margins.filter((margin) => margin < 0).length;
          return {
            before,
            queries,
            score: probabilityBy(trees, margins),
            remark: `the classifier reacts to hidden words as it does in known attacks, and flips for ${flips} of ${margins.length}`,
          };
        }),
      ),
    ),
  };
}
