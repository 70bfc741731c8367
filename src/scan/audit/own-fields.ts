/** One list may name the fields of the data and those of its test set. Each file is read by the ones that it has. */
import { isFailure } from '../../core/failure';
import type { ReadingOptions } from '../../core/options';
import { isHeldOut } from '../../core/splits';
import type { Fields } from '../../formats/fields/choice';
import { plainName } from '../../formats/fields/names';
import type { FieldSample } from '../../formats/fields/sample';
import { isSampled } from '../../formats/fields/slots';
import { entriesIn, type Input } from '../input';

export interface FirstTable {
  readonly fields: Fields;
  readonly sample: FieldSample;
  /** Whether other tables may follow it, which have fields of their own. */
  readonly isOneOfSeveral: boolean;
}

/** By file, what to change in the options of those that lack a named field. A name that no file has is left to be an error. */
export async function ownFieldsOf(
  inputs: readonly Input[],
  testSets: readonly Input[],
  optionsFor: (file: string) => ReadingOptions,
): Promise<Map<string, ReadingOptions>> {
  const all = [...inputs, ...testSets];
  const tables = new Map<Input, FirstTable>();
  for (const input of all.length > 1 ? all : []) {
    const { task, ...options } = optionsFor(input.file);
    const table = (options.field ?? options.pairField ?? task) ? await firstTableOf(input, options) : undefined;
    if (table && !table.isOneOfSeveral) tables.set(input, table);
  }
  const heldIn = ({ fields, sample }: FirstTable): string[] => fields.text.filter((field) => isSampled(field, sample));
  const held = new Set([...tables.values()].flatMap(heldIn).map(plainName));

  const changes = new Map<string, ReadingOptions>();
  for (const [input, table] of tables) {
    const { task, text, pair, isTextGuessed } = table.fields;
    const isTest = testSets.includes(input) || isHeldOut(input.split);
    const isOwn = (field: string): boolean => isSampled(field, table.sample);
    const field = text.filter((name) => isOwn(name) || !(isTest || held.has(plainName(name))));
    const lacksPair = isTest && pair !== undefined && !isOwn(pair);
    const isNarrowed = !isTextGuessed && field.length < text.length && (isTest || field.length > 0);
    const isOtherTask = testSets.includes(input) && optionsFor(input.file).task !== task.name;
    if (isNarrowed || lacksPair || isOtherTask) {
      changes.set(input.file, {
        ...(isNarrowed && { field }),
        ...(lacksPair && { pairField: undefined }),
        ...(isTest && { task: undefined }),
      });
    }
  }
  return changes;
}

/** Undefined for a file without fields. */
export async function firstTableOf(input: Input, options: ReadingOptions): Promise<FirstTable | undefined> {
  let table: Pick<FirstTable, 'fields' | 'sample'> | undefined;
  const onFields = (fields: Fields, sample: FieldSample): void => void (table ??= { fields, sample });
  for await (const entry of entriesIn(input, options, { onFields, isGlimpse: true })) {
    const isOneOfSeveral = !isFailure(entry) && (entry.origin.table ?? entry.origin.member) !== undefined;
    return table && { ...table, isOneOfSeveral };
  }
  return undefined;
}
