import { Patterns } from '../../checks/dataset/patterns';
import type { Failure } from '../../core/failure';
import type { Options } from '../../core/options';
import type { Rule } from '../../core/signal';
import { Groups } from './groups';

/** What an audit has learnt from the whole dataset, before its passages are checked one by one. */
export interface Audit {
  readonly patterns: Patterns;
  /** Those that ran, the gravest first. */
  readonly rules: readonly Rule[];
  /** By the id of a rule, why it could not run. */
  readonly notRun: Readonly<Record<string, string>>;
  /** The test sets, and how many rows they have. */
  readonly against: { readonly files: readonly string[]; readonly rows: number };
  /** By text, why the rules that need a passage's meaning did not see it. It counts as unchecked. */
  readonly unseen: ReadonlyMap<string, Failure>;
  readonly groups: Groups;
  /** What it changes in each file's options. */
  readonly overrides: Partial<Options>;
  /** Of the classifier that was fitted on the labels, if one was: its encoder, and its share of right answers on rows that it had not seen. */
  readonly labelModel: { readonly embedder: string; readonly accuracy: number } | undefined;
}
