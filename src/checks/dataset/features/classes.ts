/** The classes that a dataset's labels make, and what its words say of them. Neither needs a model. */
import { group, sum } from 'd3-array';
import { type Attempt, isFailure, itemAt } from '../../../core/failure';
import { plainLabel } from '../../../core/scoring/labels';
import type { Corpus } from './corpus';
import { type Lesson, WordModel } from './word-model';

const LIMITS = { fewestRows: 50, fewestInClass: 5, mostClasses: 1000 };

export interface Classes {
  /** As the file first spells them. */
  readonly names: readonly string[];
  /** The share of the rows that each has. */
  readonly shares: readonly number[];
  /** The rows whose label is one of them. */
  readonly rows: readonly Lesson[];
}

export interface Words {
  readonly model: WordModel;
  /** What it was taught of a text: each of its labels once. */
  readonly lessonsOf: (text: string) => readonly Lesson[];
}

export function classesIn(corpus: Corpus): Promise<Attempt<Classes>> {
  const labelled = corpus.rows.filter(({ label, task }) => label !== undefined && task.answerKey === undefined);
  if (labelled.length === 0 && corpus.rows.some(({ label }) => label !== undefined)) {
    return Promise.resolve({ reason: 'the labels mark the right answers, and are no classes' });
  }
  const byLabel = group(labelled, ({ label = '' }) => plainLabel(label));
  const groups = [...byLabel.values()].filter(({ length }) => length >= LIMITS.fewestInClass);
  const total = sum(groups, ({ length }) => length);
  const reason = obstacleTo(labelled.length, groups.length, total);
  if (reason !== undefined) return Promise.resolve({ reason });
  return Promise.resolve({
    names: groups.map((same) => itemAt(same, 0).label?.trim() ?? ''),
    shares: groups.map(({ length }) => length / total),
    rows: groups.flatMap((same, trueClass) => same.map((row) => ({ row, trueClass }))),
  });
}

export async function wordsIn(corpus: Corpus): Promise<Attempt<Words>> {
  const classes = await corpus.shared(classesIn);
  if (isFailure(classes)) return classes;
  // Most texts have one label, and a list for each would double the memory.
  const byText = new Map<string, Lesson | Lesson[]>();
  const lessonsOf = (text: string): Lesson[] => [byText.get(text) ?? []].flat();
  await corpus.each(classes.rows, (lesson) => {
    const known = lessonsOf(lesson.row.text);
    if (known.at(-1)?.trueClass === lesson.trueClass) return;
    byText.set(lesson.row.text, known.length > 0 ? [...known, lesson] : lesson);
  });
  return { model: await WordModel.of([...byText.values()].flat(), classes.names.length, corpus), lessonsOf };
}

function obstacleTo(labelled: number, classes: number, rowsInClasses: number): string | undefined {
  if (labelled === 0) return 'no row has a label. See the "labelField" option';
  if (classes > LIMITS.mostClasses || (rowsInClasses < labelled / 2 && labelled >= LIMITS.fewestRows)) {
    return 'the labels are too many to be classes. See the "labelField" and "labelMap" options';
  }
  if (rowsInClasses < LIMITS.fewestRows) return `it takes ${LIMITS.fewestRows} rows with labels`;
  return classes < 2 ? 'the rows have only one class' : undefined;
}
