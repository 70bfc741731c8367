import type { Evidence } from './detector';
import { type Attempt, isFailure } from './failure';
import type { Passage, Unreadable } from './passage';

export type Finding = Checked | Unchecked;

export interface Checked extends Passage, Rule {
  readonly status: Outcome;
  readonly evidence: Evidence;
}

export interface Unchecked extends Unreadable {
  readonly status: 'unchecked';
}

export type Outcome = 'flagged' | 'clear';

export interface Rule {
  readonly detector: string;
  readonly threshold: number;
}

export type Counts = Record<Finding['status'], number>;

export function judge(passage: Passage, evidence: Attempt<Evidence>, { detector, threshold }: Rule): Finding {
  if (isFailure(evidence)) return unchecked({ origin: passage.origin, reason: evidence.reason });
  return { ...passage, status: outcomeOf(evidence.score, threshold), evidence, detector, threshold };
}

export function outcomeOf(score: number, threshold: number): Outcome {
  return score > threshold ? 'flagged' : 'clear';
}

export function unchecked({ origin, reason }: Unreadable): Unchecked {
  return { status: 'unchecked', origin, reason };
}

export function noCounts(): Counts {
  return { flagged: 0, clear: 0, unchecked: 0 };
}

export function totalOf({ flagged, clear, unchecked }: Counts): number {
  return flagged + clear + unchecked;
}
