import type { Attempt } from './failure';
import type { Prediction, Token } from './models';
import type { Span } from './span';

export interface Detector {
  readonly name: string;
  readonly defaultThreshold: number;
  /** Everything but the text that affects the evidence. It is part of the cache key. */
  readonly identity: string;
  examine(texts: readonly string[], signal: AbortSignal): Promise<Attempt<Evidence>[]>;
  /** Repeats the second query with the spans that a reviewer chose, which lie in the evidence's window. */
  probe(text: string, evidence: Evidence, spans: readonly Span[], signal: AbortSignal): Promise<Attempt<Probe>>;
}

/** What masking some spans did to the victim's answer. */
export interface Probe {
  /** The whole passage, also when only one window of it was sent. */
  readonly maskedText: string;
  readonly after: Prediction;
  readonly score: number;
}

/** Holds no position and no threshold, so moving a line or the threshold costs no inference. */
export interface Evidence extends Probe {
  readonly before: Prediction;
  /** The most suspect window of the passage. Everything else here is about that window. */
  readonly window: Span;
  readonly windowCount: number;
  readonly tokens: readonly Token[];
  /** The tokens that were masked, in text order. */
  readonly suspects: readonly Token[];
}
