import { type Attempt, mapSuccess } from '../core/failure';
import type { Prediction, Victim } from '../core/models';
import { inWindows, overallAnswer } from '../detectors/windows';
import { type ResultCache, throughCache } from '../store/result-cache';

/** The victim's answers to texts of any length. */
export type Ask = (texts: readonly string[]) => Promise<Attempt<Prediction>[]>;

export function asking(victim: Victim, cache: ResultCache, signal: AbortSignal): Ask {
  const askAfresh: Ask = async (texts) =>
    (await inWindows(texts, (windows) => victim.predict(windows, signal))).map((windows) =>
      mapSuccess(windows, overallAnswer),
    );
  return async (texts) => {
    await victim.ensureAvailable(signal);
    return (await throughCache(cache, `answers of ${victim.name}`, texts, askAfresh)).map(({ result }) => result);
  };
}
