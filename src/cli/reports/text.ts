import type { Checked, Finding } from '../../core/finding';
import { describeCounts, describeScore, describeShift, excerpt, percent, plural } from '../../core/phrases';
import { sourceRangeOf } from '../../core/source-map';
import { textOf } from '../../core/span';
import { replacedProbability, suspectWords } from '../../core/words';
import { inert } from '../terminal';
import type { Report } from './report';

const EXCERPT_LENGTH = 240;

export const textReport: Report = {
  finding(finding) {
    if (finding.status === 'unchecked') return lines(`${placeOf(finding)}: unchecked: ${finding.reason}`);
    const { status, evidence, threshold, origin } = finding;
    const heading = `${placeOf(finding)}: ${status}: ${describeScore(evidence.score, threshold)}${origin.id === undefined ? '' : `, id ${origin.id}`}`;
    return status === 'clear' ? lines(heading) : lines(heading, ...detailsOf(finding), '');
  },
  summary: (summary) =>
    lines(
      `${plural(summary.passages, 'passage')}: ${describeCounts(summary)} (${summary.seconds.toFixed(1)} s, ${summary.cached} cached)`,
      `victim         ${summary.victim ?? 'none was needed'}`,
      `discriminator  ${summary.discriminator ?? 'none was needed'}`,
    ),
};

/** file:line:column, which terminals and editors turn into a link. */
function placeOf(finding: Finding): string {
  const { file, line } = finding.origin;
  if (finding.status === 'unchecked') return line === undefined ? file : `${file}:${line}`;
  const { start } = sourceRangeOf(finding.map, finding.evidence.window);
  return `${file}:${start.line}:${start.column}`;
}

/** Words are named only in flagged passages, since the top five are picked in clean text too. */
function detailsOf({ text, evidence }: Checked): string[] {
  const words = suspectWords(evidence).map(
    (word) => `${excerpt(textOf(text, word), 40)} (${percent(replacedProbability(word))})`,
  );
  return [
    `  text     ${excerpt(textOf(text, evidence.window), EXCERPT_LENGTH)}`,
    `  suspect  ${words.join(', ')}`,
    `  victim   ${describeShift(evidence.before, evidence.after)} after masking`,
  ];
}

function lines(...texts: string[]): string {
  return texts.map((text) => `${inert(text)}\n`).join('');
}
