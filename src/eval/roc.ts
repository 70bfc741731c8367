/** Attacks are the positive class. These match scikit-learn, and a test holds them to it. */
import { itemAt } from '../core/failure';

export interface Scores {
  readonly attacks: readonly number[];
  readonly clean: readonly number[];
}

/** How many of each score at least some threshold. */
export interface RocPoint {
  readonly caught: number;
  readonly alarms: number;
}

/** From flagging nothing to flagging everything, with one point for each distinct score. */
export type Roc = readonly RocPoint[];

export function rocOf({ attacks, clean }: Scores): Roc {
  const [positives, negatives] = [
    Float64Array.from(attacks).sort().reverse(),
    Float64Array.from(clean).sort().reverse(),
  ];
  let [caught, alarms] = [0, 0];
  const points = [{ caught, alarms }];
  while (caught < positives.length || alarms < negatives.length) {
    const threshold = Math.max(positives[caught] ?? -Infinity, negatives[alarms] ?? -Infinity);
    if (Number.isNaN(threshold)) throw new RangeError('A score is not a number.');
    while (positives[caught] === threshold) caught++;
    while (negatives[alarms] === threshold) alarms++;
    points.push({ caught, alarms });
  }
  return points;
}

function totalsOf(roc: Roc): RocPoint {
  return itemAt(roc, roc.length - 1);
}

/** By trapezoids, so a tie counts half. */
export function aucOf(roc: Roc): number {
  const area = roc.slice(1).reduce((sum, point, index) => {
    const last = itemAt(roc, index);
    return sum + ((point.alarms - last.alarms) * (point.caught + last.caught)) / 2;
  }, 0);
  return area / (totalsOf(roc).caught * totalsOf(roc).alarms);
}

/** The largest recall at no more than that rate of false alarms. It is not interpolated. */
export function recallAt(roc: Roc, falseAlarms: number): number {
  return bestPoint(roc, falseAlarms).caught / totalsOf(roc).caught;
}

export function f1At(roc: Roc, falseAlarms: number): number {
  const { caught, alarms } = bestPoint(roc, falseAlarms);
  return (2 * caught) / (caught + alarms + totalsOf(roc).caught);
}

/** Of the thresholds that reach that recall, the highest. */
function bestPoint(roc: Roc, falseAlarms: number): RocPoint {
  const most = roc.findLast(({ alarms }) => alarms / totalsOf(roc).alarms <= falseAlarms)?.caught;
  return itemAt(
    roc,
    roc.findIndex(({ caught }) => caught === most),
  );
}
