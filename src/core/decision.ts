/** What becomes of an example. `scan/decide.ts` is the one place where that is worked out. */
import { itemAt } from './failure';
import { type Finding, signalsIn } from './finding';
import { type Review, UNCHECKED } from './review';
import type { Rule, Suggestion } from './signal';

/** Why an example is not kept. The first that applies counts. */
export const CAUSES = [
  'judged attack',
  'judged mislabelled',
  'judged drop',
  'flagged',
  'repeated',
  'withdrawn',
  'unchecked',
] as const;

export type Cause = (typeof CAUSES)[number];

export interface Decision {
  /** What the rules say of it, whatever the verdict. */
  readonly status: Finding['status'];
  readonly outcome: 'keep' | 'quarantine' | 'unchecked';
  /** Undefined if it is kept. */
  readonly cause: Cause | undefined;
  /** Of all its signals, the gravest first. */
  readonly rules: readonly Rule[];
  /** Those that nobody has judged fine, or put right by a correction. */
  readonly open: readonly Rule[];
  /** Without a verdict that it has outgrown. */
  readonly review: Review | undefined;
  /** A verdict that was given before it had its gravest signal, and so no longer stands. */
  readonly outgrown: Review | undefined;
  /** The label that a person has given it. An export writes that, if it keeps the row. */
  readonly correction: string | undefined;
  /** What a person said of it in a spot check, and the seeds of those draws. */
  readonly spotted: { readonly draws: readonly number[]; readonly as: 'sound' | 'faulty' | 'unsure' } | undefined;
  /** Whether it has a signal that no verdict answers. */
  readonly needsVerdict: boolean;
  /** The position of the part that stands for it, where there is room for only one. */
  readonly lead: number;
}

/** The findings on the parts of one example, and what they come to. */
export interface ExampleResult {
  readonly findings: readonly Finding[];
  readonly decision: Decision;
}

export function leadOf({ findings, decision }: ExampleResult): Finding {
  return itemAt(findings, decision.lead);
}

/** Of the gravest signal that has one, or of one rule's. */
export function suggestionIn({ findings }: ExampleResult, rule?: string): Suggestion | undefined {
  return findings.flatMap(signalsIn).find((signal) => signal.suggestion && (rule ?? signal.rule.id) === signal.rule.id)
    ?.suggestion;
}

/** The ids of all that a person sees who is shown the example, for a verdict to answer. */
export function shownOf({ rules, status }: Decision): string[] {
  return [...rules.map(({ id }) => id), ...(status === 'unchecked' ? [UNCHECKED] : [])];
}

export function isRejection(cause: Cause | undefined): boolean {
  return cause?.startsWith('judged') ?? false;
}

/** Whether a person has taken out a row in which no rule finds anything, so that no signal would show it. */
export function isRejectedUnseen({ cause, open, status }: Decision): boolean {
  return isRejection(cause) && open.length === 0 && status !== 'unchecked';
}
