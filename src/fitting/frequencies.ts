/** Fits what `detectors/fgws.ts` scores by. */
import { quantile, range } from 'd3-array';
import { fgws, type Frequencies } from '../checks/detectors/baselines/fgws';
import { isFailure, Problem } from '../core/failure';
import type { Query } from '../core/query';
import { maxBy } from '../core/scoring/batches';
import type { Victim } from '../core/scoring/models';
import type { LoggedAttack } from '../eval/attack-log';
import { aucOf, rocOf } from '../eval/roc';
import type { Thesaurus } from '../rewording/thesaurus';
import { swappableWords } from '../rewording/words';
import { inBatches, type Pace } from '../scan/pace';

export const USUAL_PERCENTILE = 90;

export async function countWords(rows: AsyncIterable<Query>): Promise<Frequencies['counts']> {
  const counts = new Map<string, number>();
  for await (const { text } of rows) {
    for (const { word } of swappableWords(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  if (counts.size === 0) throw new Problem('The rows hold no words to count.');
  return [...counts].sort(([, a], [, b]) => b - a);
}

export function frequenciesAt(percentile: number, counts: Frequencies['counts']): Frequencies {
  return { rareBelow: quantile(counts, percentile / 100, ([, times]) => times) ?? 0, counts };
}

/** Of 0, 10 and so on to 100, the one that best tells the attacks from their originals. */
export async function tunePercentile(
  counts: Frequencies['counts'],
  attacks: readonly LoggedAttack[],
  { victim, thesaurus }: { victim: Victim; thesaurus: Thesaurus },
  pace: Pace,
): Promise<number> {
  const trials = new Map<number, { percentile: number; auc: number }>();
  for (const percentile of range(0, 101, 10)) {
    const data = frequenciesAt(percentile, counts);
    if (trials.has(data.rareBelow)) continue;
    const detector = fgws(victim, thesaurus, { data, digest: '' });
    const scoresOf = async (queries: readonly Query[]): Promise<number[]> => {
      const scores = [];
      for await (const [, evidence] of inBatches(queries, (batch) => detector.examine(batch, pace.signal), pace)) {
        scores.push(isFailure(evidence) ? 0 : evidence.score);
      }
      return scores;
    };
    const scores = {
      attacks: await scoresOf(attacks.map(({ perturbed }) => perturbed)),
      clean: await scoresOf(attacks.map(({ original }) => original)),
    };
    trials.set(data.rareBelow, { percentile, auc: aucOf(rocOf(scores)) });
  }
  return maxBy([...trials.values()], ({ auc }) => auc).percentile;
}
