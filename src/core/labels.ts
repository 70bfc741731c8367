import { excerpt } from './phrases';
import type { Prediction } from './prediction';

/**
 * The victim's class that a label names: by its name in any letter case, or else by its number from 0. `#2` is only a
 * number, for where the classes' names are numbers too.
 */
export function classOf(label: string, { probabilities }: Prediction): string | undefined {
  const classes = Object.keys(probabilities);
  // A model with one output has the classes "X" and "not X", and a 1 means X.
  const byNumber = classes[1] === `not ${classes[0] ?? ''}` ? classes.toReversed() : classes;
  const number = /^#?(\d+)$/.exec(plainLabel(label))?.[1];
  return (
    classes.find((name) => plainLabel(name) === plainLabel(label)) ??
    (number === undefined ? undefined : byNumber[Number(number)])
  );
}

export function numberOf(name: string, prediction: Prediction): number {
  return Object.keys(prediction.probabilities).findIndex((_, index) => classOf(`#${index}`, prediction) === name);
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

export function describeStrangeLabel(label: string, { probabilities }: Prediction): string {
  const classes = excerpt(Object.keys(probabilities).join(', '), 120);
  return `the label "${excerpt(label, 40)}" is neither a class of the victim (${classes}) nor its number from 0`;
}
