import { type Prediction, answerAlike } from '../core/models';

/** A model is known by its answers to a few plain sentences, since most servers say nothing of a version. */
export interface Fingerprint {
  readonly id: string;
  readonly answers: readonly Prediction[];
}

/** Keeps one endpoint's last fingerprint from one run to the next. */
export interface FingerprintStore {
  recall(endpoint: string): Fingerprint | undefined;
  store(endpoint: string, fingerprint: Fingerprint): void;
}

/** A GPU's answers jitter with their batch, so fingerprints are compared and not hashed. This is 5% of a probability. */
const JITTER = 0.05;

/**
 * The id under which this endpoint's results are cached. It is new whenever the answers have changed, and an old id
 * never returns, because results of the next model may have been cached under it before the change was noticed.
 */
export function identify(
  endpoint: string,
  answers: readonly Prediction[],
  fingerprints: FingerprintStore,
): Fingerprint {
  const last = fingerprints.recall(endpoint);
  if (last && matches(last, answers)) return last;
  const fresh = { id: crypto.randomUUID().slice(0, 8), answers };
  fingerprints.store(endpoint, fresh);
  return fresh;
}

export function matches({ answers: known }: Fingerprint, answers: readonly Prediction[]): boolean {
  return answers.every((answer, index) => known[index] !== undefined && answerAlike(known[index], answer, JITTER));
}
