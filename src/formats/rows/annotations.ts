/** What a row says of its text: its id, its label, and who gave that. */
import { NO_FIELD, type ReadingOptions } from '../../core/options';
import type { Origin } from '../../core/passage';
import type { Fields } from '../fields/choice';
import type { Layout } from '../layouts/layout';
import type { RowValues, Value } from './row';

export type Annotations = Pick<Origin, 'id' | 'label' | 'labelNumber' | 'annotator'>;

/** @param path of the text, since a row may hold a list of texts with a label each. */
export function annotationsOf(row: RowValues, path: string, fields: Fields, options: ReadingOptions): Annotations {
  const valueOf = (field: string | undefined): Value | undefined =>
    field === undefined ? undefined : row.at(beside(path, field));
  const [label, annotator] = [valueOf(fields.label), valueOf(fields.annotator)];
  return {
    id: valueOf(fields.id)?.spelling,
    label: label?.spelling,
    ...(label?.number !== undefined && { labelNumber: label.number }),
    ...(annotator && { annotator: annotator.spelling }),
    ...(fields.layout && byLayout(row, fields.layout, fields.label, options)),
  };
}

/** Beside `rows[2].text`, the field `rows[].label` is `rows[2].label`. */
function beside(path: string, field: string): string {
  const list = field.slice(0, field.lastIndexOf('[].') + 1);
  if (list === '' || !path.replace(/\[\d+\]/g, '[]').startsWith(list)) return field;
  const indices = Array.from(path.match(/\[\d+\]/g) ?? []);
  return field.replaceAll('[]', () => indices.shift() ?? '[]');
}

/** The tool's label, unless the user chose a field that is not the tool's. Several labels of one list make one. */
function byLayout(
  row: RowValues,
  layout: Layout,
  labelField: string | undefined,
  options: ReadingOptions,
): Annotations {
  const isOwn = labelField === undefined || layout.label.test(labelField);
  if (options.labelField === NO_FIELD || !isOwn) return {};
  const accepted = (layout.accepted?.(row.all) ?? row.all).filter(({ type }) => type !== 'null');
  const labels = accepted.filter(({ field }) =>
    options.labelField === undefined ? layout.label.test(field) : field === labelField,
  );
  const listOf = ({ path }: Value): string => path.replace(/(\[\d+\]|\.\d+)$/, '');
  const together = labels.filter((label) => labels[0] && listOf(label) === listOf(labels[0]));
  const annotator = accepted.find(({ field }) => layout.annotator?.test(field));
  return {
    label: [...new Set(together.map(({ spelling }) => spelling))].join(', ') || undefined,
    ...(annotator && { annotator: annotator.spelling }),
  };
}
