import type { Attempt } from '../../core/failure';
import type { Mark, Rule, Signal } from '../../core/signal';
import type { Span } from '../../core/span';
import type { Corpus } from './features/corpus';
import type { Example, Part } from './features/example';

/** A rule that sees every row. */
export interface DatasetRule extends Rule {
  /** Whether it may wait for the encoder, so that the others go first. */
  readonly isSlow?: true;
  /** Fails, with the reason, if the data does not allow it. */
  readonly find: (corpus: Corpus, listener: RuleListener) => Promise<Attempt<Found[]>>;
}

export interface RuleListener {
  /** Hears why it could do only a part of its work. */
  readonly onLimit: (reason: string) => void;
  /** Hears a sentence on what so many rows have that they are not listed for it. */
  readonly onRemark: (sentence: string) => void;
}

/** A pattern, with its rows. */
export interface Found {
  readonly message: string;
  readonly members: readonly Member[];
}

export interface Member extends Pick<Signal, 'suggestion' | 'urgency'> {
  readonly row: Example;
  /** The default is the pattern's. */
  readonly message?: string;
  /** Of the row's text. The signal stands on each part that has one. */
  readonly spans?: readonly Mark[];
  /** Where it stands otherwise. The default is the first part that is not shared by design. */
  readonly part?: Part;
  /** Its spans are of that part's text. */
  readonly twin?: { readonly part: Part; readonly spans: readonly Span[] };
  readonly isRedundant?: true;
}
