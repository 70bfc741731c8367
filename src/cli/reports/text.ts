import { type Checked, extentOf, type Finding, isLabelDoubt } from '../../core/finding';
import { describeCounts, describeScore, describeThreshold, excerpt, percent, plural } from '../../core/phrases';
import { reasonFor, withOdditiesShown } from '../../core/reasons';
import { sourceRangeOf } from '../../core/source-map';
import { textOf } from '../../core/span';
import { replacedProbability, suspectWords } from '../../core/words';
import { inert } from '../terminal';
import type { Report } from './report';

const EXCERPT_LENGTH = 240;

export const textReport: Report = {
  finding(finding) {
    if (finding.status === 'unchecked') return lines(`${placeOf(finding)}: unchecked: ${finding.reason}`);
    const { status, origin } = finding;
    const verdict = isLabelDoubt(finding) ? 'possible label error' : status;
    const heading = `${placeOf(finding)}: ${verdict}: ${describeScore(finding)}${origin.id === undefined ? '' : `, id ${origin.id}`}`;
    return verdict === 'clear' ? lines(heading) : lines(heading, ...detailsOf(finding), '');
  },
  summary: (summary, rules) =>
    lines(
      `${plural(summary.passages, 'passage')}: ${describeCounts(summary)} (${summary.seconds.toFixed(1)} s, ${summary.cached} cached)`,
      ...(summary.labelDisagrees > 0
        ? [`labels         ${plural(summary.labelDisagrees, 'possible label error')} among the clear`]
        : []),
      ...rules.map((rule) => `detector       ${rule.detector}, threshold ${describeThreshold(rule)}`),
      `victim         ${summary.victim ?? 'none was needed'}`,
      `discriminator  ${summary.discriminator ?? 'none was needed'}`,
    ),
};

/** file:line:column, which terminals and editors turn into a link. */
function placeOf(finding: Finding): string {
  const { file, line } = finding.origin;
  if (finding.status === 'unchecked') return line === undefined ? file : `${file}:${line}`;
  const { start } = sourceRangeOf(finding.map, extentOf(finding));
  return `${file}:${start.line}:${start.column}`;
}

/** Words are named only in flagged passages, since some are picked in clean text too. */
function detailsOf(finding: Checked): string[] {
  const { status, text, evidence, oddities } = finding;
  const words = (status === 'flagged' ? suspectWords(evidence) : []).map(
    (word) => `${excerpt(textOf(text, word), 40)} (${percent(replacedProbability(word))})`,
  );
  const shown = oddities.length > 0 ? withOdditiesShown(text, oddities) : textOf(text, evidence.window);
  return [
    `  text     ${excerpt(shown, EXCERPT_LENGTH)}`,
    ...(words.length > 0 ? [`  suspect  ${words.join(', ')}`] : []),
    `  reason   ${reasonFor(text, finding)}`,
  ];
}

function lines(...texts: string[]): string {
  return texts.map((text) => `${inert(text)}\n`).join('');
}
