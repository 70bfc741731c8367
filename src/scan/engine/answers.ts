import { inWindows, overallAnswer } from '../../checks/detectors/windows';
import { type Attempt, mapSuccess, Problem, stopAmong } from '../../core/failure';
import type { Query } from '../../core/query';
import type { Victim } from '../../core/scoring/models';
import type { Prediction } from '../../core/scoring/prediction';
import { type ResultCache, throughCache } from '../../store/result-cache';

/** The victim's answers to texts of any length. It throws once the victim has stopped answering. */
export type Ask = (queries: readonly Query[]) => Promise<Attempt<Prediction>[]>;

export function asking(victim: Victim, cache: ResultCache, signal: AbortSignal): Ask {
  const askAfresh: Ask = async (queries) =>
    (await inWindows(queries, (windows) => victim.predict(windows, signal))).map((windows) =>
      mapSuccess(windows, overallAnswer),
    );
  return async (queries) => {
    const answers = (await throughCache(cache, `answers of ${victim.name}`, queries, askAfresh)).map(
      ({ result }) => result,
    );
    const stop = stopAmong(answers);
    if (stop !== undefined) throw new Problem(stop);
    return answers;
  };
}
