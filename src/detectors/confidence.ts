/**
 * The baseline of Hendrycks and Gimpel, "A Baseline for Detecting Misclassified and Out-of-Distribution Examples": one
 * query, and the less sure the victim is, the higher the score. An attack stops as soon as the answer flips.
 */
import type { Detector } from '../core/detector';
import { mapSuccess } from '../core/failure';
import { probabilityOf, type Victim } from '../core/models';
import { inWindows, mostSuspect } from './windows';

export function confidence(victim: Victim): Detector {
  return {
    name: 'confidence',
    defaultThreshold: 0.4,
    scale: { low: 0, high: 1, meaning: "The score is what the victim's answer lacks of certainty." },
    settings: '',
    async examine(queries, signal, keep) {
      const outcomes = await inWindows(
        queries,
        async (windows) =>
          (await victim.predict(windows, signal)).map((answer) => mapSuccess(answer, (before) => ({ before }))),
        keep,
      );
      return outcomes.map((outcome) =>
        mapSuccess(outcome, (windows) => {
          const { found } = mostSuspect(windows, ({ before }) => 1 - probabilityOf(before, before.label));
          return { ...found, queries: windows.length };
        }),
      );
    },
  };
}
