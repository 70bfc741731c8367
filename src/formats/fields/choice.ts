import { Problem } from '../../core/failure';
import { NO_FIELD, type ReadingOptions } from '../../core/options';
import { taskNamed } from '../../core/tasks';
import { classification, document, pair as pairs } from '../../core/tasks/table';
import type { Slot, Task } from '../../core/tasks/task';
import { excerpt, listed, quoted } from '../../core/wording/phrases';
import type { Control } from '../labels/annotation';
import { fieldControl } from '../labels/field-control';
import { layoutOf } from '../layouts';
import type { Layout } from '../layouts/layout';
import type { RowValues } from '../rows/row';
import { guessAnnotations, guessPair, guessTexts } from './guesses';
import { isPosition, isSureTextName, keyIn, plainName } from './names';
import { type FieldSample, isString } from './sample';
import { type Filling, fillingFor, isNamed, recognise, type Recognised, stemOf, unfilledIn } from './slots';

/** Which fields of a dataset's rows hold what. */
export interface Fields {
  readonly task: Task;
  readonly text: readonly string[];
  /** Of those text fields that are more than a plain text. */
  readonly slots: Filling;
  /** The victim reads it after each of the others. If it is a text field too, it is checked after the first of them. */
  readonly pair: string | undefined;
  readonly id: string | undefined;
  /** The name of the `control`. */
  readonly label: string | undefined;
  readonly control: Control | undefined;
  /** Those of the tool that wrote the rows, any of which may be named as the label. */
  readonly controls: readonly Control[];
  readonly annotator: string | undefined;
  readonly item: string | undefined;
  readonly gold: string | undefined;
  /** Of the tool that wrote the rows, if they are known by it. */
  readonly layout: Layout | undefined;
  readonly isTextGuessed: boolean;
  /** What the options left open, in words. */
  readonly guesses: readonly string[];
}

/** The file is sound, but does not seem to be a dataset of texts. */
export class NoRows extends Problem {}

/** Takes the task and the fields that the options name, as the file spells them, and guesses the others. */
export function chooseFields(
  sample: FieldSample,
  rows: readonly RowValues[],
  options: ReadingOptions,
  table?: string,
): Fields {
  const names = [...sample.keys()];
  const layout = layoutOf(names);
  const isUnnamed = names.length > 0 && names.every(isPosition);
  // A name that is given for a whole folder says nothing of a file whose columns have none.
  const spelled = (name: string | undefined): string | undefined => {
    const field = name === undefined ? undefined : withinTable(name, table, names);
    return field === undefined || (isUnnamed && !isPosition(field)) ? undefined : spellingOf(field, names);
  };
  const guesses: string[] = [];
  const choose = (role: string, given: string | undefined, guess: string | undefined): string | undefined => {
    if (given === NO_FIELD) return undefined;
    if (spelled(given) === undefined && guess !== undefined) guesses.push(`${role} "${guess}"`);
    return spelled(given) ?? guess;
  };

  const given = options.field ?? [];
  const isListNamed = given.some((name) => withinTable(name, table, names) === undefined);
  const named = isListNamed ? [] : [...new Set(given.flatMap((name) => spelled(name) ?? []))];
  const chosenTask = options.task === undefined ? undefined : taskNamed(options.task);
  const namedPair = choose('pair', options.pairField, undefined);
  // A field that is said to be the label fills no slot.
  const unlabelled = new Map([...sample].filter(([name]) => name !== spelled(options.labelField)));
  const recognised = chosenTask
    ? { task: chosenTask, filling: withNamed(chosenTask, fillingFor(chosenTask, unlabelled, layout), named) }
    : namedPair === undefined
      ? recognise(unlabelled, layout)
      : undefined;

  const { text, pair, slots, task } =
    (recognised && inSlots(recognised, named, sample)) ??
    asPlainTexts(sample, named, namedPair, options.pairField === undefined && (chosenTask ?? pairs) === pairs, layout);
  if (chosenTask && sample.size > 0) checkFilled(chosenTask, slots, pair, sample);
  const isTextGuessed = named.length === 0;
  if (isTextGuessed && text.length > 0) guesses.push(describeTexts(text, slots, pair));

  const guessed = guessAnnotations(sample, rows, text, layout);
  const answerKey = names.find((name) => !text.includes(name) && isNamed(plainName(name), task?.answerKey));
  const controls = (layout?.controlsIn(rows) ?? []).filter(({ name }) => !text.includes(name));
  const score = (task?.isClassified ?? !task) ? guessed.score : undefined;
  const id = choose('id', options.idField, guessed.id);
  const wanted = choose('label', options.labelField, answerKey ?? controls[0]?.name ?? guessed.label ?? score);
  const annotator = choose('annotator', options.annotatorField, guessed.annotator);
  const gold = choose('gold', options.goldField, guessed.gold === wanted ? undefined : guessed.gold);
  const control =
    wanted === undefined ? undefined : (controlNamed(wanted, controls) ?? fieldControl(wanted, rows, annotator));
  const label = control?.name;
  return {
    task: chosenTask ?? task ?? (label === undefined ? document : classification),
    text,
    slots: task ? slots : optionalAmong(text, recognised),
    pair,
    id,
    label,
    control,
    controls,
    annotator,
    item: guessed.item,
    gold,
    layout,
    isTextGuessed,
    guesses,
  };
}

/** By its name, with or without what leads to that, or by a field that holds its answers. */
function controlNamed(wanted: string, controls: readonly Control[]): Control | undefined {
  return (
    controls.find(({ name }) => plainName(name) === plainName(wanted)) ??
    controls.find(({ fields }) => fields.includes(wanted)) ??
    controls.find(({ name }) => keyIn(name.replace(/\.labels?$/, '')) === plainName(wanted))
  );
}

interface Texts extends Pick<Fields, 'text' | 'pair' | 'slots'> {
  /** Undefined for single texts, whose task depends on whether they have labels. */
  readonly task?: Task;
}

/** Undefined if the fields that are read do not make the task, as when only the prompts of instructions are named. */
function inSlots({ task, filling }: Recognised, named: readonly string[], sample: FieldSample): Texts | undefined {
  if (task.slots.every(({ isOptional }) => isOptional)) return undefined;
  // Alpaca has its whole example once more, as the text that is trained on.
  const whole = [...sample].flatMap(([name, values]) => (isSureTextName(name) && values.some(isString) ? name : []));
  const text = named.length > 0 ? named : [...new Set([...filling.keys(), ...whole])];
  const slots = new Map(
    text.flatMap((field) => {
      const slot = slotIn(filling, field);
      return slot ? [[field, slot] as const] : [];
    }),
  );
  return unfilledIn(task, slots).length === 0 ? { task, text, slots, pair: undefined } : undefined;
}

function asPlainTexts(
  sample: FieldSample,
  named: readonly string[],
  namedPair: string | undefined,
  mayGuessPair: boolean,
  layout: Layout | undefined,
): Texts {
  const textual = new Map([...sample].filter(([name, values]) => name !== namedPair && values.some(isString)));
  const both = named.length === 0 && mayGuessPair ? guessPair(textual, layout) : undefined;
  const text = named.length > 0 ? named : (both ?? guessTexts(textual, [...sample.keys()], layout));
  const pair = namedPair ?? both?.[1];
  if (pair === undefined) return { text, pair, slots: new Map() };
  return { text, pair, task: pairs, slots: fillingFor(pairs, sample, layout) };
}

/** A named field may spell out more or less of its path than the recognised one does. */
function slotIn(filling: Filling, field: string): Slot | undefined {
  return filling.get(field) ?? [...filling].find(([other]) => stemOf(other) === stemOf(field))?.[1];
}

/** A part that its task can do without may be empty also where it is read as a plain text. */
function optionalAmong(text: readonly string[], recognised: Recognised | undefined): Filling {
  const optional = text.filter((field) => recognised && slotIn(recognised.filling, field)?.isOptional);
  return new Map(optional.map((field) => [field, { role: 'text', isOptional: true }]));
}

/** The named fields whose names fit no slot take the free ones, in their order. A context is taken only if one is over. */
function withNamed(task: Task, byName: Filling, named: readonly string[]): Filling {
  if (named.length === 0) return byName;
  const filling = new Map([...byName].filter(([field]) => named.map(stemOf).includes(stemOf(field))));
  const unplaced = named.filter((field) => !slotIn(filling, field));
  const required = unfilledIn(task, filling);
  const optional = task.slots
    .filter((slot) => slot.isOptional && slot.role !== 'system' && ![...filling.values()].includes(slot))
    .slice(0, Math.max(0, unplaced.length - required.length));
  const free = task.slots.filter((slot) => required.includes(slot) || optional.includes(slot));
  for (const [index, field] of unplaced.entries()) {
    const slot = free[index] ?? free.findLast(({ isRepeated }) => isRepeated);
    if (slot) filling.set(field, slot);
  }
  return filling;
}

function checkFilled(task: Task, slots: Filling, pair: string | undefined, sample: FieldSample): void {
  const among = `among: ${excerpt(quoted(sample.keys()), 400)}`;
  if (task === pairs && pair === undefined) {
    throw new Problem(`it cannot be read as ${task.title}. Name the second text with the "pairField" option, ${among}`);
  }
  if (unfilledIn(task, slots).length === 0) return;
  const needed = unfilledIn(task, new Map()).map(({ role, names }) => (names === undefined ? 'messages' : role));
  throw new Problem(
    `it cannot be read as ${task.title}. Name the ${listed(needed)} with the "field" option, in that order, ${among}`,
  );
}

/** Such as `prompt "instruction", answer "output"`. */
export function describeTexts(text: readonly string[], slots: Filling, pair: string | undefined): string {
  if (pair !== undefined && text.includes(pair)) return `the pair ${quoted(text)}`;
  if (slots.size === 0 || pair !== undefined) return `text ${quoted(text)}`;
  const describe = (field: string, slot = slots.get(field)): string =>
    `${slot && slot.names === undefined && slot.role !== 'text' ? 'messages' : (slot?.role ?? 'text')} "${field}"`;
  return text.map((field) => describe(field)).join(', ');
}

/** A path may lead through its table's name. Undefined if it names only the table, which leaves the field open. */
function withinTable(name: string, table: string | undefined, names: readonly string[]): string | undefined {
  const bare = name.replace(/\[\]$/, '');
  const known = [name, bare].find((field) => names.includes(field));
  if (known !== undefined || table === undefined) return known ?? name;
  if (bare === table) return undefined;
  const prefix = [`${table}[].`, `${table}.`].find((start) => name.startsWith(start));
  return prefix === undefined ? name : bare.slice(prefix.length);
}

function spellingOf(name: string, names: readonly string[]): string {
  if (names.includes(name)) return name;
  const alike = names.filter((other) => plainName(other) === plainName(name));
  if (alike.length > 1) {
    throw new Problem(`the field "${name}" could be any of ${quoted(alike)}. Spell it as the file does`);
  }
  return alike[0] ?? name;
}
