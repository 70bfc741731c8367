import type { Attempt } from './failure';
import type { Prediction, Token } from './models';
import type { Query } from './query';
import type { Span } from './span';

export interface Detector {
  readonly name: string;
  readonly defaultThreshold: number;
  readonly scale: Scale;
  /** Everything but the query, the victim and the discriminator that affects the evidence. */
  readonly settings: string;
  examine(queries: readonly Query[], signal: AbortSignal, keep?: Keeper): Promise<Attempt<Evidence>[]>;
  /** Repeats the second query with the tokens that a reviewer chose. Absent from a detector that masks nothing. */
  probe?(query: Query, evidence: Evidence, suspects: readonly Token[], signal: AbortSignal): Promise<Attempt<Evidence>>;
  /** The score once the row's true class is known. Absent from a detector that has no use for labels. */
  scoreGiven?(text: string, evidence: Evidence, trueClass: string): number;
}

/** Keeps each window's result, so that the minutes spent on a very long text are not lost with the process. */
export type Keeper = <T extends object>(
  windows: readonly Query[],
  compute: (unknown: readonly Query[]) => Promise<Attempt<T>[]>,
) => Promise<Attempt<T>[]>;

/** How to draw and read a detector's scores. */
export interface Scale {
  /** Nearly all scores lie between these two. */
  readonly low: number;
  readonly high: number;
  /** A sentence that says what a score is. */
  readonly meaning: string;
}

/** Holds no position, label or threshold, so changing any of those costs no inference. */
export interface Evidence {
  readonly score: number;
  /** The most suspect window of the passage. */
  readonly window: Span;
  readonly windowCount: number;
  /** How many texts the victim had to answer. */
  readonly queries: number;
  /** The victim's answer for that window. Absent if it was not asked. */
  readonly before?: Prediction;
  /** Its answer for all the windows together, if there are several. */
  readonly overall?: Prediction;
  readonly masking?: Masking;
}

/** What masking some tokens of the window did to the victim's answer. */
export interface Masking {
  readonly tokens: readonly Token[];
  /** The tokens that were masked, in text order. */
  readonly suspects: readonly Token[];
  /** The whole passage, also when only one window of it was sent. */
  readonly maskedText: string;
  readonly after: Prediction;
}

/** The victim's answer for the whole passage. */
export function answerIn({ overall, before }: Evidence): Prediction | undefined {
  return overall ?? before;
}
