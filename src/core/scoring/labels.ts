import { excerpt } from '../wording/phrases';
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

/** What the `labelMap` option makes of a label. One that it does not list stays as it is. */
export function labelMapper(map: Readonly<Record<string, string>> = {}): (label: string) => string {
  const meanings = new Map(Object.entries(map).map(([label, meaning]) => [plainLabel(label), meaning]));
  return (label) => meanings.get(plainLabel(label)) ?? label;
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
    ? `the labels are numbers, and the victim does not say how its classes (${classes}) are numbered. List the classes from number 0 up in the "labels" option, or give a dataset's numbers their names in "labelMap"`
    : `the label "${excerpt(label, 40)}" is neither a class of the victim (${classes}) nor its number from 0`;
}

export function needsOrder(label: string, answer: Prediction, order: ClassOrder): boolean {
  return numberIn(label) !== undefined && classesByNumber(answer, order) === undefined;
}
