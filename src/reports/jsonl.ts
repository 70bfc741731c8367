import { jsonLine } from '../core/wording/inert';
import { patternRecordsOf, recordOf } from './record';
import type { ReportKind } from './report';

export const JSONL_VERSION = 1;

export const jsonlReport: ReportKind = ({ withText }) => ({
  finding: (finding, decision) => `${jsonLine({ type: 'passage', ...recordOf(finding, decision, withText) })}\n`,
  end: (summary, { audit }) =>
    [
      ...patternRecordsOf(audit, withText).map((pattern) => ({ type: 'pattern', ...pattern })),
      { type: 'summary', version: JSONL_VERSION, ...summary },
    ]
      .map((record) => `${jsonLine(record)}\n`)
      .join(''),
});
