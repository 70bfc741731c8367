import { Problem } from '../../core/failure';
import { NO_FIELD, type ReadingOptions } from '../../core/options';
import { quoted } from '../../core/wording/phrases';
import { layoutOf } from '../layouts';
import type { Layout } from '../layouts/layout';
import { guessAnnotations, guessPair, guessTexts } from './guesses';
import { isPosition, plainName } from './names';
import { type FieldSample, isString } from './sample';

/** Which fields of a dataset's rows hold what. */
export interface Fields {
  readonly text: readonly string[];
  /** The victim reads it after each of the others. If it is a text field too, it is checked after the first of them. */
  readonly pair: string | undefined;
  readonly id: string | undefined;
  readonly label: string | undefined;
  readonly annotator: string | undefined;
  /** Of the tool that wrote the rows, if they are known by it. */
  readonly layout: Layout | undefined;
  readonly isTextGuessed: boolean;
  /** What the options left open, in words. */
  readonly guesses: readonly string[];
}

/** The file is sound, but does not seem to be a dataset of texts. */
export class NoRows extends Problem {}

/** Takes the fields that the options name, as the file spells them, and guesses the others. */
export function chooseFields(sample: FieldSample, options: ReadingOptions, table?: string): Fields {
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

  const named = options.field ?? [];
  const isListNamed = named.some((name) => withinTable(name, table, names) === undefined);
  let text = isListNamed ? [] : named.flatMap((name) => spelled(name) ?? []);
  let pair = choose('pair', options.pairField, undefined);
  const isTextGuessed = text.length === 0;
  if (isTextGuessed) {
    const textual = new Map([...sample].filter(([name, values]) => name !== pair && values.some(isString)));
    const both = options.pairField === undefined ? guessPair(textual, layout) : undefined;
    text = both ?? guessTexts(textual, names, layout);
    pair ??= both?.[1];
    if (text.length > 0) guesses.push(`${both ? 'the pair' : 'text'} ${quoted(text)}`);
  }
  const guessed = guessAnnotations(sample, text, layout);
  const id = choose('id', options.idField, guessed.id);
  const label = choose('label', options.labelField, guessed.label);
  return { text: [...new Set(text)], pair, id, label, annotator: guessed.annotator, layout, isTextGuessed, guesses };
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
