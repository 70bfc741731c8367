import { distanceOver, type Prediction } from '../../core/scoring/prediction';
import type { Habits } from './habits';

/** A model is known by its answers to a few plain sentences, since most servers say nothing of a version. */
export interface Fingerprint {
  /** Under which the model's results are cached. */
  readonly id: string;
  readonly answers: readonly Prediction[];
  /** A GPU's answers jitter with their batch, so fingerprints are compared and not hashed. */
  readonly tolerance: number;
  /** They are found out once for each model. */
  readonly habits?: Habits;
}

/** Keeps one endpoint's last fingerprint from one run to the next. */
export interface FingerprintStore {
  recall(endpoint: string): Fingerprint | undefined;
  store(endpoint: string, fingerprint: Fingerprint): void;
}

/** 5% of a probability. */
const LEAST_TOLERANCE = 0.05;

/**
 * The last fingerprint if the model is still that one, and otherwise one with a new id. An old id never returns, because
 * results of the next model may have been cached under it before the change was noticed.
 */
export async function recognise(
  last: Fingerprint | undefined,
  answers: readonly Prediction[],
  askAgain: () => Promise<readonly Prediction[]>,
): Promise<Fingerprint> {
  const fresh = { id: crypto.randomUUID().slice(0, 8), answers, tolerance: LEAST_TOLERANCE };
  if (!last) return fresh;
  const change = distanceOver(last.answers, answers);
  if (change <= last.tolerance) return last;
  // Some servers, of language models above all, are noisy. A change must stand out from that noise.
  const tolerance = Math.max(LEAST_TOLERANCE, 3 * distanceOver(answers, await askAgain()));
  return { ...(change <= tolerance ? last : fresh), tolerance };
}
