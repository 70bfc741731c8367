/** An audit for a terminal. It opens with the table of rules, so it is written once all is known. */
import { itemAt } from '../../core/failure';
import { causeOf, hasScore } from '../../core/finding';
import { isErrorAtAnyScore } from '../../core/signal';
import { capitalised, count } from '../../core/wording/phrases';
import type { Audit } from '../../scan/audit/audit';
import { type Comparison, describeStandouts } from '../../scan/audit/groups';
import { isJudgedFine } from '../../scan/decide';
import { reasonOf } from '../record';
import type { Report, ReportSettings } from '../report';
import { formatTable } from '../table';
import { textReport } from '../text';
import { Worst } from '../../core/worst';
import { outcomesOf, type RuleOutcome } from './outline';

const MOST = { patterns: 3, findings: 10, standouts: 10, causes: 5 };

export function auditTextReport(settings: ReportSettings, audit: Audit): Report {
  const each = textReport(settings);
  const worst = new Worst<string>(settings.all ? Infinity : MOST.findings);
  const causes = new Map<string, number>();
  return {
    count({ findings, decision }) {
      const unchecked = findings.find((finding) => finding.status === 'unchecked');
      if (!unchecked || decision.status !== 'unchecked') return;
      const cause = causeOf(reasonOf(unchecked, settings.withText));
      causes.set(cause, (causes.get(cause) ?? 0) + 1);
    },
    finding(finding, decision) {
      // A pattern is one line of the table, however many rows it has.
      if (settings.all) worst.add(each.finding(finding, decision), 0, 0);
      else if (finding.status === 'flagged' && hasScore(finding)) {
        const { rule } = itemAt(finding.signals, 0);
        if (!isJudgedFine(finding, rule.id)) {
          worst.add(each.finding(finding, decision), Number(isErrorAtAnyScore(rule)), finding.score);
        }
      }
      return '';
    },
    async end(summary, scan) {
      const rules = outcomesOf(audit, summary).flatMap((outcome) => linesOf(outcome, settings));
      const unchecked = [...causes].sort(([, a], [, b]) => b - a).slice(0, MOST.causes);
      const listed = worst.values();
      return [
        formatTable([
          ['RULE', 'ROWS', ''],
          ...rules,
          ...unchecked.map(([cause, rows]) => ['unchecked', count(rows), cause]),
        ]),
        summary.groups && standoutsIn(summary.groups),
        !settings.all &&
          listed.length > 0 &&
          `Flagged, and in no pattern${listed.length < worst.total ? ` (the worst ${count(listed.length)} of ${count(worst.total)})` : ''}:\n`,
        listed.join('').trimEnd() && `${listed.join('').trimEnd()}\n`,
        await each.end(summary, scan),
      ]
        .filter(Boolean)
        .join('\n');
    },
  };
}

function standoutsIn(groups: Comparison): string {
  if (groups.rates.length === 0) return '';
  const standouts = describeStandouts(groups).slice(0, MOST.standouts);
  return formatTable((standouts.length > 0 ? standouts : [`No ${groups.field} stands out.`]).map((line) => [line]));
}

function linesOf({ rule, rows, reason, patterns }: RuleOutcome, { withText }: ReportSettings): string[][] {
  if (rows === undefined) return [[rule.id, 'not run', capitalised(`${reason ?? ''}.`)]];
  const shown = withText ? patterns.slice(0, MOST.patterns).map(({ message }) => message) : [];
  if (shown.length > 0 && patterns.length > shown.length) {
    shown.push(`And ${count(patterns.length - shown.length)} more.`);
  }
  if (reason !== undefined) shown.push(capitalised(`${reason}.`));
  const [first = rows > 0 ? rule.summary : '', ...others] = shown;
  return [[rule.id, count(rows), first], ...others.map((message) => ['', '', message])];
}
