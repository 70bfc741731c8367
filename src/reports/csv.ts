import { csvLine, inert } from '../core/inert';
import { type PassageRecord, recordOf } from './record';
import type { ReportKind } from './report';

/** Programs rely on these: add at the end. */
const COLUMNS = [
  'file',
  'row',
  'line',
  'field',
  'id',
  'label',
  'status',
  'kind',
  'score',
  'threshold',
  'verdict',
  'note',
  'reason',
  'text',
  'shortcut',
] as const satisfies (keyof PassageRecord)[];

export const csvReport: ReportKind = ({ withText }) => ({
  start: csvLine(COLUMNS),
  finding(finding) {
    const record = recordOf(finding, withText);
    return csvLine(COLUMNS.map((column) => String(record[column] ?? '').replace(/[^\t\n]+/g, inert)));
  },
  end: () => '',
});
