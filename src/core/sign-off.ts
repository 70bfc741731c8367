/** What a spot check says of a delivery. */
import type { Interval } from './statistics/binomial';
import { sequentialInterval, wagerOn } from './statistics/sequential';
import { count, type Outcomes, percent, plural } from './wording/phrases';

/** Programs rely on these fields: add to them, and rename none. Its interval is that of the `rate`. */
export interface SignOff extends Interval {
  /** The distinct examples from which it is drawn. */
  readonly population: number;
  readonly drawn: number;
  /** Without the unsure. */
  readonly judged: number;
  readonly faulty: number;
  /** Those that were judged unsure, or passed over. They may be either, and the interval allows for both. */
  readonly unsure: number;
  readonly rate: number;
  readonly tolerance?: number;
  readonly decision?: 'accept' | 'reject' | 'undecided';
  /** While it is undecided: how many more verdicts would decide it, if they go on as so far. */
  readonly moreToJudge?: number;
  /** How many faulty examples are likely among the kept ones that nobody has judged. */
  readonly left: Interval & { readonly likely: number; readonly among: number };
}

/** Whether an example is faulty. Undefined if that is not known. */
export type Answer = boolean | undefined;

/** The examples that the rules treat alike: those without a finding, or those with only warnings. */
export interface Stratum {
  readonly answers: readonly Answer[];
  readonly population: number;
  /** How many of them are kept, and have no verdict. */
  readonly unseen: number;
}

/** Undefined until one has a clear verdict. */
export function signOffOn(
  { answers, population }: Omit<Stratum, 'unseen'>,
  strata: readonly Stratum[],
  { drawn, tolerance }: Pick<SignOff, 'drawn' | 'tolerance'>,
): SignOff | undefined {
  const { judged, faulty } = tallyOf(answers);
  if (judged === 0) return undefined;
  const rate = faulty / judged;
  const { low, high } = sequentialInterval(answers, population);
  const facts = { population, drawn, judged, faulty, unsure: answers.length - judged, rate };
  const bounds = { low: Math.min(low, rate), high: Math.max(high, rate) };
  const left = leftAmong(strata);
  if (tolerance === undefined) return { ...facts, ...bounds, left };
  const decision = bounds.high <= tolerance ? 'accept' : bounds.low > tolerance ? 'reject' : 'undecided';
  const more = decision === 'undecided' && { moreToJudge: verdictsToDecide(answers, population, tolerance) };
  return { ...facts, ...bounds, tolerance, decision, ...more, left };
}

/** If the faults go on at their rate so far, or there are none. */
export function verdictsToDecide(answers: readonly Answer[], population: number, tolerance: number): number {
  const { judged, faulty } = tallyOf(answers);
  const rate = faulty / Math.max(1, judged);
  const wagers = (['lower', 'higher'] as const).map((side) => wagerOn(side, tolerance, answers, population));
  for (let more = 1; answers.length + more < population; more++) {
    const isFaulty = Math.round(rate * more) > Math.round(rate * (more - 1));
    if (wagers.filter((wager) => wager.add(isFaulty).isWon).length > 0) return more;
  }
  return population - answers.length;
}

function tallyOf(answers: readonly Answer[]): Pick<SignOff, 'judged' | 'faulty'> {
  return { judged: answers.filter((answer) => answer !== undefined).length, faulty: answers.filter(Boolean).length };
}

function leftAmong(strata: readonly Stratum[]): SignOff['left'] {
  const left = { likely: 0, low: 0, high: 0, among: 0 };
  for (const { answers, population, unseen } of strata.filter((stratum) => stratum.unseen > 0)) {
    const { judged, faulty } = tallyOf(answers);
    const { low, high } = sequentialInterval(answers, population);
    const undrawn = Math.max(unseen, population - judged);
    const among = (rate: number): number =>
      (unseen * Math.min(undrawn, Math.max(0, rate * population - faulty))) / undrawn;
    left.likely += (unseen * faulty) / Math.max(1, judged);
    left.low += among(low);
    left.high += among(high);
    left.among += unseen;
  }
  const likely = Math.round(left.likely);
  return {
    likely,
    low: Math.min(likely, Math.floor(left.low)),
    high: Math.max(likely, Math.floor(left.high + 1e-6)),
    among: left.among,
  };
}

export function describeDecision({ decision, tolerance = 0, moreToJudge = 0 }: SignOff): string {
  if (decision === undefined) return 'No tolerance is stated, so there is no decision.';
  const limit = `the tolerance of ${percent(tolerance)}`;
  if (decision === 'accept') return `Accept: the share of faulty rows is within ${limit}.`;
  if (decision === 'reject') return `Reject: the share of faulty rows is above ${limit}.`;
  const remedy =
    moreToJudge > 0
      ? `About ${count(moreToJudge)} more to judge, if they go on like these.`
      : 'Settle the unsure ones.';
  return `Undecided at ${limit}. ${remedy}`;
}

export function describeRate({ faulty, judged, unsure, rate, low, high }: SignOff): string {
  const open = unsure > 0 ? ` ${count(unsure)} more had no clear verdict, and widen that.` : '';
  return `${count(faulty)} of ${plural(judged, 'random row')} ${faulty === 1 ? 'was' : 'were'} faulty: ${percent(rate)}, and between ${percent(low)} and ${percent(high)} of all with 95% confidence.${open}`;
}

export function describeLeft({ left: { likely, low, high, among } }: SignOff): string {
  if (among === 0) return 'Every row that is kept has been judged.';
  return `Of the ${plural(among, 'kept row')} that nobody has judged, about ${count(likely)} may be faulty (${count(low)} to ${count(high)}).`;
}

export function describeSignOff(signOff: SignOff): Outcomes {
  return [
    ['decision', describeDecision(signOff)],
    ['spot check', describeRate(signOff)],
    ['kept copy', describeLeft(signOff)],
  ];
}

export const OUTDATED_DRAW = 'The data has changed since its spot check, which says nothing of these rows.';
