import type { ReportFormat } from '../core/options';
import { auditTextReport } from './audit/text';
import { csvReport } from './csv';
import { htmlReport } from './html/report';
import { jsonlReport } from './jsonl';
import type { ReportKind } from './report';
import { sarifReport } from './sarif/report';
import { textReport } from './text';

export const REPORTS: Readonly<Record<ReportFormat, ReportKind>> = {
  text: (settings, audit) => (audit ? auditTextReport(settings, audit) : textReport(settings)),
  jsonl: jsonlReport,
  csv: csvReport,
  sarif: sarifReport,
  html: htmlReport,
};
