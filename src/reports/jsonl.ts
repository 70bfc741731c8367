import { jsonLine } from '../core/inert';
import { recordOf } from './record';
import type { ReportKind } from './report';

const VERSION = 1;

export const jsonlReport: ReportKind = ({ withText }) => ({
  finding: (finding) => `${jsonLine({ type: 'passage', ...recordOf(finding, withText) })}\n`,
  end: (summary) => `${jsonLine({ type: 'summary', version: VERSION, ...summary })}\n`,
});
