/** What an export has corrected or quarantined, as a sheet that the supplier can work from. */
import { sort } from 'd3-array';
import { concealed } from '../checks/sensitive/concealing';
import type { Cause } from '../core/decision';
import { isError } from '../core/signal';
import { inert } from '../core/wording/inert';
import { excerpt } from '../core/wording/phrases';
import { csvLine } from '../formats/delimited/write';
import type { Change } from '../scan/export-plan';

/** Programs rely on these: add at the end. */
const COLUMNS = [
  'file',
  'row',
  'id',
  'action',
  'fault',
  'evidence',
  'fix',
  'label',
  'corrected_label',
  'verdict',
  'note',
  'annotator',
  'text',
] as const;

/** A spreadsheet's cell takes 32,767. */
const MOST_CHARACTERS = 2000;

/** For a row that no rule speaks of. */
const BY_CAUSE: Readonly<Partial<Record<Cause, readonly [fault: string, evidence: string, fix: string]>>> = {
  'judged attack': [
    'attack',
    'A reviewer judged that it was tampered with.',
    'Replace the row, and say where it came from.',
  ],
  'judged mislabelled': ['label', 'A reviewer judged its label wrong.', 'Label the row again.'],
  'judged drop': ['drop', 'A reviewer judged it faulty.', 'Replace the row with a new one.'],
  withdrawn: ['withdrawn', 'The annotation tool has it as rejected.', 'None is needed.'],
  unchecked: ['unchecked', 'It could not be checked', 'Mend the row, so that it can be checked.'],
};

/** In the order of the files. Without its byte order mark, Excel would garble all but ASCII. */
export function sheetOf(changes: readonly Change[], nameOf: (file: string) => string): string {
  const ordered = sort(
    changes,
    ({ origin }) => origin.file,
    ({ position }) => position,
  );
  const lines = ordered.map((change) => {
    const { origin, decision, action, text = '' } = change;
    const values = {
      ...origin,
      ...describeFault(change),
      file: nameOf(origin.file),
      action,
      corrected_label: decision.correction,
      verdict: decision.review?.verdict,
      note: decision.review?.note,
      text: excerpt(concealed(text), MOST_CHARACTERS),
    };
    return csvLine(COLUMNS.map((column) => inert(String(values[column] ?? ''))));
  });
  return `\uFEFF${csvLine(COLUMNS)}${lines.join('')}`;
}

function describeFault({
  origin,
  decision,
  signals,
  reason,
  action,
}: Change): Record<'fault' | 'evidence' | 'fix', string> {
  const { cause, open, correction } = decision;
  const isCause = ({ rule, isRedundant }: (typeof signals)[number]): boolean => {
    if (action === 'corrected' || cause === 'judged mislabelled') return rule.isAboutLabel === true;
    if (cause === 'repeated') return isRedundant === true;
    return (
      open.some(({ id }) => id === rule.id) &&
      (cause === 'flagged' ? isError(rule) : cause?.startsWith('judged') === true)
    );
  };
  const causes = signals.filter(isCause);
  const [fault, evidence, fix] = BY_CAUSE[action === 'corrected' ? 'judged mislabelled' : (cause ?? 'unchecked')] ?? [
    '',
    '',
    '',
  ];
  const joined = (parts: readonly string[], separator: string): string => [...new Set(parts)].join(separator);
  const relabel = `${origin.label === undefined ? 'Give it the label' : `Change the label from "${origin.label}" to`} "${correction ?? ''}".`;
  return {
    fault:
      joined(
        causes.map(({ rule }) => rule.id),
        '; ',
      ) || fault,
    evidence:
      joined(
        causes.map(({ message }) => message),
        ' ',
      ) || (cause === 'unchecked' ? `${evidence}: ${concealed(reason ?? '')}.` : evidence),
    fix:
      action === 'corrected'
        ? relabel
        : (cause === 'judged mislabelled'
            ? ''
            : joined(
                causes.map(({ rule }) => rule.remedy),
                ' ',
              )) || fix,
  };
}
