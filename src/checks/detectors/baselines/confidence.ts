/**
 * The baseline of Hendrycks and Gimpel, "A Baseline for Detecting Misclassified and Out-of-Distribution Examples": one
 * query, and the less sure the victim is, the higher the score. An attack stops as soon as the answer flips.
 */
import { mapSuccess } from '../../../core/failure';
import type { Detector } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import { probabilityOf } from '../../../core/scoring/prediction';
import { examiningBy } from '../observations';

export function confidence(victim: Victim): Detector {
  return {
    name: 'confidence',
    defaultThreshold: 0.4,
    scale: { low: 0, high: 1, meaning: "The score is what the classifier's answer lacks of certainty." },
    settings: '',
    examine: examiningBy(async (windows, signal) =>
      (await victim.predict(windows, signal)).map((answer) =>
        mapSuccess(answer, (before) => ({ before, score: 1 - probabilityOf(before, before.label), queries: 1 })),
      ),
    ),
  };
}
