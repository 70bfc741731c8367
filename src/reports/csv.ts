import { inert } from '../core/wording/inert';
import { csvLine } from '../formats/delimited/write';
import { recordOf } from './record';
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
  'rules',
  'score',
  'threshold',
  'verdict',
  'note',
  'reason',
  'text',
  'shortcut',
  'part',
  'patterns',
  'related',
  'outcome',
  'suggested_label',
  'suggested_probability',
  'correction',
  'consensus',
  'confidence',
] as const;

export const csvReport: ReportKind = ({ withText }) => ({
  start: csvLine(COLUMNS),
  finding(finding, decision) {
    const record = recordOf(finding, decision, withText);
    const { signals = [] } = record;
    const suggestion = signals.find((signal) => signal.suggestion)?.suggestion;
    const values = {
      ...record,
      suggested_label: suggestion?.label,
      suggested_probability: suggestion?.probability,
      consensus: record.consensus?.label,
      confidence: record.consensus?.confidence,
      rules: signals.map(({ rule }) => rule).join('; '),
      patterns: signals.flatMap(({ pattern }) => pattern ?? []).join('; '),
      related: signals.flatMap(({ related }) => related.map(({ file, row }) => `${file} row ${row ?? ''}`)).join('; '),
    };
    return csvLine(COLUMNS.map((column) => String(values[column] ?? '').replace(/[^\t\n]+/g, inert)));
  },
  end: () => '',
});
