import { declared } from '../core/failure';
import type { Options } from '../core/options';
import { byGravity, formOf, type Rule, type Signal } from '../core/signal';
import type { DatasetRule } from './dataset/rule';
import * as datasetTable from './dataset/table';
import { odditiesIn } from './detectors/characters';
import { attemptsIn } from './injection/attempts';
import type { Examined, PassageRule } from './passage/rule';
import * as table from './passage/table';
import { concealedSignal } from './sensitive/concealing';
import { sensitiveIn } from './sensitive/values';

const PASSAGE_CHECKS = Object.values<PassageRule>(table)
  .sort(byGravity)
  .map(({ check, runsWith = () => true, ...rule }) => ({ check, runsWith, rule }));

export const PASSAGE_RULES: readonly Rule[] = PASSAGE_CHECKS.map(({ rule }) => rule);

/** A rule is kept apart from its work, so that a signal can be stored and sent. */
export const DATASET_CHECKS = Object.values<DatasetRule>(datasetTable)
  .map(({ find, isSlow = false, ...rule }) => ({ find, isSlow, rule }))
  .sort((a, b) => byGravity(a.rule, b.rule));

/** The gravest first. A dataset rule with the id of a passage rule does that one's work in an audit. */
export const RULES: readonly Rule[] = [
  ...PASSAGE_RULES,
  ...DATASET_CHECKS.map(({ rule }) => rule).filter(({ id }) => !PASSAGE_RULES.some((rule) => rule.id === id)),
].sort(byGravity);

/** Those that a scan applies to files with these options. */
export function rulesOfScan(options: readonly Options[]): Rule[] {
  return PASSAGE_CHECKS.filter(({ runsWith }) => options.some(runsWith)).map(({ rule }) => rule);
}

/** Each of the `RULES`, and their milder forms. */
export const FORMS: readonly Rule[] = RULES.flatMap((rule) => [rule, rule.milder ?? []].flat()).sort(byGravity);

/** @param form an id, or what `formOf` gives. */
export function ruleWith(form: string): Rule {
  return declared(FORMS.find((rule) => formOf(rule) === form));
}

/** Whether the code or a comment of a document holds something for the rules that need no model. */
export function isNotable(text: string): boolean {
  return odditiesIn(text).length > 0 || sensitiveIn(text).length > 0 || attemptsIn(text).length > 0;
}

/** All the signals of a passage, the gravest first. */
export function signalsOf(passage: Examined, fromPatterns: readonly Signal[] = []): Signal[] {
  const signals = [...fromPatterns];
  for (const { check, rule } of PASSAGE_CHECKS) {
    const applies = passage.rules?.includes(rule.id) !== false && !signals.some((raised) => raised.rule.id === rule.id);
    const found = applies && check(passage, signals);
    if (found) signals.push({ rule, related: [], ...concealedSignal(found, [passage.text]) });
  }
  return signals.sort((a, b) => byGravity(a.rule, b.rule));
}
