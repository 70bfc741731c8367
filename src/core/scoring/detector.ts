import type { Attempt } from '../failure';
import type { Query } from '../query';
import type { Edit, Span } from '../span';
import type { Token, TunedLayer } from './models';
import type { Prediction } from './prediction';

export interface Detector {
  readonly name: string;
  readonly defaultThreshold: number;
  /** Where it is known: what no more clean rows pass than an audit may take out, with any classifier. */
  readonly strictThreshold?: number;
  readonly scale: Scale;
  /** Everything but the query, the victim and the discriminator that affects the evidence. */
  readonly settings: string;
  /** Whether the `fast` option has put stages before it, so that its evidence may have a `shortcut`. */
  readonly isFast?: boolean;
  /** Of a detector whose evidence has a `point`. */
  readonly clusters?: readonly Cluster[];
  examine(queries: readonly Query[], signal: AbortSignal, windowCache?: WindowCache): Promise<Attempt<Evidence>[]>;
  /** Repeats the second query with the tokens that a reviewer chose. Absent from a detector that masks nothing. */
  probe?(query: Query, evidence: Evidence, suspects: readonly Token[], signal: AbortSignal): Promise<Attempt<Evidence>>;
  /** The score once the row's true class is known. Absent from a detector that has no use for labels. */
  readonly scoreGiven?: (text: string, evidence: Evidence, trueClass: string) => number;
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
  /** From a detector that points at words, but has masked none. */
  readonly reading?: Reading;
  readonly restoration?: Restoration;
  readonly refilling?: Refilling;
  readonly grounds?: Grounds;
  /** Set if a stage of the `fast` option cleared the text. The score is then an estimate. */
  readonly shortcut?: Shortcut;
  /** Set if it was read from a report, which holds only the tokens that were masked, and no `point`. */
  readonly isImported?: true;
  /** From a detector without a discriminator: what is suspect about the window, as a clause. */
  readonly remark?: string;
  readonly alteration?: Alteration;
  readonly point?: Point;
}

/** What was enough to clear a text. `core/wording/reasons.ts` says what each means. */
export const SHORTCUTS = ['sure-victim', 'plain-words'] as const;
export type Shortcut = (typeof SHORTCUTS)[number];

/** The suspects whose likely originals fit better than they do, and what the victim says once those are put back. */
export interface Restoration {
  /** In text order. */
  readonly words: readonly Restored[];
  /** Absent without a victim, or if no word was put back. */
  readonly after?: Prediction;
}

/** What a masked LM writes in the place of the oddest words, and what the victim says to that. */
export interface Refilling {
  /** In text order. With none, it wrote the very same, and the answer is the first one. */
  readonly words: readonly Edit[];
  readonly after: Prediction;
}

/** What a score is made of, on its own scale. The higher is what a flag rests on. */
export interface Grounds {
  readonly words: number;
  readonly doubt: number;
}

export interface Restored extends Edit {
  /** The log of how many times likelier the replacement is, in this place, than the word. */
  readonly gain: number;
}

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

/** What a discriminator made of the window. */
export interface Reading {
  readonly tokens: readonly Token[];
  /** In text order. */
  readonly suspects: readonly Token[];
}

/** What masking the suspects did to the victim's answer. */
export interface Masking extends Reading {
  /** The whole passage, also when only one window of it was sent. */
  readonly maskedText: string;
  readonly after: Prediction;
}

/** The victim's answer for the whole passage. */
export function answerIn({ overall, before }: Evidence): Prediction | undefined {
  return overall ?? before;
}

export function readingIn({ masking, reading }: Pick<Evidence, 'masking' | 'reading'>): Reading | undefined {
  return masking ?? reading;
}
