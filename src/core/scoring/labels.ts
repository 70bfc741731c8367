import { Problem } from '../failure';
import type { Labelled } from '../query';
import { capitalised, excerpt } from '../wording/phrases';
import type { Prediction } from './prediction';

/** The names of a model's outputs, by their numbers from 0. Undefined where it has not said which comes first. */
export type ClassOrder = readonly string[] | undefined;

/**
 * The victim's class that a label names: by its name in any letter case, or else by its number from 0. `#2` is only a
 * number, for where the classes' names are numbers too.
 */
export function classOf(label: string, answer: Prediction, order: ClassOrder): string | undefined {
  const named = Object.keys(answer.probabilities).find((name) => plainLabel(name) === plainLabel(label));
  const number = numberIn(label);
  return named ?? (number === undefined ? undefined : classesByNumber(answer, order)?.[number]);
}

/** In the declared order, or else by the numbers in their names. The order of an answer's keys means nothing. */
export function classesByNumber({ probabilities }: Prediction, declared: ClassOrder): ClassOrder {
  const names = Object.keys(probabilities);
  const orders = [declared ?? [], names.map((_, n) => `LABEL_${n}`), names.map((_, n) => String(n)), ['LABEL_0']];
  return (
    orders
      // A model with one output has the classes "X" and "not X", and a 1 means X.
      .map((order) => (order.length === 1 ? [`not ${order.join()}`, ...order] : order))
      .find((order) => order.length === names.length && names.every((name) => order.includes(name)))
  );
}

export function numberIn(label: string): number | undefined {
  const digits = /^#?(\d+)$/.exec(plainLabel(label))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

type Label = Pick<Labelled, 'label' | 'labelNumber'>;

/**
 * The class of a row. A label that its file stores as a number and names "neg" is the class "NEGATIVE". If its name
 * fits no class, the number counts.
 */
export function classOfRow({ label, labelNumber }: Label, answer: Prediction, order: ClassOrder): string | undefined {
  if (label === undefined) return undefined;
  if (labelNumber === undefined) return classOf(label, answer, order);
  const names = Object.keys(answer.probabilities);
  const [alike, ...others] = names.filter((name) => {
    const [short = '', long = ''] = [name, label].map(plainLabel).sort();
    return short.length > 2 && long.startsWith(short);
  });
  const same = names.find((name) => plainLabel(name) === plainLabel(label));
  return same ?? (others.length === 0 ? alike : undefined) ?? classOf(labelNumber, answer, order);
}

/** The victim's answer, spelled as a label is that names another class. Undefined if that does not show how. */
export function answerLike(label: string, answer: Prediction, order: ClassOrder): string | undefined {
  const named = Object.keys(answer.probabilities).find((name) => plainLabel(name) === plainLabel(label));
  if (named === undefined) {
    const number = classesByNumber(answer, order)?.indexOf(answer.label);
    return /^\d+$/.test(label) && number !== undefined ? String(number) : undefined;
  }
  const cases = [
    (name: string) => name,
    plainLabel,
    (name: string) => name.toUpperCase(),
    (name: string) => capitalised(plainLabel(name)),
  ];
  return cases.find((spell) => spell(named) === label)?.(answer.label);
}

/** What the `labelMap` option makes of a label, by its name or its number. One that it does not list stays as it is, and "-" is none. */
export function labelMapper(map: Readonly<Record<string, string>> = {}): (written: Label) => Label {
  const meanings = new Map(Object.entries(map).map(([label, meaning]) => [plainLabel(label), meaning]));
  const meaningOf = (label: string | undefined): string | undefined => label && meanings.get(plainLabel(label));
  return ({ label, labelNumber }) => {
    const meaning = meaningOf(labelNumber) ?? meaningOf(label);
    if (meaning === '-') return { label: undefined };
    return meaning === undefined && labelNumber !== undefined ? { label, labelNumber } : { label: meaning ?? label };
  };
}

/** A dataset's labels would be matched to the wrong classes. */
export class MisnumberedLabels extends Problem {}

/** Throws if the labels are numbers from 1 that run past the classes, since then each would be taken for the next class. */
export function checkNumbering(labels: readonly string[], answer: Prediction, order: ClassOrder): void {
  const classes = classesByNumber(answer, order) ?? [];
  const numbers = [...new Set(labels.flatMap((label) => numberIn(label) ?? []))].sort((a, b) => a - b);
  const isNumbers = labels.every((label) => numberIn(label) !== undefined || label.startsWith('-'));
  const isPastClasses = (number: number): boolean => classOf(String(number), answer, order) === undefined;
  if (!isNumbers || numbers[0] !== 1 || classes.length < 2 || (classes.includes('1') && !classes.includes('0'))) return;
  if (!numbers.some(isPastClasses)) return;
  const example = classes.map((name, index) => `${index + 1}=${name}`).join();
  throw new MisnumberedLabels(
    `The labels (${excerpt(numbers.join(', '), 60)}) seem to count from 1, and the classifier's classes (${excerpt(classes.join(', '), 120)}) count from 0. Say what each label means with the "labelMap" option${numbers.at(-1) === classes.length ? `, such as ${excerpt(example, 120)}` : ''}.`,
  );
}

/** One spelling for all those of a label. pandas writes 1.0 for 1 in a column that has a gap. */
export function plainLabel(label: string): string {
  return label
    .trim()
    .toLowerCase()
    .replace(/^(-?\d+)\.0+$/, '$1');
}

/** Why a label names no class, as a clause. It does not quote a number, so that all of a file's get one message. */
export function describeStrangeLabel(label: string, answer: Prediction, order: ClassOrder): string {
  const classes = excerpt(Object.keys(answer.probabilities).join(', '), 120);
  return needsOrder(label, answer, order)
    ? `the labels are numbers, and the classifier does not say how its classes (${classes}) are numbered. List the classes from number 0 up in the "labels" option, or give a dataset's numbers their names in "labelMap"`
    : `the label "${excerpt(label, 40)}" is neither a class of the classifier (${classes}) nor its number from 0`;
}

export function needsOrder(label: string, answer: Prediction, order: ClassOrder): boolean {
  return numberIn(label) !== undefined && classesByNumber(answer, order) === undefined;
}
