import { group } from 'd3-array';
import { classesOfSet } from '../../core/classes';
import { isRemarkName } from '../fields/names';
import { isSentence } from '../fields/prose';
import { type Annotation, type Control, isFilled } from '../labels/annotation';
import { Literal } from '../labels/change';
import { unfolded } from '../labels/embedded';
import { fieldControl } from '../labels/field-control';
import type { RowValues, Value } from '../rows/row';
import { type Layout, likeliestFirst } from './layout';

/** A form of Crowd HTML may give all its answers as JSON in this one column. */
const ALL_ANSWERS = 'Answer.taskAnswers';

/** A batch's results, with a row for each assignment. */
export const mechanicalTurk: Layout = {
  tool: 'Mechanical Turk',
  marks: [/^HIT[ _]?Id$/i, /^(Input|Answer)\./i],
  text: /^Input\./i,
  answers: /^Answer\./i,
  label: /^Answer\./i,
  id: /^Assignment[ _]?Id$/i,
  item: /^HIT[ _]?Id$/i,
  annotator: /^Worker[ _]?Id$/i,
  hasShortRows: true,
  isWithdrawn: (row) =>
    row.all.some(
      ({ field, spelling }) => /^Assignment[ _]?Status$/i.test(field) && /^rejected$/i.test(spelling.trim()),
    ),
  controlsIn(given) {
    const rows = given.map(withAllAnswers);
    const answers = rows.flatMap((row) => row.all.filter((value) => /^Answer\./i.test(value.field) && isFilled(value)));
    const columns = [...group(answers, ({ path }) => path.replace(/\[\d+\]$/, ''))].filter(
      ([path, values]) => !isRemarkName(path) && !/feedback/i.test(path) && !values.some(isWritten),
    );
    const questionOf = ([path, values]: (typeof columns)[number]): string =>
      values.every(isTick) ? boxAt(path).question : path;
    const controls = Array.from(group(columns, questionOf), ([question, own]): Control => {
      const fields = own.map(([path]) => path);
      const [first = ''] = fields;
      const plain = fields.length === 1 ? fieldControl(first, rows) : undefined;
      return {
        name: (plain ? first : question).replace('.taskAnswers[0]', ''),
        fields,
        annotationsIn: (row, text) =>
          plain?.annotationsIn(withAllAnswers(row), text) ?? [ticked(withAllAnswers(row), fields)],
      };
    });
    return likeliestFirst(controls);
  },
};

function withAllAnswers(row: RowValues): RowValues {
  return row.at(ALL_ANSWERS) ? unfolded(row, ({ field }) => field === ALL_ANSWERS) : row;
}

function isWritten({ spelling }: Value): boolean {
  return isSentence(spelling);
}

function isTick({ spelling }: Value): boolean {
  return /^(true|false)$/i.test(spelling);
}

/** Each button or box has a column: `Answer.topic.price`, or `Answer.price.on` if it has no value of its own. */
function boxAt(path: string): { question: string; name: string } {
  const steps = path.replace(/\.on$/, '').split('.');
  return { name: steps.pop() ?? '', question: steps.join('.') };
}

function ticked(row: RowValues, paths: readonly string[]): Annotation {
  const boxes = paths.map((path) => {
    const spelling = row.at(path)?.spelling ?? '';
    return { path, name: boxAt(path).name, spelling, isOn: /^true$/i.test(spelling) };
  });
  return {
    classes: boxes.flatMap(({ name, isOn }) => (isOn ? name : [])),
    changesFor(label) {
      const wanted = classesOfSet(label);
      if (!wanted.every((name) => boxes.some((box) => box.name === name))) return undefined;
      return boxes
        .filter(({ name, isOn }) => isOn !== wanted.includes(name))
        .map(({ path, spelling, isOn }) => ({ path, to: new Literal(inCaseOf(spelling, String(!isOn))) }));
    },
  };
}

function inCaseOf(model: string, word: string): string {
  if (!/^[A-Z]/.test(model)) return word;
  return model === model.toUpperCase() ? word.toUpperCase() : word.charAt(0).toUpperCase() + word.slice(1);
}
