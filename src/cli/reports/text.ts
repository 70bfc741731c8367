import { type Checked, extentOf, type Finding, isLabelDoubt } from '../../core/finding';
import { describeCounts, describeScore, describeThreshold, excerpt, percent, plural } from '../../core/phrases';
import { describePlace } from '../../core/passage';
import { describeForecast } from '../../core/progress';
import { reasonFor, withOdditiesShown } from '../../core/reasons';
import { placeOf } from '../../core/source-map';
import { textOf } from '../../core/span';
import { replacedProbability, suspectWords } from '../../core/words';
import { inert } from '../terminal';
import type { Report } from './report';

const EXCERPT_LENGTH = 240;

export const textReport: Report = {
  finding(finding) {
    if (finding.status === 'unchecked') return lines(`${whereIs(finding)}: unchecked: ${finding.reason}`);
    const { status, origin } = finding;
    const verdict = isLabelDoubt(finding) ? 'possible label error' : status;
    const heading = `${whereIs(finding)}: ${verdict}: ${describeScore(finding)}${origin.id === undefined ? '' : `, id ${origin.id}`}`;
    return verdict === 'clear' ? lines(heading) : lines(heading, ...detailsOf(finding), '');
  },
  summary: (summary, rules) =>
    lines(
      `${plural(summary.passages, 'passage')}: ${describeCounts(summary)} (${summary.seconds.toFixed(1)} s, ${summary.cached} cached)`,
      ...(summary.labelDisagrees > 0
        ? [`labels         ${plural(summary.labelDisagrees, 'possible label error')} among the clear`]
        : []),
      ...rules.map((rule) => `detector       ${rule.detector}, threshold ${describeThreshold(rule)}`),
      `victim         ${summary.victim ?? 'none was needed'}${summary.standIn ? ", fitted on a dataset's labels, and not your classifier" : ''}`,
      `discriminator  ${summary.discriminator ?? 'none was needed'}`,
      ...(summary.forecast ? describeForecast(summary.forecast) : []).map(
        ([topic, outcome]) => topic.padEnd(15) + outcome,
      ),
    ),
};

/** file:line:column, which terminals and editors turn into a link. A binary file has rows or cells. */
function whereIs(finding: Finding): string {
  const { file, line } = finding.origin;
  const place = finding.status === 'unchecked' ? undefined : placeOf(finding.map, extentOf(finding));
  if (place) return `${file}:${place.line}:${place.column}`;
  return line === undefined ? [file, describePlace(finding.origin) ?? []].flat().join(', ') : `${file}:${line}`;
}

/** Words are named only in flagged passages, since some are picked in clean text too. */
function detailsOf(finding: Checked): string[] {
  const { status, text, pair, evidence, oddities } = finding;
  const words = (status === 'flagged' ? suspectWords(evidence) : []).map(
    (word) => `${excerpt(textOf(text, word), 40)} (${percent(replacedProbability(word))})`,
  );
  const shown = oddities.length > 0 ? withOdditiesShown(text, oddities) : textOf(text, evidence.window);
  return [
    `  text     ${excerpt(shown, EXCERPT_LENGTH)}`,
    ...(pair ? [`  pair     ${excerpt(pair.text, EXCERPT_LENGTH)}`] : []),
    ...(words.length > 0 ? [`  suspect  ${words.join(', ')}`] : []),
    `  reason   ${reasonFor(text, finding)}`,
  ];
}

function lines(...texts: string[]): string {
  return texts.map((text) => `${inert(text)}\n`).join('');
}
