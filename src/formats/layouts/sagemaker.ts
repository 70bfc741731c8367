import { sort } from 'd3-array';
import { type Control, whole } from '../labels/annotation';
import { type Change, Literal } from '../labels/change';
import { inOrderOf } from '../labels/field-control';
import type { RowValues } from '../rows/row';
import { fieldsIn, type Layout } from './layout';

/** The output manifest of a Ground Truth job. A label's field is named after the job. It has no id, and names no worker. */
export const sageMaker: Layout = {
  tool: 'SageMaker Ground Truth',
  marks: [/^source$/, /-metadata\./],
  text: /^source$/,
  label: /-metadata\.(class-name|class-map\.\d+)$/,
  /** A chained job corrects those before it, so the last comes first. */
  controlsIn(rows) {
    const fields = fieldsIn(rows).filter((field) => sageMaker.label.test(field));
    const jobs = new Set(fields.map((field) => field.replace(/-metadata\..*/, '')));
    const dateOf = (job: string): string =>
      rows.map((row) => row.at(`${job}-metadata.creation-date`)?.spelling).find(Boolean) ?? '';
    return sort(jobs, dateOf)
      .reverse()
      .map((job) =>
        controlOf(
          job,
          fields.filter((field) => field.startsWith(`${job}-metadata.`)),
        ),
      );
  },
};

function controlOf(job: string, fields: readonly string[]): Control {
  const [single, several, confidences] = ['class-name', 'class-map', 'confidence-map'].map(
    (key) => `${job}-metadata.${key}`,
  ) as [string, string, string];
  /** A class is written by its name and its number, which only the rows that have it show. */
  const numbers = new Map<string, string>();
  const changesFor = (row: RowValues, classes: readonly string[], label: string): Change[] | undefined => {
    const named = row.at(single) ? [label] : inOrderOf(classes, label, numbers.keys());
    const own = whole(named.map((name) => numbers.get(name)));
    if (!own || classes.length === 0) return undefined;
    if (row.at(single)) {
      return [
        { path: single, to: label },
        { path: job, to: new Literal(own.join()) },
      ];
    }
    const confidenceOf = (number: string): Literal =>
      new Literal(row.at(`${confidences}.${number}`)?.spelling ?? '1.0');
    const hasConfidences = row.all.some(({ path }) => path.startsWith(confidences));
    return [
      { path: job, to: own.map((number) => new Literal(number)) },
      { path: several, to: new Map(own.map((number, index) => [number, named[index] ?? ''])) },
      ...(hasConfidences
        ? [{ path: confidences, to: new Map(own.map((number) => [number, confidenceOf(number)])) }]
        : []),
    ];
  };
  return {
    name: job,
    fields,
    annotationsIn(row) {
      const given = row.all.filter(({ path }) => path === single || path.startsWith(`${several}.`));
      for (const { path, spelling } of given) {
        const number = path === single ? row.at(job)?.spelling : path.slice(several.length + 1);
        if (number !== undefined) numbers.set(spelling, number);
      }
      const classes = given.map(({ spelling }) => spelling);
      return [{ classes, changesFor: (label) => changesFor(row, classes, label) }];
    },
  };
}
