import type { Prediction } from './models';
import { excerpt } from './phrases';

/** The victim's class that a dataset's label names: by its name in any letter case, or else by its number from 0. */
export function classOf(label: string, { probabilities }: Prediction): string | undefined {
  const classes = Object.keys(probabilities);
  const spelling = label.trim().toLowerCase();
  // A model with one output has the classes "X" and "not X", and a 1 means X.
  const byNumber = classes[1] === `not ${classes[0] ?? ''}` ? classes.toReversed() : classes;
  return (
    classes.find((name) => name.toLowerCase() === spelling) ??
    (/^\d+(\.0+)?$/.test(spelling) ? byNumber[Number(spelling)] : undefined)
  );
}

/** The label that names a class by its number. */
export function numberOf(name: string, prediction: Prediction): number {
  return Object.keys(prediction.probabilities).findIndex((_, index) => classOf(`${index}.0`, prediction) === name);
}

export function describeStrangeLabel(label: string, { probabilities }: Prediction): string {
  const classes = excerpt(Object.keys(probabilities).join(', '), 120);
  return `the label "${excerpt(label, 40)}" is neither a class of the victim (${classes}) nor its number from 0`;
}
