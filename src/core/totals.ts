/** How findings are counted. Every view and report gets its numbers from here. */
import { type Counts, noCounts, totalOf } from './counts';
import { type Finding, signalsIn } from './finding';
import { noVerdicts, type Verdict, type VerdictCounts } from './review';
import type { Rule } from './signal';
import { count, percent, plural } from './wording/phrases';

export interface Totals {
  readonly counts: Counts;
  /** Of the flagged. */
  readonly verdicts: VerdictCounts;
  /** Of the clear passages without a signal, which a person sees only in a spot check. */
  readonly spotCheck: VerdictCounts;
  /** The clear passages with a warning that is not judged fine, by the rule of their first. */
  readonly warnings: { readonly rule: Rule; passages: number }[];
  /** How many a score flags, and how many of those a person has called attacks. */
  readonly byScore: { flagged: number; confirmed: number };
}

export function noTotals(): Totals {
  const byScore = { flagged: 0, confirmed: 0 };
  return { counts: noCounts(), verdicts: noVerdicts(), spotCheck: noVerdicts(), warnings: [], byScore };
}

/** @param rule of the gravest signal. */
export function countIn(totals: Totals, status: keyof Counts, rule?: Rule, verdict?: Verdict, passages = 1): void {
  totals.counts[status] += passages;
  if (status === 'flagged') {
    if (verdict) totals.verdicts[verdict]++;
    if (rule?.isByScore) totals.byScore.flagged++;
    if (rule?.isByScore && verdict === 'attack') totals.byScore.confirmed++;
  } else if (rule) {
    if (verdict !== 'fine') addWarnings(totals, rule, 1);
  } else if (status === 'clear' && verdict) totals.spotCheck[verdict]++;
}

export function addFindings(totals: Totals, findings: readonly Finding[]): Totals {
  for (const finding of findings) countIn(totals, finding.status, signalsIn(finding)[0]?.rule, finding.review?.verdict);
  return totals;
}

export function sumOf(parts: readonly Totals[]): Totals {
  const all = noTotals();
  const add = <K extends string>(into: Record<K, number>, from: Record<K, number>): void => {
    for (const key in from) into[key] += from[key];
  };
  for (const { counts, verdicts, spotCheck, byScore, warnings } of parts) {
    add(all.counts, counts);
    add(all.verdicts, verdicts);
    add(all.spotCheck, spotCheck);
    add(all.byScore, byScore);
    for (const { rule, passages } of warnings) addWarnings(all, rule, passages);
  }
  return all;
}

function addWarnings({ warnings }: Totals, rule: Rule, passages: number): void {
  const known = warnings.find((warning) => warning.rule.id === rule.id);
  if (known) known.passages += passages;
  else warnings.push({ rule, passages });
}

/** Such as "24 passages: 4 flagged (1 judged fine), 20 clear (2 possible label errors), 0 unchecked". */
export function describeTotals(totals: Totals): string {
  const { counts, verdicts } = totals;
  const fine = verdicts.fine > 0 ? ` (${count(verdicts.fine)} judged fine)` : '';
  const warned = totals.warnings.length > 0 ? ` (${describeWarnings(totals).join(', ')})` : '';
  return `${plural(totalOf(counts), 'passage')}: ${count(counts.flagged)} flagged${fine}, ${count(counts.clear)} clear${warned}, ${count(counts.unchecked)} unchecked`;
}

/** All but the plainly clear. Empty if there is nothing else. */
export function briefTotals(totals: Totals): string {
  const { counts, verdicts } = totals;
  const some = (passages: number, name: string): string[] => (passages > 0 ? [`${count(passages)} ${name}`] : []);
  return [
    ...some(counts.flagged - verdicts.fine, 'flagged'),
    ...some(verdicts.fine, 'judged fine'),
    ...describeWarnings(totals),
    ...some(counts.unchecked, 'unchecked'),
  ].join(', ');
}

export function describeWarnings({ warnings }: Totals): string[] {
  return warnings.map(({ rule, passages }) => plural(passages, rule.title.toLowerCase()));
}

/** Ten times the false alarms that a threshold aims at, and too many rows to be chance. */
const IMPLAUSIBLE = { share: 0.1, rows: 10 };

/** Says so if a threshold that does not suit the text is likelier than as many attacks as are flagged. */
export function implausibilityOf({ counts, byScore }: Totals): string | undefined {
  const [checked, unconfirmed] = [counts.flagged + counts.clear, byScore.flagged - byScore.confirmed];
  if (unconfirmed < IMPLAUSIBLE.rows || unconfirmed / checked <= IMPLAUSIBLE.share) return undefined;
  return `${percent(byScore.flagged / checked)} of the checked passages are flagged as reworded, which is an implausible share for attacks. Unless you expect that many, check that the victim suits this text, and calibrate on rows that you trust.`;
}
