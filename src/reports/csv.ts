import { inert } from '../core/wording/inert';
import { csvLine } from '../formats/delimited/write';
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
    const whole = recordOf(finding, withText);
    // No column holds the signals, so this one names the gravest error, whatever its rule.
    const record = { ...whole, kind: whole.status === 'flagged' ? whole.signals?.[0]?.rule : undefined };
    return csvLine(COLUMNS.map((column) => String(record[column] ?? '').replace(/[^\t\n]+/g, inert)));
  },
  end: () => '',
});
