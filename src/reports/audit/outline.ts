/** What the text and the HTML report both say of an audit. */
import { group } from 'd3-array';
import { RULES } from '../../checks';
import type { Pattern, Rule } from '../../core/signal';
import { percent } from '../../core/wording/phrases';
import type { Audit } from '../../scan/audit/audit';
import type { Summary } from '../summary';

export interface RuleOutcome {
  readonly rule: Rule;
  /** Undefined if it did not run. */
  readonly passages: number | undefined;
  /** Why not. */
  readonly reason: string | undefined;
  /** The largest first. */
  readonly patterns: readonly Pattern[];
}

/** Of every rule, the gravest first, so that what was not checked shows too. */
export function outcomesOf({ rules, notRun, patterns }: Audit, { signals }: Summary): RuleOutcome[] {
  const byRule = group(patterns.found, ({ rule }) => rule.id);
  return RULES.map((rule) => ({
    rule,
    passages: rules.includes(rule) ? (signals[rule.id] ?? 0) : undefined,
    reason: rules.includes(rule) ? undefined : (notRun[rule.id] ?? 'it was not asked for'),
    patterns: byRule.get(rule.id) ?? [],
  }));
}

export function describeLabelModel({ labelModel }: Audit): string | undefined {
  return (
    labelModel &&
    `a classifier on ${labelModel.embedder} gets ${percent(labelModel.accuracy)} right, of rows that it has not seen`
  );
}
