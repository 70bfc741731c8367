import { declared } from '../core/failure';
import { byGravity, type Rule, type Signal } from '../core/signal';
import type { Examined, PassageRule } from './passage/rule';
import * as table from './passage/table';

const PASSAGE_CHECKS = Object.values<PassageRule>(table)
  .sort(byGravity)
  .map(({ check, ...rule }) => ({ check, rule }));

/** The gravest first. */
export const RULES: readonly Rule[] = PASSAGE_CHECKS.map(({ rule }) => rule);

export function ruleWith(id: string): Rule {
  return declared(RULES.find((rule) => rule.id === id));
}

/** All the signals of a passage, the gravest first. */
export function signalsOf(passage: Examined, fromPatterns: readonly Signal[] = []): Signal[] {
  const signals = [...fromPatterns];
  for (const { check, rule } of PASSAGE_CHECKS) {
    const found = check(passage, signals);
    if (found) signals.push({ rule, related: [], ...found });
  }
  return signals.sort((a, b) => byGravity(a.rule, b.rule));
}
