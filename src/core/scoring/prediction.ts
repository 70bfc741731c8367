/** A classifier's answer, and the arithmetic on it. */
import { itemAt } from '../failure';
import { maxBy } from './batches';

export interface Prediction {
  /** The likeliest class. */
  readonly label: string;
  readonly probabilities: Readonly<Record<string, number>>;
}

export function predictionOf(classes: readonly (readonly [name: string, probability: number])[]): Prediction {
  return { label: maxBy(classes, ([, probability]) => probability)[0], probabilities: Object.fromEntries(classes) };
}

export function probabilityOf(prediction: Prediction, label: string): number {
  const probability = prediction.probabilities[label];
  if (probability === undefined) throw new RangeError(`The prediction has no class "${label}".`);
  return probability;
}

/** Of the probability of the first answer's class. */
export function fallIn(before: Prediction, after: Prediction): number {
  return probabilityOf(before, before.label) - probabilityOf(after, before.label);
}

/** The log of how many times likelier a class is than its best rival. With two classes, that is its log-odds. */
export function marginOf(prediction: Prediction, label: string): number {
  const rivals = Object.entries(prediction.probabilities).flatMap(([name, probability]) =>
    name === label ? [] : [probability],
  );
  const [own, rival] = [probabilityOf(prediction, label), Math.max(0, ...rivals)];
  return own === rival ? 0 : Math.log(own) - Math.log(rival);
}

/** The second likeliest class. */
export function rivalOf(prediction: Prediction): string {
  const isRival = (name: string): boolean => name !== prediction.label;
  return maxBy(Object.keys(prediction.probabilities), (name) => (isRival(name) ? probabilityOf(prediction, name) : -1));
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function softmax(logits: readonly number[]): number[] {
  const highest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** The largest relative difference in any class's probability. Near 0 and 1, a plain difference would hide much. */
export function distanceBetween(a: Prediction, b: Prediction): number {
  const names = Object.keys(a.probabilities);
  if (names.toSorted().join('\n') !== Object.keys(b.probabilities).sort().join('\n')) return Infinity;
  const logOf = (prediction: Prediction, name: string): number => Math.log(probabilityOf(prediction, name) + 1e-6);
  return Math.max(...names.map((name) => Math.abs(logOf(a, name) - logOf(b, name))));
}

export function distanceOver(a: readonly Prediction[], b: readonly Prediction[]): number {
  return a.length === b.length
    ? Math.max(...a.map((answer, index) => distanceBetween(answer, itemAt(b, index))))
    : Infinity;
}
