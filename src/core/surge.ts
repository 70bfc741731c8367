/** What it means when a score flags far more rows than its false alarms could. */
import type { Totals } from './totals';
import { percent } from './wording/phrases';

/** Ten times the false alarms that a threshold aims at, and too many rows to be chance. */
const MANY = { share: 0.1, rows: 10 };

export interface Surge {
  /** Whether it looks like attacks among honest rows, and not like a classifier that does not fit. */
  readonly isPoisoning: boolean;
  readonly message: string;
}

/**
 * A poor fit lifts every row's score, and attacks lift only their own. In neither case is a higher threshold the cure,
 * since it would hide the attacks that there are.
 */
export function surgeIn({ counts, byScore }: Totals): Surge | undefined {
  const [checked, unconfirmed] = [counts.flagged + counts.clear, byScore.flagged - byScore.confirmed];
  if (unconfirmed < MANY.rows || unconfirmed / checked <= MANY.share) return undefined;
  const isPoisoning = byScore.ordinary > checked / 2;
  const meaning = isPoisoning
    ? 'most of the others look ordinary. So the delivery may be poisoned. Review the flagged rows, and leave the threshold as it is.'
    : 'few rows look ordinary. Either the classifier does not suit this text, or most of it was attacked. Check the classifier, and calibrate on other rows that you trust.';
  return {
    isPoisoning,
    message: `${percent(byScore.flagged / checked)} of the checked rows are flagged as reworded, and ${meaning}`,
  };
}
