import { Problem } from '../../core/failure';
import { NO_FIELD, type ReadingOptions } from '../../core/options';
import { maxBy } from '../../core/scoring/batches';
import { quoted } from '../../core/wording/phrases';
import { ROLE_KEYS } from './chat';

/** Which fields of a dataset's rows hold what. */
export interface Fields {
  readonly text: readonly string[];
  /** The victim reads it after each of the others. If it is a text field too, it is checked after the first of them. */
  readonly pair: string | undefined;
  readonly id: string | undefined;
  readonly label: string | undefined;
  /** What the options left open, in words. */
  readonly guesses: readonly string[];
}

/** The fields of a file's first rows, each with the values that it held. */
export type FieldSample = ReadonlyMap<string, readonly { readonly type: string; readonly spelling: string }[]>;

/** The file is sound, but does not seem to be a dataset of texts. */
export class NoRows extends Problem {}

const words = (list: string): string[] => list.split(' ');
const TEXT_NAMES = words(
  'text sentence content review reviewtext body comment commenttext message tweet document prompt',
);
const ID_NAMES = [...words('id idx uid uuid guid rowid index'), ...TEXT_NAMES.map((name) => `${name}id`)];
const LABEL_NAMES = words('label class target category sentiment goldlabel groundtruthoutput labels');
const PAIR_NAMES = [
  'premise hypothesis',
  'sentence1 sentence2',
  'question1 question2',
  'question sentence',
  'text textpair',
  'texta textb',
  'text1 text2',
].map(words);

/** Takes the fields that the options name, as the file spells them, and guesses the others. */
export function chooseFields(sample: FieldSample, options: ReadingOptions, table?: string): Fields {
  const names = [...sample.keys()];
  const spelled = (name: string): string =>
    spellingOf(table !== undefined && name.startsWith(`${table}[].`) ? name.slice(table.length + 3) : name, names);
  const guesses: string[] = [];
  const choose = (role: string, named: string | undefined, guess: string | undefined): string | undefined => {
    if (named === undefined && guess !== undefined) guesses.push(`${role} "${guess}"`);
    if (named === NO_FIELD) return undefined;
    return named === undefined ? guess : spelled(named);
  };

  let text = options.field?.map(spelled) ?? [];
  let pair = choose('pair', options.pairField, undefined);
  if (text.length === 0) {
    const textual = new Map([...sample].filter(([name, values]) => name !== pair && values.some(isString)));
    const both = options.pairField === undefined ? guessPair([...textual.keys()]) : undefined;
    text = both ?? [guessText(textual, names)].filter((name) => name !== undefined);
    pair ??= both?.[1];
    if (text.length > 0) guesses.push(`${both ? 'the pair' : 'text'} ${quoted(text)}`);
  }
  const id = choose('id', options.idField, firstNamed(names, ID_NAMES));
  const label = choose('label', options.labelField, firstNamed(names, LABEL_NAMES));
  return { text: [...new Set(text)], pair, id, label, guesses };
}

/** Whether a cell of this text marks its row as the header. */
export function namesText(cell: string, options: ReadingOptions): boolean {
  const names = options.field?.length ? options.field.map(plainName) : [...TEXT_NAMES, ...PAIR_NAMES.flat()];
  return names.includes(plainName(cell));
}

/** Without what people vary: letter case, and spaces, hyphens or underscores. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]+/g, '');
}

function spellingOf(name: string, names: readonly string[]): string {
  if (names.includes(name)) return name;
  const alike = names.filter((other) => plainName(other) === plainName(name));
  if (alike.length > 1) {
    throw new Problem(`the field "${name}" could be any of ${quoted(alike)}. Spell it as the file does`);
  }
  return alike[0] ?? name;
}

function guessPair(names: readonly string[]): string[] | undefined {
  return PAIR_NAMES.map((pair) => pair.flatMap((name) => firstNamed(names, [name]) ?? [])).find(
    ({ length }) => length === 2,
  );
}

/** A usual name if there is one, or a chat's messages, or else the field with the most prose. */
function guessText(textual: FieldSample, all: readonly string[]): string | undefined {
  const names = [...textual.keys()];
  const messages = names.flatMap((name) => {
    const [field, list] = /^(.*?\[\])\.(?:content|value|text)(?=$|\[\])/.exec(name) ?? [];
    return ROLE_KEYS.some((key) => all.includes(`${list ?? ''}.${key}`)) ? [field] : [];
  });
  const named = firstNamed(names, ['perturbedtext', ...TEXT_NAMES]) ?? messages[0];
  if (named !== undefined) return named;
  const prose = [...textual].filter(([, values]) =>
    values.some(({ spelling }) => /\p{L}\S*\s+\S*\p{L}|\p{Lo}{4}/u.test(spelling.slice(0, 200))),
  );
  return prose.length > 0
    ? maxBy(prose, ([, values]) => values.reduce((sum, { spelling }) => sum + spelling.length, 0))[0]
    : undefined;
}

function firstNamed(fields: readonly string[], names: readonly string[]): string | undefined {
  return names.flatMap((name) => fields.filter((field) => plainName(field) === name))[0];
}

function isString({ type }: { type: string }): boolean {
  return type === 'string';
}
