import type { Task } from './task';

/** Texts with labels, in fields that fit no other task. */
export const classification: Task = {
  name: 'classification',
  title: 'texts with labels',
  slots: [],
  asked: ['text'],
  shared: [],
  isClassified: true,
};
