import { type Checked, isLabelDoubt, kindOf } from '../../core/finding';
import { sigmoid } from '../../core/models';
import { codePointOf, reasonFor } from '../../core/reasons';
import { placeOf } from '../../core/source-map';
import { countCodePoints, type Span, textOf } from '../../core/span';
import { unicodeEscape } from '../terminal';
import type { Report } from './report';

const VERSION = 1;

/** Programs rely on these fields: add to them, and rename none. docs/cli.md describes each. */
export const jsonlReport: Report = {
  finding: (finding) =>
    line({
      type: 'passage',
      ...finding.origin,
      status: finding.status,
      ...(finding.status === 'unchecked' ? { reason: finding.reason } : detailsOf(finding)),
    }),
  summary: (summary) => line({ type: 'summary', version: VERSION, ...summary }),
};

function detailsOf(finding: Checked): object {
  const { status, text, map, evidence, oddities, detector, score, threshold, calibration } = finding;
  const inCodePoints = ({ start, end }: Span): Span => ({
    start: countCodePoints(text.slice(0, start)),
    end: countCodePoints(text.slice(0, end)),
  });
  const located = (span: Span): object => ({
    text: textOf(text, span),
    ...inCodePoints(span),
    ...placeOf(map, span),
  });
  const characters = oddities.map((oddity) => ({
    ...located(oddity),
    type: oddity.type,
    codePoint: codePointOf(textOf(text, oddity)),
  }));
  const masked = evidence.masking?.suspects.map((token) => ({ ...located(token), replaced: sigmoid(token.logOdds) }));
  return {
    kind: kindOf(finding),
    labelDisagrees: isLabelDoubt(finding) || undefined,
    reason: status === 'flagged' || isLabelDoubt(finding) ? reasonFor(text, finding) : undefined,
    detector,
    score,
    threshold,
    calibration,
    text,
    pair: finding.pair?.text,
    maskedText: evidence.masking?.maskedText,
    before: evidence.before,
    after: evidence.masking?.after,
    tokens: masked ?? [],
    characters: characters.length > 0 ? characters : undefined,
    ...(evidence.windowCount > 1 && { windows: evidence.windowCount, window: inCodePoints(evidence.window) }),
  };
}

/** JSON allows these raw, but some readers end a line at them, and a terminal obeys the others. */
const UNSAFE_RAW = /[\u007f-\u009f\u2028\u2029]/g;

function line(record: object): string {
  return `${JSON.stringify(record).replace(UNSAFE_RAW, unicodeEscape)}\n`;
}
