import type { Checked } from '../../core/finding';
import { sigmoid } from '../../core/models';
import { sourceRangeOf } from '../../core/source-map';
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

function detailsOf({ status, text, map, evidence, detector, threshold }: Checked): object {
  const inCodePoints = ({ start, end }: Span): Span => ({
    start: countCodePoints(text.slice(0, start)),
    end: countCodePoints(text.slice(0, end)),
  });
  return {
    kind: status === 'flagged' ? 'substitution' : undefined,
    detector,
    score: evidence.score,
    threshold,
    text,
    maskedText: evidence.maskedText,
    before: evidence.before,
    after: evidence.after,
    tokens: evidence.suspects.map((token) => ({
      text: textOf(text, token),
      ...inCodePoints(token),
      replaced: sigmoid(token.logOdds),
      ...sourceRangeOf(map, token).start,
    })),
    ...(evidence.windowCount > 1 && { windows: evidence.windowCount, window: inCodePoints(evidence.window) }),
  };
}

/** JSON allows these raw, but some readers end a line at them, and a terminal obeys the others. */
const UNSAFE_RAW = /[\u007f-\u009f\u2028\u2029]/g;

function line(record: object): string {
  return `${JSON.stringify(record).replace(UNSAFE_RAW, unicodeEscape)}\n`;
}
