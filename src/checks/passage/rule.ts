import type { Assessment } from '../../core/finding';
import type { Options } from '../../core/options';
import type { Labelled } from '../../core/query';
import type { Rule, Signal } from '../../core/signal';

/** A passage, with what the detector found in it. */
export interface Examined
  extends
    Labelled,
    Pick<
      Assessment,
      'detector' | 'score' | 'evidence' | 'contradicted' | 'likelierLabel' | 'rules' | 'isWorthWarning'
    > {
  readonly isAboveThreshold: boolean;
}

/** A rule that sees one passage at a time. It runs on every row and every edit, so it asks no model. */
export interface PassageRule extends Rule {
  /** Whether it can have anything to say under these options. The default is that it can. */
  readonly runsWith?: (options: Options) => boolean;
  /**
   * @param raised the signals of the graver rules.
   * @returns undefined if it has nothing to say, and a `rule` if that is its milder form.
   */
  readonly check: (
    passage: Examined,
    raised: readonly Signal[],
  ) => (Pick<Signal, 'message' | 'brief' | 'spans' | 'suggestion'> & Partial<Pick<Signal, 'rule'>>) | undefined;
}
