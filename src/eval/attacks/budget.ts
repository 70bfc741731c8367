import { batchesOf } from '../../core/scoring/batches';
import type { Victim } from '../../core/scoring/models';
import { type Ask, asking } from '../../scan/engine/answers';
import type { ResultCache } from '../../store/result-cache';

export class BudgetSpent extends Error {}

/** A budget ends between two batches, so at most this much of it goes unused. */
const MOST_TEXTS = 32;

/**
 * Only what is really sent counts, and each batch is cached, so a run that resumes gets further even within one row.
 * @param sent how many texts the victim has had in this run.
 */
export function askingWithin(
  budget: number,
  sent: () => number,
  victim: Victim,
  cache: ResultCache,
  signal: AbortSignal,
): Ask {
  if (budget === Infinity) return asking(victim, cache, signal);
  const predict: Victim['predict'] = (texts) => {
    if (sent() + texts.length > budget) throw new BudgetSpent();
    return victim.predict(texts, signal);
  };
  const ask = asking({ ...victim, predict }, cache, signal);
  return async (texts) => {
    const answers = [];
    for (const batch of batchesOf(texts, () => 1, Math.min(MOST_TEXTS, budget / 4))) {
      answers.push(...(await ask(batch)));
    }
    return answers;
  };
}
