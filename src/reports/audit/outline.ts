/** What the reports, a review and an export all say of the rules. */
import { group } from 'd3-array';
import { FORMS } from '../../checks';
import { formOf, type Pattern, type Rule } from '../../core/signal';
import { SPLITS } from '../../core/splits';
import { count, listed, type Outcomes, percent, plural } from '../../core/wording/phrases';
import type { Audit } from '../../scan/audit/audit';
import type { Scan } from '../../scan/scan';
import type { Settled } from '../../scan/tally';

/** Of a rule or a pattern. */
export interface Standing extends Settled {
  /** Those with its signal that were not judged fine. The corrected are among them, as they were delivered wrong. */
  readonly rows: number;
}

export interface RuleOutcome {
  readonly rule: Rule;
  /** Undefined if it did not run. */
  readonly standing: Standing | undefined;
  /** Why not, or why not on every row. */
  readonly reason: string | undefined;
  /** The largest first, without those that were judged fine. */
  readonly patterns: readonly (Pattern & Standing)[];
}

/** Of every rule for this kind of data, the gravest first, so that what was not checked shows too. */
export function outcomesOf({ rules, idle, notRun, patterns }: Audit, { tally }: Scan): RuleOutcome[] {
  const standingOf = (key: string | number, rows = 0): Standing => {
    const { fine = 0, corrected = 0 } = tally.settled.get(key) ?? {};
    return { rows: rows - fine, fine, corrected };
  };
  const standing = patterns.found.map((pattern) => ({ ...pattern, ...standingOf(pattern.id, pattern.rows) }));
  const byRule = group(
    standing.filter(({ rows }) => rows > 0),
    ({ rule }) => rule.id,
  );
  return FORMS.filter(({ id }) => !idle.includes(id) || id in notRun).flatMap((rule): RuleOutcome | [] => {
    const [hasRun, form] = [rules.some(({ id }) => id === rule.id), formOf(rule)];
    const rows = tally.signals.get(form)?.rows;
    // A milder form has a line only where it has rows, and its rule's line says what did not run.
    if (form !== rule.id) {
      return rows ? { rule, standing: standingOf(form, rows), reason: undefined, patterns: [] } : [];
    }
    return {
      rule,
      standing: hasRun ? standingOf(form, rows) : undefined,
      reason: notRun[rule.id] ?? (hasRun ? undefined : 'it was not asked for'),
      patterns: byRule.get(rule.id) ?? [],
    };
  });
}

/** Such as "3 of them corrected, and 2 more judged fine". Empty without a verdict. */
export function describeSettled({ rows, fine, corrected }: Standing): string {
  const parts = [
    ...(corrected > 0 ? [corrected === rows ? 'corrected' : `${count(corrected)} of them corrected`] : []),
    ...(fine > 0 ? [`${count(fine)} ${rows > 0 ? 'more ' : ''}judged fine`] : []),
  ];
  return parts.join(', and ');
}

/** What the rows were taken for, and what they were compared with. */
export function describeDataset({ tally, audit }: Scan): Outcomes {
  const { splits, against } = audit ?? {};
  const sizes = SPLITS.flatMap((split) => (splits?.[split] ? `${split} ${count(splits[split])}` : []));
  const lines: Outcomes = [
    ['read as', listed(Array.from(tally.tasks, ({ title }) => title))],
    ['splits', sizes.join(', ')],
    ['compared with', against?.files[0] ? `${listed(against.files)} (${plural(against.rows, 'row')})` : ''],
  ];
  return lines.filter(([, outcome]) => outcome !== '');
}

/** What a review or an export goes by. */
export function describeRules(scan: Scan): Outcomes {
  const detectors = Array.from(scan.criteria.values(), ({ detector }) => detector);
  const victims = new Set([...scan.checkers].flatMap(({ models }) => models.victim?.name ?? []));
  const isScored = scan.rules.some(({ isByScore }) => isByScore);
  const demonstration = [...scan.checkers].some(({ isDemonstration }) => isDemonstration)
    ? ', which is only a demonstration'
    : '';
  return [
    ['rules', scan.rules.map(({ id }) => id).join(', ')],
    ...Object.entries(scan.audit?.notRun ?? {}).map(([id, reason]) => ['not run', `${id}: ${reason}`] as const),
    ...(isScored ? [['detector', [...new Set(detectors)].join(', ')] as const] : []),
    ...(victims.size > 0 ? [['classifier', [...victims].join(', ') + demonstration] as const] : []),
    ...describeDataset(scan),
  ];
}

export function describeLabelModel({ labelModel }: Audit): string | undefined {
  return (
    labelModel &&
    `a classifier on the words and on ${labelModel.embedder} gets ${percent(labelModel.accuracy)} right, of rows that it has not seen`
  );
}
