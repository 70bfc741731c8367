import type { Control } from '../labels/annotation';
import { fieldControl } from '../labels/field-control';
import type { RowValues } from '../rows/row';
import { fieldsIn, type Layout } from './layout';

/** A row's `accept` is what was chosen among its options. Without those, its `label` is what Prodigy proposed. */
export const prodigy: Layout = {
  tool: 'Prodigy',
  marks: [/^(_input_hash|_task_hash|_view_id)$/],
  text: /^text$/,
  answers: /^user_input$/,
  label: /^(label|accept\[\])$/,
  id: /^_task_hash$/,
  item: /^_input_hash$/,
  annotator: /^_(annotator|session)_id$/,
  controlsIn(rows) {
    const fields = fieldsIn(rows);
    const hasChoices = fields.some((field) => field === 'accept[]' || field.startsWith('options[]'));
    if (hasChoices) return [chosen(rows), ...(fields.includes('label') ? [proposed(rows)] : [])];
    return fields.includes('label') ? [proposed(rows)] : [];
  },
};

const ACCEPTED = { path: 'answer', to: 'accept' };

function answerIn(row: RowValues): string {
  return row.at('answer')?.spelling ?? ACCEPTED.to;
}

function chosen(rows: readonly RowValues[]): Control {
  const list = fieldControl('accept[]', rows);
  return {
    ...list,
    annotationsIn(row, text) {
      // A file may join the rows of two recipes.
      if (!row.at('accept[]') && !row.at('options[].id')) return proposed([]).annotationsIn(row, text);
      return list
        .annotationsIn(row, text)
        .map((annotation) =>
          answerIn(row) === ACCEPTED.to
            ? annotation
            : { classes: [], changesFor: (label) => annotation.changesFor(label)?.concat(ACCEPTED) },
        );
    },
  };
}

/** Where every row asks about one label, "reject" is the other class. Where they ask about several, it names none. */
function proposed(rows: readonly RowValues[]): Control {
  const isBinary = new Set(rows.flatMap((row) => row.at('label')?.spelling ?? [])).size === 1;
  return {
    name: 'label',
    fields: ['label'],
    annotationsIn(row) {
      const asked = row.at('label')?.spelling;
      if (asked === undefined) return [];
      const byAnswer = new Map([['accept', asked], ...(isBinary ? [['reject', `not ${asked}`] as const] : [])]);
      const given = byAnswer.get(answerIn(row));
      return [
        {
          classes: given === undefined ? [] : [given],
          changesFor(label) {
            const answer = [...byAnswer].find(([, name]) => name === label)?.[0];
            return answer ? [{ path: 'answer', to: answer }] : [{ path: 'label', to: label }, ACCEPTED];
          },
        },
      ];
    },
  };
}
