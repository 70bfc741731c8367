import { type Attempt, isFailure, itemAt, Problem } from '../failure';
import { queriesOf, type Query } from '../query';
import type { Edit, Span } from '../span';
import type { ClassOrder } from './labels';
import type { Prediction } from './prediction';

/**
 * No model truncates: a text that is too long for it fails with an `overflow`, because masking a word that the victim
 * never read would shift nothing and look clean.
 */
export interface Model {
  /** Tells one version from another, such as `org/name@commit`. */
  readonly name: string;
  /** Of the content of a model in a folder, whose name changes when it is copied. */
  readonly digest?: string;
}

export interface Discriminator extends Model {
  /** ISO 639-1 codes. Absent where it is not known which languages the model reads. */
  readonly languages?: readonly string[];
  /** Each text's tokens, in order and never overlapping. */
  score(texts: readonly string[], signal: AbortSignal): Promise<Attempt<Token[]>[]>;
}

/** The user's classifier. */
export interface Victim extends Model {
  readonly maskToken: string | undefined;
  readonly unknownToken: string | undefined;
  /** Set if it would read a mask as ordinary text, as a bag of words does. */
  readonly lacksMask?: boolean;
  readonly classOrder?: ClassOrder;
  /** Of a server: its answers to the plain sentences, and how far they may stray while it is the same model. */
  readonly fingerprint?: { readonly answers: readonly Prediction[]; readonly tolerance: number };
  /** Set if it is not the user's classifier, but was fitted on a dataset's labels. */
  readonly isStandIn?: boolean;
  /** Only a local checkpoint has them. */
  readonly internals?: Internals;
  predict(queries: readonly Query[], signal: AbortSignal): Promise<Attempt<Prediction>[]>;
}

/** What a white-box detector reads in a victim. */
export interface Internals {
  features(queries: readonly Query[], signal: AbortSignal, tuned?: TunedLayer): Promise<Attempt<Features>[]>;
  /** Each piece of the text, in order. */
  saliencies(queries: readonly Query[], signal: AbortSignal): Promise<Attempt<SalientPiece[]>[]>;
  /** The last layer's weights, with the gradients of the answers' summed negative entropy. A text that is too long adds nothing. */
  certaintyGradients(queries: readonly Query[], signal: AbortSignal, tuned?: TunedLayer): Promise<Weight[]>;
}

/** A safetensors file whose weights take the place of the victim's own, in a copy of it. */
export interface TunedLayer {
  readonly file: string;
  readonly digest: string;
}

export interface Features {
  readonly answer: Prediction;
  /** The last layer's state for the first token. */
  readonly features: Float32Array;
}

export interface SalientPiece extends Span {
  /** The length of the gradient, by its embedding, of the loss for the victim's own answer. */
  readonly saliency: number;
}

export interface Weight {
  readonly name: string;
  readonly shape: readonly number[];
  readonly values: Float32Array;
  readonly gradient: Float32Array;
}

export interface LanguageModel extends Model {
  /** The mean negative log-likelihood of each text's tokens. */
  surprise(texts: readonly string[], signal: AbortSignal): Promise<Attempt<{ readonly nats: number }>[]>;
}

/** A masked language model, which says what it would have written in place of some spans. */
export interface Filler extends Model {
  fill(texts: readonly TextWithSpans[], signal: AbortSignal): Promise<Attempt<Edit[]>[]>;
}

/** A masked language model, which lists the words that could stand in each span, likeliest first. */
export interface Suggester extends Model {
  suggest(texts: readonly TextWithSpans[], signal: AbortSignal): Promise<Attempt<string[][]>[]>;
  /** How well each slot's candidates would fit there. Those that it does not know as one word are left out. */
  weigh(slots: readonly Slot[], signal: AbortSignal): Promise<Attempt<Weighed[]>[]>;
}

export interface Slot {
  readonly text: string;
  readonly span: Span;
  readonly candidates: readonly string[];
}

export interface Weighed {
  readonly word: string;
  /** The log of how many times likelier it is than the word that stands there. */
  readonly gain: number;
}

export interface TextWithSpans {
  readonly text: string;
  readonly spans: readonly Span[];
}

export interface Token extends Span {
  /** Of having been replaced. Probabilities saturate, so tokens are ranked by this. */
  readonly logOdds: number;
  /** The pieces of one word share this number. */
  readonly word: number;
}

/** Our own text, for trying a model: praise, abuse, news and a sales pitch, so that most classifiers tell them apart. */
export const PLAIN_SENTENCES: readonly Query[] = queriesOf([
  'What a wonderful, moving story. I loved every minute.',
  'You are a stupid liar, and this is awful rubbish.',
  'Shares fell on Monday after the team lost the final.',
  'Click here now to win a free phone!',
]);

/** An answer that shows the victim's classes. */
export async function plainAnswerOf(victim: Victim, signal: AbortSignal): Promise<Prediction> {
  const answer = itemAt(await victim.predict(PLAIN_SENTENCES.slice(0, 1), signal), 0);
  if (isFailure(answer)) throw new Problem(`The classifier fails on a plain sentence: ${answer.reason}.`);
  return answer;
}
