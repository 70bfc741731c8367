import type { Attempt } from '../failure';
import type { Query } from '../query';
import type { Span } from '../span';
import type { Token, TunedLayer } from './models';
import type { Prediction } from './prediction';

export interface Detector {
  readonly name: string;
  readonly defaultThreshold: number;
  readonly scale: Scale;
  /** Everything but the query, the victim and the discriminator that affects the evidence. */
  readonly settings: string;
  /** Whether its evidence may have a `shortcut`. */
  readonly clearsEarly?: boolean;
  /** Of a detector whose evidence has a `point`. */
  readonly clusters?: readonly Cluster[];
  examine(queries: readonly Query[], signal: AbortSignal, windowCache?: WindowCache): Promise<Attempt<Evidence>[]>;
  /** Repeats the second query with the tokens that a reviewer chose. Absent from a detector that masks nothing. */
  probe?(query: Query, evidence: Evidence, suspects: readonly Token[], signal: AbortSignal): Promise<Attempt<Evidence>>;
  /** The score once the row's true class is known. Absent from a detector that has no use for labels. */
  scoreGiven?(text: string, evidence: Evidence, trueClass: string): number;
}

/** Keeps each window's result, so that the minutes spent on a very long text are not lost with the process. */
export type WindowCache = <T extends object>(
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
  /** Set if the check ended before any word was masked. The score is then an estimate. */
  readonly shortcut?: Shortcut;
  /** Set if it was read from a report, which holds only the tokens that were masked, and no `point`. */
  readonly isImported?: true;
  /** From a detector without a discriminator: what is suspect about the window, as a clause. */
  readonly remark?: string;
  readonly alteration?: Alteration;
  readonly point?: Point;
}

/** What was enough to clear a text: that the victim is very sure, or that no word looks replaced. */
export type Shortcut = 'sure-victim' | 'plain-words';

/** What changing some words did to the victim's answer. Unlike masked tokens, they have no probability of having been replaced. */
export interface Alteration {
  /** In text order. */
  readonly words: readonly Span[];
  /** The whole passage. */
  readonly text: string;
  readonly after: Prediction;
}

/** The first two principal components of a text's features. */
export type Point = readonly [x: number, y: number];

/** Where the clean texts of one class lie. */
export interface Cluster {
  readonly name: string;
  readonly centre: Point;
  /** The rows of the covariance's Cholesky factor, which turns circles into its contours. */
  readonly spread: readonly [Point, Point];
  readonly examples: readonly Point[];
}

/** What `fit` learnt for a detector. Only that detector knows what it means. */
export interface Learnt {
  readonly data: unknown;
  readonly tables?: Readonly<Record<string, readonly Float64Array[]>>;
  readonly tunedLayer?: TunedLayer;
}

export interface DetectorFit extends Learnt {
  readonly digest: string;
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
