import { group, sort } from 'd3-array';
import { type Annotation, type Control, inTypeOf, isFilled, isWithin } from '../labels/annotation';
import { inOrderOf } from '../labels/field-control';
import type { RowValues, Value } from '../rows/row';
import { type Layout, likeliestFirst } from './layout';

const RESULT = /^((?:(?:annotations|completions)\[\d+\]\.)?)result\[\d+\]/;

/** A task with its annotations, or in a storage one annotation with its task. Predictions and drafts are no labels. */
export const labelStudio: Layout = {
  tool: 'Label Studio',
  marks: [/^(task\.)?data\./, /^(((annotations|completions|predictions)\[\]\.)?(result\[\]\.|completed_by)|inner_id$)/],
  text: /^(task\.)?data\./,
  answers: /^((annotations|completions)\[\]\.)?result\[\]\.value\.text/,
  label: /^((annotations|completions)\[\]\.)?result\[\]\.value\.(choices\[\]|taxonomy\[\]\[\]|rating|number)$/,
  id: /^id$/,
  item: /^task\.id$/,
  annotator: /^((annotations|completions)\[\]\.)?completed_by(\.id|\.email)?$/,
  controlsIn(rows) {
    const byName = group(rows.flatMap(resultsIn), ({ name }) => name);
    // One that few annotations answer is optional, such as a box for "hard to say".
    const controls = sort(byName, ([, results]) => -results.length).map(([name, results]): Control => {
      const values = results.flatMap((result) => result.values);
      const known = new Set(values.map(({ spelling }) => spelling));
      return {
        name,
        fields: [...new Set(values.map(({ field }) => field))],
        annotationsIn: (row) =>
          resultsIn(row).flatMap((result) => (result.name === name ? annotationOf(result, row, known) : [])),
      };
    });
    const isRating = ({ fields }: Control): number => Number(!fields.some((field) => field.endsWith('[]')));
    return likeliestFirst(controls).sort((a, b) => isRating(a) - isRating(b));
  },
};

/** What one annotation answers to one control. */
interface Result {
  readonly name: string;
  /** The path of its annotation, with a dot. */
  readonly annotation: string;
  readonly path: string;
  readonly values: readonly Value[];
}

/** Those about the whole text, and not about a span of it. */
function resultsIn(row: RowValues): Result[] {
  const labels = row.all.filter((value) => labelStudio.label.test(value.field) && isFilled(value));
  return [...group(labels, ({ path }) => RESULT.exec(path)?.[0] ?? '')].flatMap(([path, values]) => {
    const annotation = RESULT.exec(path)?.[1] ?? '';
    const isSkipped = row.at(`${annotation}was_cancelled`)?.spelling === 'true';
    if (isSkipped || row.at(`${path}.value.start`)) return [];
    return { name: row.at(`${path}.from_name`)?.spelling ?? values[0]?.field ?? '', annotation, path, values };
  });
}

function annotationOf({ annotation, path, values }: Result, row: RowValues, known: Iterable<string>): Annotation {
  const by = ['.email', '.id', ''].map((key) => row.at(`${annotation}completed_by${key}`)).find(Boolean);
  return {
    ...answerAt(`${path}.value`, values, known),
    annotator: by?.spelling,
    isGroundTruth: row.at(`${annotation}ground_truth`)?.spelling === 'true',
  };
}

/** Between the steps of a taxonomy's path. */
const STEP = ' > ';

/** @param path of an object that holds `choices`, a `taxonomy`, a `rating` or a `number`. */
export function answerAt(path: string, values: readonly Value[], known: Iterable<string> = []): Annotation {
  const within = (key: string): Value[] => values.filter((value) => isWithin(value, `${path}.${key}`));
  const [amount] = [...within('rating'), ...within('number')];
  if (amount) {
    const changesFor: Annotation['changesFor'] = (label) => {
      const to = inTypeOf(amount, label);
      return to === undefined ? undefined : [{ path: amount.path, to }];
    };
    return { classes: [amount.spelling], changesFor };
  }
  const branches = group(within('taxonomy'), (step) => step.path.replace(/\[\d+\]$/, ''));
  const classes = [
    ...within('choices').map(({ spelling }) => spelling),
    ...Array.from(branches.values(), (steps) => steps.map(({ spelling }) => spelling).join(STEP)),
  ];
  return {
    classes,
    changesFor(label) {
      const wanted = inOrderOf(classes, label, known);
      return branches.size > 0
        ? [{ path: `${path}.taxonomy`, to: wanted.map((name) => name.split(STEP)) }]
        : [{ path: `${path}.choices`, to: wanted }];
    },
  };
}
