/** The one decision on an example. Exit codes, exports, reports and the editor all go by it. */
import { RULES } from '../checks';
import { classKeyOf } from '../core/classes';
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
  /** Whether the annotation tool has its row as rejected. */
  readonly isWithdrawn: boolean;
  readonly label: string | undefined;
  readonly score: number;
  readonly review: Review | undefined;
}

const REJECTIONS = ['attack', 'mislabelled', 'drop'] as const;

export function resultOf(findings: readonly Finding[]): ExampleResult {
  return { findings, decision: decide(findings.map(stateOf)) };
}

export function decide(parts: readonly PartState[]): Decision {
  const rules = rulesAmong(parts, () => true);
  const open = rulesAmong(parts, (part, { id }) => !isSettled(part, id));
  const unanswered = rulesAmong(parts, ({ review }, { id }) => !answers(review, id));
  const isUnchecked = parts.some((part) => part.isUnchecked);
  const awaitsCheck = parts.some((part) => part.isUnchecked && !isSettled(part, UNCHECKED));
  const isRepeat = parts.some((part) => part.redundantBy && !isSettled(part, part.redundantBy.id));
  const rejection = rejectionAmong(parts, rules);

  let cause: Cause | undefined;
  if (rejection) cause = `judged ${rejection.verdict}`;
  else if (isError(open[0])) cause = 'flagged';
  else if (isRepeat) cause = 'repeated';
  else if (parts.some(({ isWithdrawn }) => isWithdrawn)) cause = 'withdrawn';
  else if (awaitsCheck) cause = 'unchecked';

  const isFlagged = isError(rules[0]) && cause !== 'unchecked';
  const status = isFlagged ? 'flagged' : isUnchecked ? 'unchecked' : 'clear';
  const lead = leadAmong(parts, status);
  const found = rejection?.review ?? parts[lead]?.review ?? parts.find(({ review }) => review)?.review;
  const given = found?.isCarried && !rejection && rules.length === 0 && !isUnchecked ? undefined : found;
  const corrected = parts.find(({ review }) => review?.correction !== undefined);
  const isOutgrown = isFlagged ? isError(unanswered[0]) : unanswered.length > 0 || cause === 'unchecked';
  const stands =
    rejection !== undefined ||
    given?.correction !== undefined ||
    (given?.verdict === 'unsure' && !unanswered[0]) ||
    (!isOutgrown && !isRejecting(given));
  return {
    status,
    outcome: cause === undefined ? 'keep' : cause === 'unchecked' ? 'unchecked' : 'quarantine',
    cause,
    rules,
    open,
    review: stands || !given?.verdict ? given : given.note === undefined ? undefined : { note: given.note },
    outgrown: !stands && given?.verdict && !isRejecting(given) ? given : undefined,
    correction: corrected?.review?.correction,
    spotted: given?.draws && { draws: given.draws, as: spottedAs(given, corrected) },
    needsVerdict: !rejection && unanswered.length > 0,
    lead,
  };
}

/** Whether a person has seen this part's signal of a rule, and found nothing wrong or put it right. */
export function isSettled({ review }: Pick<PartState, 'review'> | Finding, rule: string): boolean {
  return (review?.verdict === 'fine' || review?.correction !== undefined) && answers(review, rule);
}

/** Another spelling of the same class is no fault of the example. */
function spottedAs({ verdict }: Review, corrected: PartState | undefined): NonNullable<Decision['spotted']>['as'] {
  const isRelabelled =
    corrected && classKeyOf(corrected.review?.correction ?? '') !== classKeyOf(corrected.label ?? '');
  if (isRelabelled || REJECTIONS.some((rejection) => rejection === verdict)) return 'faulty';
  return verdict === 'fine' ? 'sound' : 'unsure';
}

function answers(review: Review | undefined, rule: string): boolean {
  return review?.verdict !== undefined && !isRejecting(review) && (review.rules?.includes(rule) ?? false);
}

function isRejecting(review: Review | undefined): boolean {
  return REJECTIONS.some((verdict) => verdictsIn(review).includes(verdict));
}

/** A conflict counts as its graver side, since a row that someone called an attack must not be handed on. A corrected label is wrong no more. */
function verdictsIn(review: Review | undefined): readonly (Verdict | undefined)[] {
  if (review?.verdict === 'mislabelled' && review.correction !== undefined) return [];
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
    for (const rule of part.rules) if (counts(part, rule)) rules.push(rule);
  }
  // Of a rule's two forms, the graver stands for both.
  return rules.sort(byGravity).filter((rule, index) => rules.findIndex(({ id }) => id === rule.id) === index);
}

/** The part with the gravest signal that is open. Failing that, one that tells the example from others, by its score. */
function leadAmong(parts: readonly PartState[], status: Decision['status']): number {
  if (parts.length === 1) return 0;
  if (status === 'unchecked') return parts.findIndex(({ isUnchecked }) => isUnchecked);
  const rankOf = (part: PartState): number[] => {
    const open = part.rules.find(({ id }) => !isSettled(part, id));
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
    isUnchecked: finding.status === 'unchecked' || finding.isPending === true,
    isShared: passage !== undefined && taskOf(passage).shared.includes(part),
    isWithdrawn: finding.origin.withdrawn ?? false,
    label: finding.origin.label,
    score: finding.status === 'unchecked' ? -Infinity : finding.score,
    review: finding.review,
  };
}
