import { classesOfSet } from '../../core/classes';
import { isLabelName, LABEL_NAMES } from '../fields/names';
import { isProse, isSentence } from '../fields/prose';
import { type Annotation, type Control, inTypeOf, isFilled, isWithin } from '../labels/annotation';
import { unfolded } from '../labels/embedded';
import type { RowValues, Value } from '../rows/row';
import { answerAt } from './label-studio';
import { fieldsIn, isAside, type Layout, likeliestFirst } from './layout';

const OWN = /^(?!(id|annotator(\..*)?|annotation_id|created_at|updated_at|lead_time|agreement)$)/;

/** JSON-MIN and CSV have a row for each annotation: the task's data, its `id`, a column for each control, and the `annotator`. */
export const labelStudioFlat: Layout = {
  tool: 'Label Studio',
  marks: [/^annotation_id$/, /^lead_time$/],
  text: OWN,
  label: new RegExp(`^(${LABEL_NAMES.join('|')})$`, 'i'),
  id: /^id$/,
  item: /^id$/,
  annotator: /^annotator(\.email|\.id)?$/,
  controlsIn(rows) {
    const columnsIn = (some: readonly RowValues[]): string[] => [
      ...new Set(fieldsIn(some).map((field) => field.replace(/[.[].*/, ''))),
    ];
    const afterIds = rows.flatMap((row) => {
      const columns = columnsIn([row]);
      const [from, to] = [columns.indexOf('id') + 1, columns.indexOf('annotator')];
      return from <= to ? columns.slice(from, to) : [];
    });
    // Some versions sort the columns by name, and then do not show which were imported.
    const candidates = afterIds.length > 0 ? [...new Set(afterIds)] : columnsIn(rows).filter((name) => OWN.test(name));
    const controls = candidates.flatMap((name) => {
      const known = new Set(rows.flatMap((row) => annotationIn(row, name).classes));
      const areNames = [...known].filter(isProse).length < Math.max(3, rows.length / 2) && ![...known].some(isSentence);
      const control: Control = { name, fields: [name], annotationsIn: (row) => [annotationIn(row, name, known)] };
      return known.size > 0 && areNames ? control : [];
    });
    // A task that was imported with a `label` keeps it beside the control that replaces it.
    const [first, second, ...rest] = likeliestFirst(controls);
    const isReplaced =
      first?.name === 'label' && second && (isLabelName(second.name) || (afterIds.length > 0 && !isAside(second)));
    return [...(isReplaced ? [second, first] : [first, second]), ...rest].filter((control) => control !== undefined);
  },
};

/** One choice stands by itself, and anything else as the JSON of its result. */
function annotationIn(row: RowValues, column: string, known: Iterable<string> = []): Annotation {
  const isOwn = (value: Value): boolean => isWithin(value, column);
  const values = unfolded(row, isOwn).all.filter((value) => isOwn(value) && isFilled(value));
  const [first] = values;
  if (first && first.path !== column) {
    const path = first.path.startsWith(`${column}[`) ? `${column}[0]` : column;
    const answer = answerAt(path, values.some((value) => value.path === `${path}.start`) ? [] : values, known);
    if (path !== column) return answer;
    return { ...answer, changesFor: (label) => (isOne(label) ? [{ path, to: label }] : answer.changesFor(label)) };
  }
  return {
    classes: first ? [first.spelling] : [],
    changesFor(label) {
      const choices = new Map([['choices', classesOfSet(label, known)]]);
      const to = isOne(label) ? inTypeOf(first ?? { type: 'string' }, label) : choices;
      return to === undefined ? undefined : [{ path: column, to }];
    },
  };

  function isOne(label: string): boolean {
    return classesOfSet(label, known).length === 1;
  }
}
