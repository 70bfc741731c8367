import type { Layout } from './layout';

const ANNOTATION = /^(annotations|completions)\[\d+\]\./;

/** A task with its annotations, or in a storage one annotation with its task. Predictions and drafts are no labels. */
export const labelStudio: Layout = {
  tool: 'Label Studio',
  marks: [/^(task\.)?data\./, /^(((annotations|completions|predictions)\[\]\.)?(result\[\]\.|completed_by)|inner_id$)/],
  text: /^(task\.)?data\./,
  answers: /^((annotations|completions)\[\]\.)?result\[\]\.value\.text/,
  label: /^((annotations|completions)\[\]\.)?result\[\]\.value\.(choices\[\]|taxonomy\[\]\[\]|rating)$/,
  id: /^id$/,
  annotator: /^((annotations|completions)\[\]\.)?completed_by(\.id|\.email)?$/,
  /** Of several annotations, the ground truth counts, or else the first that was not skipped. */
  accepted(row) {
    const annotationOf = ({ path }: { path: string }): string => ANNOTATION.exec(path)?.[0] ?? '';
    const marked = (key: string): string[] =>
      row.filter((value) => value.path === annotationOf(value) + key && value.spelling === 'true').map(annotationOf);
    const skipped = marked('was_cancelled');
    const labelled = row.filter(({ field }) => labelStudio.label.test(field)).map(annotationOf);
    const chosen = [...marked('ground_truth'), ...labelled].find((annotation) => !skipped.includes(annotation));
    return row.filter((value) => annotationOf(value) === chosen);
  },
};
