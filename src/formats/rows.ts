/** What every dataset format shares: from rows of named values to passages. */
import { type Attempt, isFailure, Problem } from '../core/failure';
import type { Entry, Origin } from '../core/passage';
import { excerpt } from '../core/phrases';
import type { MappedText } from '../core/source-map';
import { chooseFields, type Fields, type FieldSample } from './fields';
import type { ReadingContext } from './format';

export interface Row {
  readonly line: number;
  readonly values: Attempt<readonly Value[]>;
}

export interface Value {
  /** Where it stands: `messages[1].content`. */
  readonly path: string;
  /** The field that it belongs to: `messages[].content`. */
  readonly field: string;
  /** `string`, `null`, or another word that can follow "a". */
  readonly type: string;
  /** As the file wrote it. A number is never parsed, which could change its digits. */
  readonly spelling: string;
  /** For a string. */
  readonly decode: () => MappedText;
}

/** How many rows are read before the fields are guessed. */
const SAMPLE_ROWS = 100;

export async function* entriesOfRows(rows: AsyncGenerator<Row, void>, context: ReadingContext): AsyncGenerator<Entry> {
  try {
    const first = await take(rows, SAMPLE_ROWS);
    const sample = sampleOf(first);
    const fields = chooseFields(sample, context);
    if (fields.text.length === 0 && sample.size > 0) throw fieldProblem('no field looks like text', sample);

    const unseen = new Set(fields.text);
    let row = 0;
    for (const part of [first, rows]) {
      for await (const { line, values } of part) {
        const origin = { file: context.file, row: ++row, line };
        if (isFailure(values)) yield { origin, reason: values.reason };
        else yield* entriesOf(values, origin, fields, (field) => unseen.delete(field));
      }
    }
    if (unseen.size > 0) throw fieldProblem(`no row has the field ${quoted(unseen)}`, sample);
  } finally {
    await rows.return();
  }
}

async function take<T>(items: AsyncIterator<T>, count: number): Promise<T[]> {
  const taken: T[] = [];
  while (taken.length < count) {
    const next = await items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

function sampleOf(rows: readonly Row[]): FieldSample {
  const sample = new Map<string, string[]>();
  for (const { field, type, spelling } of rows.flatMap(({ values }) => (isFailure(values) ? [] : values))) {
    sample.set(field, [...(sample.get(field) ?? []), ...(type === 'string' ? [spelling] : [])]);
  }
  return sample;
}

function* entriesOf(
  row: readonly Value[],
  place: Origin,
  fields: Fields,
  onSeen: (field: string) => void,
): Generator<Entry> {
  const valuesOf = (field: string | undefined): Value[] =>
    row.filter((value) => value.field === field || value.path === field);
  const spelled = (field: string | undefined): string | undefined =>
    valuesOf(field).find(({ type }) => type !== 'null')?.spelling;
  const originOf = (field: string | undefined): Origin => ({
    ...place,
    field,
    id: spelled(fields.id),
    label: spelled(fields.label),
  });

  if (fields.text.length === 0) yield { origin: place, reason: 'no text field was found in the first rows' };
  for (const field of fields.text) {
    const values = valuesOf(field);
    if (values.length === 0) yield { origin: originOf(field), reason: `the row has no text in "${field}"` };
    else onSeen(field);
    for (const { path, type, spelling, decode } of values) {
      const origin = originOf(path);
      if (spelling.trim() === '') yield { origin, reason: `"${field}" is empty` };
      else if (type === 'string') yield { ...decode(), origin };
      else yield { origin, reason: `"${field}" holds ${type === 'null' ? type : `a ${type}`}, not text` };
    }
  }
}

function fieldProblem(cause: string, sample: FieldSample): Problem {
  return new Problem(
    `${cause}. Choose with the "field" option among: ${excerpt(quoted(sample.keys()), 400) || '(none found)'}`,
  );
}

function quoted(fields: Iterable<string>): string {
  return Array.from(fields, (field) => `"${field}"`).join(', ');
}
