import type { Attempt } from '../../core/failure';
import type { Mark, Rule } from '../../core/signal';
import type { Span } from '../../core/span';
import type { Dataset } from './features/dataset';
import type { Row } from './features/row';

/** A rule that sees every row. */
export interface DatasetRule extends Rule {
  /** Fails, with the reason, if the data does not allow it. */
  readonly find: (dataset: Dataset) => Promise<Attempt<Found[]>>;
}

/** A pattern, with its rows. */
export interface Found {
  readonly message: string;
  readonly members: readonly Member[];
}

export interface Member {
  readonly row: Row;
  /** The default is the pattern's. */
  readonly message?: string;
  /** Of the row's text. */
  readonly spans?: readonly Mark[];
  readonly twin?: { readonly row: Row; readonly spans: readonly Span[] };
}
