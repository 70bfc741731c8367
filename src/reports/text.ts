import { type Checked, describeStatus, extentOf, type Finding, hasScore, restsOnDoubt, scopeOf } from '../core/finding';
import { describeOrigin } from '../core/passage';
import { describeReview, describeVerdicts } from '../core/review';
import { replacedProbability, suspectWords } from '../core/scoring/words';
import { describeSignOff } from '../core/sign-off';
import { placeOf } from '../core/source-map';
import { applyEdits, textOf } from '../core/span';
import { describeOutcomes, describeTotals } from '../core/totals';
import { inert } from '../core/wording/inert';
import { count, describeScore, describeThreshold, excerpt, percent } from '../core/wording/phrases';
import { describeForecast } from '../core/wording/progress';
import { reasonFor } from '../core/wording/reasons';
import { describeDataset, describeLabelModel } from './audit/outline';
import { recordOf } from './record';
import type { ReportKind } from './report';
import { describeShortcuts, describeVictim } from './summary';

const EXCERPT_LENGTH = 240;

export const textReport: ReportKind = ({ withText }) => ({
  finding(finding, decision) {
    const { id, verdict, note, shortcut, reason = '' } = recordOf(finding, decision, withText);
    const judged = verdict ? `, ${describeReview(decision.review) ?? ''}` : '';
    if (finding.status === 'unchecked') return lines(`${whereIs(finding)}: unchecked: ${reason}${judged}`);
    const outcome = describeStatus(finding);
    const early = shortcut ? `, stopped early (${shortcut})` : '';
    const heading = `${whereIs(finding)}: ${outcome}: ${hasScore(finding) ? describeScore(finding) : (finding.signals[0]?.rule.id ?? '')}${id === undefined ? '' : `, id ${id}`}${early}${judged}`;
    if (outcome === 'clear' || verdict === 'fine' || !withText) return lines(heading);
    return lines(heading, ...describeFinding(finding), ...(note === undefined ? [] : [`  note     ${note}`]), '');
  },
  end(summary, scan) {
    const { criteria, tally, audit, leftOut } = scan;
    const facts: (readonly [string, string | false | undefined])[] = [
      ...(summary.signOff ? describeSignOff(summary.signOff) : []),
      ['an export', audit !== undefined && describeOutcomes(tally.totals)],
      ...describeDataset(scan),
      ...leftOut.lines.map((line) => ['left out', line] as const),
      ['fast', describeShortcuts(summary)],
      ['verdicts', summary.verdicts && describeVerdicts(summary.verdicts)],
      ...Array.from(
        criteria.values(),
        (criterion) => ['detector', `${criterion.detector}, threshold ${describeThreshold(criterion)}`] as const,
      ),
      ['labels', audit && describeLabelModel(audit)],
      ['classifier', describeVictim(summary)],
      ['discriminator', summary.discriminator ?? 'none was needed'],
      ['language model', summary.languageModel],
      ...(summary.forecast ? describeForecast(summary.forecast) : []),
    ];
    return lines(
      `${describeTotals(tally.totals)} (${summary.seconds.toFixed(1)} s, ${count(summary.cached)} texts cached)`,
      ...facts.flatMap(([topic, outcome]) => (outcome ? topic.padEnd(15) + outcome : [])),
    );
  },
});

/** file:line:column, which terminals and editors turn into a link. A binary file has rows or cells. */
export function whereIs(finding: Finding): string {
  const { file, member, line } = finding.origin;
  const place = finding.status === 'unchecked' ? undefined : placeOf(finding.map, extentOf(finding));
  if (place) return `${file}:${place.line}:${place.column}`;
  return line === undefined || member !== undefined ? describeOrigin(finding.origin) : `${file}:${line}`;
}

/** Words are named only in flagged passages, since some are picked in clean text too. */
export function describeFinding(finding: Checked, length = EXCERPT_LENGTH): string[] {
  const { status, text, pair, evidence, signals, origin } = finding;
  const isByWords = status === 'flagged' && hasScore(finding) && !restsOnDoubt(finding);
  const words = (isByWords ? suspectWords(evidence) : []).map(
    (word) => `${excerpt(textOf(text, word), 40)} (${percent(replacedProbability(word))})`,
  );
  const { start, end } = scopeOf(finding);
  const place = extentOf(finding).start;
  const from = place - start < length / 2 ? start : place - Math.floor(length / 6);
  const names = (signals[0]?.spans ?? []).flatMap(({ name, ...span }) =>
    name === undefined ? [] : { start: span.start - from, end: span.end - from, replacement: `⟨${name}⟩` },
  );
  const shown = (from > start ? '…' : '') + applyEdits(text.slice(from, end), names).toWellFormed();
  return [
    `  ${(origin.part ?? 'text').padEnd(9)}${excerpt(shown, length)}`,
    ...(pair ? [`  pair     ${excerpt(pair.text, length)}`] : []),
    ...signals.flatMap(({ twin }) => (twin ? `  twin     ${excerpt(twin.join(''), length)}` : [])),
    ...(words.length > 0 ? [`  suspect  ${words.join(', ')}`] : []),
    `  reason   ${reasonFor(finding)}`,
  ];
}

function lines(...texts: string[]): string {
  return texts.map((text) => `${inert(text)}\n`).join('');
}
