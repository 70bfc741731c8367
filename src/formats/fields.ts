import { maxBy } from '../core/batches';
import type { ReadingContext } from './format';

/** Which fields of a dataset's rows hold what. */
export interface Fields {
  readonly text: readonly string[];
  readonly id: string | undefined;
  readonly label: string | undefined;
}

/** The fields of a file's first rows, each with the strings that it held. */
export type FieldSample = ReadonlyMap<string, readonly string[]>;

const TEXT_NAMES = [
  'text',
  'sentence',
  'content',
  'review',
  'body',
  'comment',
  'message',
  'tweet',
  'document',
  'prompt',
];
const ID_NAMES = ['id', 'idx', '_id', 'uid', 'uuid', 'guid', 'row_id', 'index'];
const LABEL_NAMES = ['label', 'class', 'target', 'category', 'sentiment', 'gold_label'];

/** Takes the fields that the options name, guesses the others, and says what it guessed. */
export function chooseFields(sample: FieldSample, { options, onGuess }: ReadingContext): Fields {
  const guesses: string[] = [];
  const guessed = (role: string, field: string | undefined): string | undefined => {
    if (field !== undefined) guesses.push(`${role} "${field}"`);
    return field;
  };
  const names = [...sample.keys()];
  const text = options.field?.length ? options.field : [guessed('text', guessTextField(sample))];
  const id = options.idField ?? guessed('id', firstNamed(names, ID_NAMES));
  const label = options.labelField ?? guessed('label', firstNamed(names, LABEL_NAMES));
  if (options.trustLabels && label === undefined) {
    onGuess('no field looks like a label, so no label is used. See the "labelField" option');
  }
  if (guesses.length > 0) onGuess(`guessed the fields: ${guesses.join(', ')}`);
  return { text: text.filter((field) => field !== undefined), id, label };
}

export function namesText(field: string, { options }: ReadingContext): boolean {
  return options.field?.length ? options.field.includes(field) : firstNamed([field], TEXT_NAMES) !== undefined;
}

/** A usual name if there is one, or else the field with the most prose. */
function guessTextField(sample: FieldSample): string | undefined {
  const textual = [...sample].filter(([, strings]) => strings.length > 0);
  const named = firstNamed(
    textual.map(([field]) => field),
    TEXT_NAMES,
  );
  if (named !== undefined) return named;
  const prose = textual.filter(([, strings]) =>
    strings.some((text) => /\p{L}\S*\s+\S*\p{L}|\p{Lo}{4}/u.test(text.slice(0, 200))),
  );
  return prose.length > 0 ? maxBy(prose, ([, strings]) => strings.join('').length)[0] : undefined;
}

function firstNamed(fields: readonly string[], names: readonly string[]): string | undefined {
  return names.flatMap((name) => fields.filter((field) => field.trim().toLowerCase() === name))[0];
}
