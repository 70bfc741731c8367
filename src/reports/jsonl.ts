import { jsonLine } from '../core/inert';
import { recordOf } from './record';
import type { ReportKind } from './report';

export const JSONL_VERSION = 1;

export const jsonlReport: ReportKind = ({ withText }) => ({
  finding: (finding) => `${jsonLine({ type: 'passage', ...recordOf(finding, withText) })}\n`,
  end: (summary) => `${jsonLine({ type: 'summary', version: JSONL_VERSION, ...summary })}\n`,
});
