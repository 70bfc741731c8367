import type { Task } from './task';

/** Two texts that a classifier reads together, which the `pairField` option names if their names do not. */
export const pair: Task = {
  name: 'pair',
  title: 'pairs of texts',
  slots: [{ role: 'context', names: 'premise', isOptional: true }],
  asked: ['context', 'text'],
  shared: ['context'],
  isClassified: true,
};
