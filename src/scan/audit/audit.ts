import { Patterns } from '../../checks/dataset/patterns';
import type { Failure } from '../../core/failure';
import type { Glance } from '../../core/glance';
import type { Options } from '../../core/options';
import type { Consensus, Origin } from '../../core/passage';
import type { Rule } from '../../core/signal';
import type { Split } from '../../core/splits';
import { Groups } from './groups';

/** What an audit has learnt from the whole dataset, before its passages are checked one by one. */
export interface Audit {
  readonly patterns: Patterns;
  /** How long that took. */
  readonly seconds: number;
  /** Those that ran, the gravest first. */
  readonly rules: readonly Rule[];
  /** The ids of those that are for other kinds of data. */
  readonly idle: readonly string[];
  /** By the id of a rule, why it could not run, or not on every row. */
  readonly notRun: Readonly<Record<string, string>>;
  /** The test sets, and how many rows they have. */
  readonly against: { readonly files: readonly string[]; readonly rows: number };
  /** How many rows each has, if there are several. */
  readonly splits: Readonly<Partial<Record<Split, number>>> | undefined;
  /** The files of the test sets, and of the splits that are not for training. */
  readonly heldOut: readonly string[];
  /** By `rowKeyOf`, why the rules that need a row's meaning did not see it. It counts as unchecked. */
  readonly unseen: ReadonlyMap<string, Failure>;
  readonly groups: Groups;
  readonly glance: Glance;
  /** By `rowKeyOf`. Empty unless some rows are votes. */
  readonly consensus: ReadonlyMap<string, Consensus>;
  /** What it changes in each file's options. */
  readonly overrides: Partial<Options>;
  /** Of the classifier that was fitted on the labels, if one was: its encoder, and its share of right answers on rows that it had not seen. */
  readonly labelModel: { readonly embedder: string; readonly accuracy: number } | undefined;
}

export function rowKeyOf({ file, row }: Origin): string {
  return `${row ?? ''} ${file}`;
}
