/** Which task a table's fields make, and which field has which place in it. */
import { greatest } from 'd3-array';
import { TASKS } from '../../core/tasks';
import { type Slot, type Task, TOOL_DEFINITIONS } from '../../core/tasks/task';
import type { Layout } from '../layouts/layout';
import { fieldsWithin, loneMessageOf, messagesAmong } from './chat';
import { isLabelName, keyIn } from './names';
import { isProse } from './prose';
import { type FieldSample, isString } from './sample';

/** By field, in the order of the task's slots. */
export type Filling = ReadonlyMap<string, Slot>;

export interface Recognised {
  readonly task: Task;
  readonly filling: Filling;
}

/** A column, a key or a list of messages that may fill a slot. */
interface Candidate {
  readonly field: string;
  readonly name: string;
  readonly isChat: boolean;
  readonly hasStrings: boolean;
  readonly hasProse: boolean;
}

/** The task that explains the most fields, and of those the most particular. Undefined if the fields are plain texts. */
export function recognise(sample: FieldSample, layout: Layout | undefined): Recognised | undefined {
  const candidates = candidatesIn(sample, layout);
  const fitting = TASKS.filter((task) => requiredIn(task).length > 0)
    .map((task) => ({ task, filling: fill(task, candidates) }))
    .filter(({ task, filling }) => unfilledIn(task, filling).length === 0 && hasSeveralParts(filling));
  const explained = ({ task, filling }: Recognised): number =>
    candidates.filter(({ field, name }) => filling.has(field) || isNamed(name, task.answerKey)).length;
  return greatest(
    fitting,
    (a, b) =>
      explained(a) - explained(b) ||
      requiredIn(a.task).length - requiredIn(b.task).length ||
      b.task.slots.length - a.task.slots.length,
  );
}

/** As far as the names of the fields say. */
export function fillingFor(task: Task, sample: FieldSample, layout: Layout | undefined): Filling {
  return fill(task, candidatesIn(sample, layout));
}

/** The slots that a task cannot do without, and that have no field. */
export function unfilledIn(task: Task, filling: Filling): Slot[] {
  return requiredIn(task).filter((slot) => ![...filling.values()].includes(slot));
}

/** For a field that the first rows did not have. */
export function optionalSlotFor(field: string, { slots }: Task): Slot | undefined {
  return slots.find(({ isOptional, names }) => isOptional && isNamed(keyIn(field), names));
}

/** `messages` of `messages[].content`, and `answers` of `answers.text[]`. */
export function stemOf(field: string): string {
  return field.replace(/(\.text(?=\[\]))?\[.*/, '');
}

/** Whether the first rows have a field, or text within it. */
export function isSampled(field: string, sample: FieldSample): boolean {
  const general = field.replace(/\[\d+\]/g, '[]');
  const isDefinitions = (name: string): boolean =>
    stemOf(name) === general && isNamed(keyIn(general), TOOL_DEFINITIONS.names);
  return fieldsWithin(general).some((name) => sample.has(name)) || [...sample.keys()].some(isDefinitions);
}

export function isNamed(name: string, patterns: string | undefined): boolean {
  return patterns !== undefined && new RegExp(`^(${patterns.replaceAll(' ', '|')})$`).test(name);
}

/** One text by itself is a plain one, whatever its field is called. */
function hasSeveralParts(filling: Filling): boolean {
  return filling.size > 1 || [...filling.values()].some(({ names }) => names === undefined);
}

function requiredIn({ slots }: Task): Slot[] {
  return slots.filter(({ isOptional }) => !isOptional);
}

/** The slots that are required choose first. */
function fill(task: Task, candidates: readonly Candidate[]): Filling {
  const taken = new Map<Candidate, Slot>();
  for (const slot of task.slots.toSorted((a, b) => Number(a.isOptional ?? false) - Number(b.isOptional ?? false))) {
    const free = candidates.filter((candidate) => !taken.has(candidate) && mayFill(candidate, slot, task));
    const fitting =
      slot.names?.split(' ').flatMap((pattern) => free.filter(({ name }) => isNamed(name, pattern))) ??
      free.filter(({ isChat }) => isChat);
    for (const candidate of slot.isRepeated ? fitting : fitting.slice(0, 1)) taken.set(candidate, slot);
  }
  const ordered = [...taken].sort(([, a], [, b]) => task.slots.indexOf(a) - task.slots.indexOf(b));
  return new Map(ordered.map(([{ field }, slot]) => [field, slot]));
}

/** A `target` that holds "positive" is a label, and one that holds sentences an answer. */
function mayFill({ name, hasStrings, hasProse }: Candidate, slot: Slot, task: Task): boolean {
  if (isLabelName(name) || isNamed(name, task.answerKey)) return hasProse;
  return hasStrings || slot.isOptional === true;
}

/** What lies deeper in a row is about the row, unless it is a chat, or a tool's export keeps its texts there. */
function candidatesIn(sample: FieldSample, layout: Layout | undefined): Candidate[] {
  const all = [...sample.keys()];
  const stems = new Set(all.filter((field) => layout?.text.test(field) ?? true).map(stemOf));
  return [...stems].flatMap((stem) => {
    const within = all.filter((field) => stemOf(field) === stem);
    const messages = messagesAmong(
      within.filter((field) => sample.get(field)?.some(isString)),
      all,
    );
    const message = loneMessageOf(stem, all);
    if (messages === undefined && message === undefined && !layout && stem.includes('.')) return [];
    const fields = messages === undefined ? fieldsWithin(stem) : within;
    const strings = fields.flatMap((field) => sample.get(field) ?? []).filter(isString);
    return {
      field: messages ?? stem,
      name: keyIn(message ?? stem),
      isChat: messages !== undefined,
      hasStrings: strings.length > 0,
      hasProse: strings.some(({ spelling }) => isProse(spelling)),
    };
  });
}
