/** How examples are counted. Every view and report gets its numbers from here. */
import { type Counts, noCounts, totalOf } from './counts';
import { type Cause, CAUSES, type Decision, isRejection } from './decision';
import { noVerdicts, type VerdictCounts } from './review';
import { isError, type Rule } from './signal';
import { count, plural } from './wording/phrases';

export interface Totals {
  readonly counts: Counts;
  /** Of the rows that are not kept. */
  readonly causes: Record<Cause, number>;
  /** Of the flagged. */
  readonly verdicts: VerdictCounts;
  /** Of the rows that are kept, how many get another label, and how many have a warning that awaits a verdict. */
  readonly kept: { corrected: number; unjudged: number };
  /** The rows with a signal, be it an error or a warning, and those among them that await a verdict. */
  readonly review: { all: number; left: number };
  /** The rows whose gravest signal that is not judged fine is a warning, by its rule. */
  readonly warnings: { readonly rule: Rule; rows: number }[];
  /** How many a score flags, how many of those a person has called attacks, and how many score well under the threshold. */
  readonly byScore: { flagged: number; confirmed: number; ordinary: number };
}

export function noTotals(): Totals {
  return {
    counts: noCounts(),
    causes: Object.fromEntries(CAUSES.map((cause) => [cause, 0])) as Totals['causes'],
    verdicts: noVerdicts(),
    kept: { corrected: 0, unjudged: 0 },
    review: { all: 0, left: 0 },
    warnings: [],
    byScore: { flagged: 0, confirmed: 0, ordinary: 0 },
  };
}

/** @param rows for how many it stands, if they were not read. */
export function countIn(totals: Totals, decision: Decision, rows = 1): void {
  const { status, cause, rules, open, review, correction, needsVerdict } = decision;
  const verdict = review?.verdict;
  totals.counts[status] += rows;
  if (cause) totals.causes[cause] += rows;
  else if (correction !== undefined) totals.kept.corrected++;
  if (rules.length > 0) totals.review.all++;
  if (needsVerdict) totals.review.left++;
  if (!cause && needsVerdict) totals.kept.unjudged++;
  if (open[0] && !isError(open[0])) addWarnings(totals, open[0], 1);
  if (status === 'flagged') {
    // A correction says nothing of an error.
    if (verdict && (correction === undefined || !needsVerdict)) totals.verdicts[verdict]++;
    if (rules[0]?.isByScore) totals.byScore.flagged++;
    if (rules[0]?.isByScore && verdict === 'attack') totals.byScore.confirmed++;
  }
}

export function countUnchecked({ counts, causes }: Totals, rows: number): void {
  counts.unchecked += rows;
  causes.unchecked += rows;
}

export function sumOf(parts: readonly Totals[]): Totals {
  const all = noTotals();
  const add = <K extends string>(into: Record<K, number>, from: Record<K, number>): void => {
    for (const key in from) into[key] += from[key];
  };
  for (const { counts, causes, verdicts, kept, review, byScore, warnings } of parts) {
    add(all.counts, counts);
    add(all.causes, causes);
    add(all.verdicts, verdicts);
    add(all.kept, kept);
    add(all.review, review);
    add(all.byScore, byScore);
    for (const { rule, rows } of warnings) addWarnings(all, rule, rows);
  }
  return all;
}

function addWarnings({ warnings }: Totals, rule: Rule, rows: number): void {
  const known = warnings.find((warning) => warning.rule.id === rule.id);
  if (known) known.rows += rows;
  else warnings.push({ rule, rows });
}

/** How many rows have each outcome. */
export function outcomesIn({ counts, causes }: Totals): Record<Decision['outcome'], number> {
  const notKept = CAUSES.reduce((total, cause) => total + causes[cause], 0);
  return { keep: totalOf(counts) - notKept, quarantine: notKept - causes.unchecked, unchecked: causes.unchecked };
}

/** How many are quarantined for an error or by a verdict. A repeat, and what its tool has as rejected, are left out of an export and are no faults of that kind. */
export function faultyIn(totals: Totals): number {
  return outcomesIn(totals).quarantine - totals.causes.repeated - totals.causes.withdrawn;
}

/** Such as "24 rows: 4 flagged (1 judged fine), 20 clear (2 possible label errors), 0 unchecked". */
export function describeTotals(totals: Totals): string {
  const { counts, verdicts } = totals;
  const fine = verdicts.fine > 0 ? ` (${count(verdicts.fine)} judged fine)` : '';
  const remarks = [...describeWarnings(totals), ...describeRejected(totals)];
  const remark = remarks.join(', ');
  // A row whose error is judged fine may still have a warning, and is not among the clear. Nor is one that awaits a rule.
  const areClear = !fine && totals.warnings.reduce((all, { rows }) => all + rows, 0) <= counts.clear;
  const [ofClear, ofAll] = areClear ? [remark && ` (${remark})`, ''] : ['', remark && `; ${remark}`];
  return `${plural(totalOf(counts), 'row')}: ${count(counts.flagged)} flagged${fine}, ${count(counts.clear)} clear${ofClear}, ${count(counts.unchecked)} unchecked${ofAll}`;
}

/** All but the plainly clear. Empty if there is nothing else. */
export function briefTotals(totals: Totals): string {
  const { counts, verdicts } = totals;
  const some = (rows: number, name: string): string[] => (rows > 0 ? [`${count(rows)} ${name}`] : []);
  return [
    ...some(counts.flagged - verdicts.fine, 'flagged'),
    ...some(verdicts.fine, 'judged fine'),
    ...describeWarnings(totals),
    ...describeRejected(totals),
    ...some(counts.unchecked, 'unchecked'),
  ].join(', ');
}

export function describeWarnings({ warnings }: Totals): string[] {
  return warnings.map(({ rule, rows }) => plural(rows, rule.title.toLowerCase()));
}

/** The rows that no rule flags, and that a person has taken out all the same. */
export function rejectedIn({ causes, verdicts }: Totals): number {
  const all = CAUSES.filter(isRejection).reduce((total, cause) => total + causes[cause], 0);
  return all - verdicts.attack - verdicts.mislabelled - verdicts.drop;
}

function describeRejected(totals: Totals): string[] {
  return rejectedIn(totals) > 0 ? [`${count(rejectedIn(totals))} rejected by a verdict`] : [];
}

/** Such as "90 to keep, 8 to quarantine, 2 unchecked". */
export function describeOutcomes(totals: Totals): string {
  const { keep, quarantine, unchecked } = outcomesIn(totals);
  const corrected = totals.kept.corrected > 0 ? ` (${count(totals.kept.corrected)} corrected)` : '';
  return `${count(keep)} to keep${corrected}, ${count(quarantine)} to quarantine${unchecked > 0 ? `, ${count(unchecked)} unchecked` : ''}`;
}
