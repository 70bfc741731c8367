import { characters } from '../checks/detectors/characters';
import { type Attempt, isFailure, itemAt, Problem } from '../core/failure';
import type { Assessment } from '../core/finding';
import type { Options } from '../core/options';
import { distinct, type Labelled } from '../core/query';
import { type Calibration, CALIBRATION_VERSION, type Goal } from '../core/scoring/calibration';
import { answerIn } from '../core/scoring/detector';
import { isErrorAtAnyScore } from '../core/signal';
import { rateAt } from '../core/statistics/binomial';
import { Random } from '../core/statistics/random';
import { type Outcomes, percent, plural } from '../core/wording/phrases';
import type { Checker } from '../scan/engine/checker';
import type { Pace } from '../scan/pace';
import { examineAll } from './examining';

export interface Calibrated {
  readonly calibration: Calibration;
  readonly lines: Outcomes;
}

/** The chance that we accept of other rows showing twice the rate that was asked for. */
const RISK = 0.05;

/** Rows enough for this many false alarms pin their rate down to about a quarter of itself. More would only take longer. */
const ENOUGH_ALARMS = 50;

export async function fitCalibration(
  rows: readonly Labelled[],
  goal: Goal,
  checker: Checker,
  options: Options,
  pace: Pace,
): Promise<Calibrated> {
  if (checker.detector === characters) throw new Problem('The characters detector has no threshold to calibrate.');
  // A copy of a row is no new evidence of a rate, but it is one more row to review.
  const sample =
    'falseAlarms' in goal
      ? new Random(0).shuffled(distinct(rows)).slice(0, Math.ceil(ENOUGH_ALARMS / goal.falseAlarms))
      : rows;
  if ('falseAlarms' in goal) alarmsAllowed(goal.falseAlarms, sample.length); // Before minutes of work

  const labels = [...new Set(rows.flatMap(({ label }) => label ?? []))];
  const judge = checker.judgeFor({ ...options, calibration: undefined, threshold: undefined });
  const assessments: Attempt<Assessment>[] = [];
  let isNumberingChecked = false;
  for await (const [row, { result }] of examineAll(sample, checker, pace)) {
    if (!isNumberingChecked) judge.checkNumbering(labels, [result]);
    isNumberingChecked ||= !isFailure(result) && answerIn(result) !== undefined;
    assessments.push(judge.assess(row, result));
  }

  const { ranks, odd, reasons } = fitTo(assessments, goal);
  const calibration = { version: CALIBRATION_VERSION, ...ranks, ...goalIn(goal), ...judge.subject } as const;
  const lines = describe(calibration);
  if (odd > 0) lines.push(['besides', `${plural(odd, 'row')} with odd characters, flagged at any threshold`]);
  if (reasons[0] !== undefined) {
    lines.push(['left out', `${plural(reasons.length, 'unchecked row')}, the first because ${reasons[0]}`]);
  }
  return { calibration, lines };
}

interface Fitted {
  readonly ranks: ReturnType<typeof fitThreshold>;
  /** How many rows are flagged at any threshold. */
  readonly odd: number;
  /** Of the unchecked rows. */
  readonly reasons: readonly string[];
}

function fitTo(attempts: readonly Attempt<Assessment>[], goal: Goal): Fitted {
  const reasons = attempts.filter(isFailure).map(({ reason }) => reason);
  const scores = attempts.flatMap((found) =>
    isFailure(found) || isErrorAtAnyScore(found.signals[0]?.rule) ? [] : found.score,
  );
  if (scores.length === 0) {
    throw new Problem(`No row could be scored: ${reasons[0] ?? 'all of them hold odd characters'}.`);
  }
  const odd = attempts.length - reasons.length - scores.length;
  const target = 'falseAlarms' in goal ? goal : { reviewBudget: Math.max(0, goal.reviewBudget - odd) };
  return { ranks: fitThreshold(scores, target), odd, reasons };
}

/** The threshold is one of the scores, so the false alarms on other rows follow a beta distribution, whatever the scores do. */
export function fitThreshold(
  scores: readonly number[],
  goal: Goal,
): Pick<Calibration, 'threshold' | 'rows' | 'flagged' | 'falseAlarms' | 'cleanScores'> {
  const rows = scores.length;
  const ranked = scores.toSorted((a, b) => b - a);
  const allowed = 'falseAlarms' in goal ? alarmsAllowed(goal.falseAlarms, rows) : goal.reviewBudget;
  if (allowed >= rows) {
    throw new Problem(`A budget of ${allowed} covers all ${plural(rows, 'row')}, so it needs no threshold.`);
  }
  // Rounded up, so that noise in the last digits never flags the row that set it.
  const threshold = Math.ceil(itemAt(ranked, allowed) * 1e6 + 0.5) / 1e6;
  const flagged = ranked.findIndex((score) => score <= threshold);
  if (!('falseAlarms' in goal)) return { threshold, rows, flagged };
  const [low, high] = [0.975, 0.025].map((chance) => Number(rateAt(chance, flagged, rows).toPrecision(3)));
  const cleanScores = ranked
    .filter((_, index) => Number.isInteger(Math.log2(index + 1)))
    .map((score) => Number(score.toPrecision(6)));
  return {
    threshold,
    rows,
    flagged,
    falseAlarms: { asked: goal.falseAlarms, low: low ?? 0, high: high ?? 1 },
    cleanScores,
  };
}

/** As many as make the expected rate no more than was asked, and twice that unlikely. */
function alarmsAllowed(rate: number, rows: number): number {
  const twice = Math.min(2 * rate, (1 + rate) / 2);
  let allowed = Math.floor(rate * (rows + 1)) - 1;
  while (allowed >= 0 && rateAt(RISK, allowed, rows) > twice) allowed--;
  if (allowed >= 0) return allowed;
  const needed = Math.ceil(Math.max(1 / rate - 1, Math.log(RISK) / Math.log1p(-twice)));
  throw new Problem(
    `Too few rows: ${percent(rate)} false alarms takes at least ${plural(needed, 'distinct text')} that can be checked, and there ${rows === 1 ? 'is' : 'are'} ${rows}. Give more, or ask for a higher rate.`,
  );
}

function goalIn(goal: Goal): Pick<Calibration, 'reviewBudget'> {
  return 'reviewBudget' in goal ? goal : {};
}

function describe({ detector, threshold, rows, flagged, falseAlarms, trustLabels }: Calibration): Outcomes {
  const lines: Outcomes = [
    ['threshold', `${threshold}, for ${detector}${trustLabels ? ' with trusted labels' : ''}`],
    ['flags', `${flagged} of these ${plural(rows, 'row')}`],
  ];
  if (falseAlarms) {
    const { asked, low, high } = falseAlarms;
    lines.push([
      'false alarms',
      `${percent(asked)} asked for; ${percent(low)} to ${percent(high)} on other rows of this source (95% confidence interval)`,
    ]);
  }
  return lines;
}
