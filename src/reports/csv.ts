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

export const csvReport: ReportKind = ({ withText }, audit) => ({
  start: csvLine([...COLUMNS, ...(audit ? ['rules', 'patterns', 'related'] : [])]),
  finding(finding) {
    const whole = recordOf(finding, withText);
    // This column names the gravest error, whatever its rule.
    const record = { ...whole, kind: whole.status === 'flagged' ? whole.signals?.[0]?.rule : undefined };
    const { signals = [] } = whole;
    const ofAudit = [
      signals.map(({ rule }) => rule),
      signals.flatMap(({ pattern }) => pattern ?? []),
      signals.flatMap(({ related }) => related.map(({ file, row }) => `${file} row ${row ?? ''}`)),
    ].map((values) => values.join('; '));
    const cells = [...COLUMNS.map((column) => String(record[column] ?? '')), ...(audit ? ofAudit : [])];
    return csvLine(cells.map((cell) => cell.replace(/[^\t\n]+/g, inert)));
  },
  end: () => '',
});
