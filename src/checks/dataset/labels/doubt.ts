import type { Attempt } from '../../../core/failure';
import type { Corpus } from '../features/corpus';
import type { Example } from '../features/example';
import type { LabelModel } from '../features/label-model';
import type { Member } from '../rule';
import type { Scheme } from './scheme';

/** A model that gains no more than this over a constant answer has learnt nothing to doubt a label by. */
export const LEAST_GAIN = 0.05;

export interface Doubt extends Member {
  /** How likely the label is to be wrong. */
  readonly urgency: number;
  /** What follows "12 rows" in the message of its pattern. */
  readonly kind: string;
}

export type Doubter = (witnesses: {
  readonly model: LabelModel;
  readonly scheme: Scheme;
  readonly corpus: Corpus;
  /** As a file would write it. Among votes, it is the consensus. */
  readonly labelOf: (row: Example) => string | undefined;
  /** To be told of every row how likely its label is to be wrong. Says whether that is enough for a doubt. */
  readonly weigh: (urgency: number, row: Example) => boolean;
}) => Promise<Attempt<Doubt[]>>;
