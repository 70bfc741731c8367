/** The one decision on an example. Exit codes, exports, reports and the editor all go by it. */
import { RULES } from '../checks';
import { type Cause, type Decision, type ExampleResult } from '../core/decision';
import { type Finding, passageOf, signalsIn } from '../core/finding';
import { type Review, UNCHECKED, type Verdict } from '../core/review';
import { byGravity, isError, type Rule } from '../core/signal';
import { taskOf } from '../core/tasks';

/** All that the decision needs to know of one part. */
export interface PartState {
  /** Of its signals, the gravest first. */
  readonly rules: readonly Rule[];
  /** The one by which the row adds nothing, if any. */
  readonly redundantBy: Rule | undefined;
  readonly isUnchecked: boolean;
  readonly isShared: boolean;
  readonly score: number;
  readonly review: Review | undefined;
}

const REJECTIONS = ['attack', 'mislabelled', 'drop'] as const;

export function resultOf(findings: readonly Finding[]): ExampleResult {
  return { findings, decision: decide(findings.map(stateOf)) };
}

export function decide(parts: readonly PartState[]): Decision {
  const rules = rulesAmong(parts, () => true);
  const open = rulesAmong(parts, (part, { id }) => !isJudgedFine(part, id));
  const unanswered = rulesAmong(parts, ({ review }, { id }) => !answers(review, id));
  const isUnchecked = parts.some((part) => part.isUnchecked);
  const awaitsCheck = parts.some((part) => part.isUnchecked && !isJudgedFine(part, UNCHECKED));
  const isRepeat = parts.some((part) => part.redundantBy && !isJudgedFine(part, part.redundantBy.id));
  const rejection = rejectionAmong(parts, rules);

  let cause: Cause | undefined;
  if (rejection) cause = `judged ${rejection.verdict}`;
  else if (isError(open[0])) cause = 'flagged';
  else if (isRepeat) cause = 'repeated';
  else if (awaitsCheck) cause = 'unchecked';

  const isFlagged = isError(rules[0]) && cause !== 'unchecked';
  const status = isFlagged ? 'flagged' : isUnchecked ? 'unchecked' : 'clear';
  const lead = leadAmong(parts, status);
  const given = rejection?.review ?? parts[lead]?.review ?? parts.find(({ review }) => review)?.review;
  const isOutgrown = isFlagged ? isError(unanswered[0]) : unanswered.length > 0 || cause === 'unchecked';
  const stands =
    rejection !== undefined || (given?.verdict === 'unsure' && !unanswered[0]) || (!isOutgrown && !isRejecting(given));
  return {
    status,
    outcome: cause === undefined ? 'keep' : cause === 'unchecked' ? 'unchecked' : 'quarantine',
    cause,
    rules,
    open,
    review: stands || !given?.verdict ? given : given.note === undefined ? undefined : { note: given.note },
    outgrown: !stands && given?.verdict && !isRejecting(given) ? given : undefined,
    needsVerdict: !rejection && unanswered.length > 0,
    lead,
  };
}

/** Whether a person has seen this part's signal of a rule, and found nothing wrong. */
export function isJudgedFine({ review }: Pick<PartState, 'review'> | Finding, rule: string): boolean {
  return review?.verdict === 'fine' && answers(review, rule);
}

function answers(review: Review | undefined, rule: string): boolean {
  return review?.verdict !== undefined && !isRejecting(review) && (review.rules?.includes(rule) ?? false);
}

function isRejecting(review: Review | undefined): boolean {
  return REJECTIONS.some((verdict) => verdictsIn(review).includes(verdict));
}

/** A conflict counts as its graver side, since a row that someone called an attack must not be handed on. */
function verdictsIn(review: Review | undefined): readonly (Verdict | undefined)[] {
  return review?.conflict ?? [review?.verdict];
}

function rejectionAmong(
  parts: readonly PartState[],
  raised: readonly Rule[],
): { verdict: (typeof REJECTIONS)[number]; review: Review } | undefined {
  const reviews = parts.flatMap(({ review }) => review ?? []);
  for (const verdict of reviews.length > 0 ? REJECTIONS : []) {
    const review = reviews.find(
      (given) => verdictsIn(given).includes(verdict) && (verdict !== 'drop' || !sparesFirstCopy(given, raised)),
    );
    if (review) return { verdict, review };
  }
  return undefined;
}

/** A verdict holds for all copies of an example, but one that drops a repeat does not mean the row that it repeats. */
function sparesFirstCopy({ rules = [] }: Review, raised: readonly Rule[]): boolean {
  const isAmongCopies = (id: string): boolean => RULES.some((rule) => rule.id === id && rule.isAmongCopies);
  return rules.length > 0 && rules.every(isAmongCopies) && !raised.some((rule) => rule.isAmongCopies);
}

function rulesAmong(parts: readonly PartState[], counts: (part: PartState, rule: Rule) => boolean): Rule[] {
  const rules: Rule[] = [];
  for (const part of parts) {
    for (const rule of part.rules) if (counts(part, rule) && !rules.some(({ id }) => id === rule.id)) rules.push(rule);
  }
  return rules.sort(byGravity);
}

/** The part with the gravest signal that is open. Failing that, one that tells the example from others, by its score. */
function leadAmong(parts: readonly PartState[], status: Decision['status']): number {
  if (parts.length === 1) return 0;
  if (status === 'unchecked') return parts.findIndex(({ isUnchecked }) => isUnchecked);
  const rankOf = (part: PartState): number[] => {
    const open = part.rules.find(({ id }) => !isJudgedFine(part, id));
    return [isError(open), isError(part.rules[0]), open, part.rules[0], !part.isShared]
      .map((holds) => Number(Boolean(holds)))
      .concat(part.score);
  };
  let [lead, highest]: [number, number[]] = [0, []];
  for (const [position, part] of parts.entries()) {
    const rank = rankOf(part);
    const differing = rank.findIndex((value, index) => value !== highest[index]);
    if ((rank[differing] ?? -Infinity) > (highest[differing] ?? -Infinity)) [lead, highest] = [position, rank];
  }
  return lead;
}

function stateOf(finding: Finding): PartState {
  const signals = signalsIn(finding);
  const passage = passageOf(finding);
  const { part = 'text' } = finding.origin;
  return {
    rules: signals.map(({ rule }) => rule),
    redundantBy: signals.find(({ isRedundant }) => isRedundant)?.rule,
    isUnchecked: finding.status === 'unchecked',
    isShared: passage !== undefined && taskOf(passage).shared.includes(part),
    score: finding.status === 'unchecked' ? -Infinity : finding.score,
    review: finding.review,
  };
}
