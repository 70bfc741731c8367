/** The classes that a dataset's labels make, and what its words say of them. Neither needs a model. */
import { group, sort, sum } from 'd3-array';
import { amountIn } from '../../../core/classes';
import { type Attempt, isFailure, itemAt } from '../../../core/failure';
import { FEWEST_IN_CLASS, type LabelClass, Scheme } from '../labels/scheme';
import { Votes } from '../labels/votes';
import type { Corpus } from './corpus';
import { type Lesson, WordModel } from './word-model';

export const FEWEST_ROWS = 50;
/** Scores are learnt as this many classes, each of about as many rows. */
const BANDS = 5;

export interface Classes {
  readonly names: readonly string[];
  /** What each is made of: one label, or a band of scores. */
  readonly members: readonly (readonly LabelClass[])[];
  /** The share of the lessons that each has. */
  readonly shares: readonly number[];
  /** A row has one for each of its classes. Every vote on an item has those of the consensus. */
  readonly rows: readonly Lesson[];
}

export interface Words {
  readonly model: WordModel;
  /** What it was taught of a text: each of its labels once. */
  readonly lessonsOf: (text: string) => readonly Lesson[];
  /** What it says of a row's tokens, or of others, had it not been taught that row's text. */
  readonly logitsBeside: (lesson: Lesson, tokens?: Int32Array) => Float64Array;
}

const OBSTACLES: Partial<Record<Scheme['kind'], string>> = {
  none: 'no row has a label. See the "labelField" option',
  answers: 'the labels mark the right answers, and are no classes',
  names: 'the labels are too many to be classes. See the "labelField" and "labelMap" options',
};

export async function classesIn(corpus: Corpus): Promise<Attempt<Classes>> {
  const [scheme, votes] = [await corpus.shared(Scheme.of), await corpus.shared(Votes.of)];
  const reason = OBSTACLES[scheme.kind];
  if (reason !== undefined) return { reason };
  const { slips } = scheme;
  const candidates = scheme.kind === 'scores' ? bandsOf(scheme.classes) : scheme.classes.map((own) => [own]);
  const candidateOf = new Map(candidates.flatMap((members) => members.map((own) => [own, members])));
  const labelled = corpus.rows.flatMap((row) =>
    scheme
      .classesIn(votes.labelOf(row))
      .map((own) => ({ row, members: slips.has(own) ? undefined : candidateOf.get(own) })),
  );
  const groups = [...group(labelled, ({ members }) => members)].flatMap(([members, same]) =>
    members && same.length >= FEWEST_IN_CLASS ? { members, same } : [],
  );
  const total = sum(groups, ({ same }) => same.length);
  if (total < FEWEST_ROWS) return { reason: `it takes ${FEWEST_ROWS} rows with labels` };
  if (groups.length < 2) return { reason: 'the rows have only one class' };
  return {
    names: groups.map(({ members }) => [...new Set([itemAt(members, 0).name, members.at(-1)?.name])].join(' to ')),
    members: groups.map(({ members }) => members),
    shares: groups.map(({ same }) => same.length / total),
    rows: groups.flatMap(({ same }, trueClass) => same.map(({ row }) => ({ row, trueClass }))),
  };
}

function bandsOf(all: readonly LabelClass[]): LabelClass[][] {
  const scores = sort(
    all.filter(({ name }) => amountIn(name) !== undefined),
    ({ name }) => amountIn(name),
  );
  const total = sum(scores, ({ count }) => count);
  let below = 0;
  return [...group(scores, ({ count }) => Math.floor((BANDS * ((below += count) - count / 2)) / total)).values()];
}

export async function wordsIn(corpus: Corpus): Promise<Attempt<Words>> {
  const classes = await corpus.shared(classesIn);
  if (isFailure(classes)) return classes;
  // Most texts have one label, and a list for each would double the memory.
  const byText = new Map<string, Lesson | Lesson[]>();
  const lessonsOf = (text: string): Lesson[] => {
    const known = byText.get(text) ?? [];
    return Array.isArray(known) ? known : [known];
  };
  await corpus.each(classes.rows, (lesson) => {
    const known = lessonsOf(lesson.row.text);
    if (known.at(-1)?.trueClass === lesson.trueClass) return;
    byText.set(lesson.row.text, known.length > 0 ? [...known, lesson] : lesson);
  });
  const model = await WordModel.of([...byText.values()].flat(), classes.names.length, corpus);
  return {
    model,
    lessonsOf,
    logitsBeside: ({ row }, tokens = row.tokens) => model.without(lessonsOf(row.text), () => model.logitsOf(tokens)),
  };
}
