import { declared } from '../failure';
import * as table from './table';
import type { Task } from './task';

export const TASKS: readonly Task[] = Object.values(table);

const BY_NAME = new Map(TASKS.map((task) => [task.name, task]));

export function taskNamed(name: string): Task {
  return declared(BY_NAME.get(name));
}

/** A passage of a file without fields names no task. */
export function taskOf({ task, label }: { readonly task?: string; readonly label?: string }): Task {
  if (task !== undefined) return taskNamed(task);
  return label === undefined ? table.document : table.classification;
}
