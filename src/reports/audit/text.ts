/** An audit for a terminal. It opens with the classes and the table of rules, so it is written once all is known. */
import { itemAt } from '../../core/failure';
import { causeOf, hasScore, passageOf, signalsIn } from '../../core/finding';
import { classTable, describeVotes, type Glance, scorecardTable } from '../../core/glance';
import { isErrorAtAnyScore } from '../../core/signal';
import { capitalised, count, excerpt } from '../../core/wording/phrases';
import type { Audit } from '../../scan/audit/audit';
import { type Comparison, describeStandouts } from '../../scan/audit/groups';
import { isSettled } from '../../scan/decide';
import { reasonOf } from '../record';
import type { Report, ReportSettings } from '../report';
import { formatTable } from '../table';
import { textReport, whereIs } from '../text';
import { Worst } from '../../core/worst';
import { describeSettled, outcomesOf, type RuleOutcome } from './outline';

const MOST = { patterns: 3, findings: 10, standouts: 10, causes: 5, classes: 20, annotators: 10, contested: 5 };

export function auditTextReport(settings: ReportSettings, audit: Audit): Report {
  const each = textReport(settings);
  const worst = new Worst<string>(settings.all ? Infinity : MOST.findings);
  const contested = new Worst<string[]>(MOST.contested);
  const causes = new Map<string, number>();
  /** The votes on an item share its text, so one of them stands for all. */
  const listedItems = new Set<string>();
  return {
    count({ findings, decision }) {
      const unchecked = findings.find((finding) => finding.status === 'unchecked');
      if (!unchecked || decision.status !== 'unchecked') return;
      const cause = causeOf(reasonOf(unchecked, settings.withText));
      causes.set(cause, (causes.get(cause) ?? 0) + 1);
    },
    finding(finding, decision) {
      const consensus = passageOf(finding)?.consensus;
      const signal = consensus && signalsIn(finding).find(({ urgency = 0 }) => urgency > 1);
      if (signal && decision.needsVerdict && settings.withText) {
        contested.add(
          [whereIs(finding), `“${excerpt(passageOf(finding)?.text ?? '', 50)}”`, signal.message],
          0,
          -consensus.confidence,
        );
      }
      // A pattern is one line of the table, however many rows it has.
      if (settings.all) worst.add(each.finding(finding, decision), 0, 0);
      else if (finding.status === 'flagged' && hasScore(finding)) {
        const { rule } = itemAt(finding.signals, 0);
        const item = consensus && JSON.stringify([consensus.item, finding.origin.part, rule.id]);
        if (!isSettled(finding, rule.id) && !listedItems.has(item ?? '')) {
          if (item !== undefined) listedItems.add(item);
          worst.add(each.finding(finding, decision), Number(isErrorAtAnyScore(rule)), finding.score);
        }
      }
      return '';
    },
    async end(summary, scan) {
      const rules = outcomesOf(audit, scan).flatMap((outcome) => linesOf(outcome, settings));
      const unchecked = [...causes].sort(([, a], [, b]) => b - a).slice(0, MOST.causes);
      const listed = worst.values();
      return [
        ...describeGlance(audit.glance),
        contested.total > 0 && `The most contested items:\n${formatTable(contested.values())}`,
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

function describeGlance({ classes, remarks, votes }: Glance): string[] {
  const tableOf = ([headings = [], ...rows]: string[][], most: number, what: string): string =>
    formatTable([headings.map((heading) => heading.toUpperCase()), ...rows.slice(0, most)]) +
    (rows.length > most ? `And ${count(rows.length - most)} ${what}. The HTML report has more.\n` : '');
  const sentences = (all: readonly string[]): string => formatTable(all.map((sentence) => [sentence]));
  const cards = votes?.annotators.length
    ? tableOf(scorecardTable(votes.annotators), MOST.annotators, 'more annotators')
    : '';
  return [
    (classes.length > 0 ? tableOf(classTable(classes), MOST.classes, 'smaller classes') : '') + sentences(remarks),
    votes ? sentences([describeVotes(votes)]) + cards : '',
  ];
}

function standoutsIn(groups: Comparison): string {
  if (groups.rates.length === 0) return '';
  const standouts = describeStandouts(groups).slice(0, MOST.standouts);
  return formatTable((standouts.length > 0 ? standouts : [`No ${groups.field} stands out.`]).map((line) => [line]));
}

function linesOf({ rule, standing, reason, patterns }: RuleOutcome, { withText }: ReportSettings): string[][] {
  if (!standing) return [[rule.id, 'not run', capitalised(`${reason ?? ''}.`)]];
  const { rows } = standing;
  const shown = withText ? patterns.slice(0, MOST.patterns).map(({ message }) => message) : [];
  if (shown.length > 0 && patterns.length > shown.length) {
    shown.push(`And ${count(patterns.length - shown.length)} more.`);
  }
  if (reason !== undefined) shown.push(capitalised(`${reason}.`));
  if (shown.length === 0 && rows > 0) shown.push(rule.summary);
  if (rule.caveat !== undefined) shown.push(rule.caveat);
  if (standing.fine + standing.corrected > 0) shown.push(`(${describeSettled(standing)})`);
  const [first = '', ...others] = shown;
  return [[rule.id, count(rows), first], ...others.map((message) => ['', '', message])];
}
