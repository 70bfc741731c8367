import type { Task } from './task';

/** Texts without labels, in fields that fit no other task, and the paragraphs of a document. */
export const document: Task = {
  name: 'document',
  title: 'documents',
  slots: [],
  asked: ['text'],
  shared: [],
  isClassified: true,
};
