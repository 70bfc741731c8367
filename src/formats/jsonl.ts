import { type Attempt, isFailure, Problem } from '../core/failure';
import type { Entry, Origin } from '../core/passage';
import { excerpt } from '../core/phrases';
import { chooseFields, type Fields, type FieldSample } from './fields';
import type { Format } from './format';
import { decodeString, type JsonRow, type JsonValue, parseRow, spellingOf, stringOf } from './json-row';
import type { Lines } from './lines';

/** How many rows are read before the fields are guessed. */
const SAMPLE_ROWS = 100;

export const jsonl: Format = {
  name: 'jsonl',
  extensions: ['.jsonl', '.ndjson'],
  async *read(lines, context) {
    const rows = rowsOf(lines, context.file);
    try {
      const first = await take(rows, SAMPLE_ROWS);
      const sample = sampleOf(first);
      const fields = chooseFields(sample, context);
      if (fields.text.length === 0 && sample.size > 0) throw fieldProblem('no field looks like text', sample);

      const unseen = new Set(fields.text);
      for (const part of [first, rows]) {
        for await (const { origin, row } of part) {
          if (isFailure(row)) yield { origin, reason: row.reason };
          else yield* entriesOf(row, origin, fields, (field) => unseen.delete(field));
        }
      }
      if (unseen.size > 0) throw fieldProblem(`no row has the field ${quoted(unseen)}`, sample);
    } finally {
      await rows.return();
    }
  },
};

interface NumberedRow {
  readonly origin: Origin;
  readonly row: Attempt<JsonRow>;
}

async function* rowsOf(lines: Lines, file: string): AsyncGenerator<NumberedRow, void> {
  let row = 0;
  for await (const line of lines) {
    if (line.text.trim() !== '') yield { origin: { file, row: ++row, line: line.number }, row: parseRow(line) };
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

function sampleOf(rows: readonly NumberedRow[]): FieldSample {
  const sample = new Map<string, string[]>();
  for (const value of rows.flatMap(({ row }) => (isFailure(row) ? [] : row.values))) {
    const strings = sample.get(value.field) ?? [];
    sample.set(value.field, strings);
    const text = stringOf(value);
    if (text !== undefined) strings.push(text);
  }
  return sample;
}

function* entriesOf(row: JsonRow, place: Origin, fields: Fields, onSeen: (field: string) => void): Generator<Entry> {
  const valuesOf = (field: string | undefined): JsonValue[] =>
    row.values.filter((value) => value.field === field || value.path === field);
  const spelled = (field: string | undefined): string | undefined => {
    const value = valuesOf(field).find(({ node }) => node.type !== 'null');
    return value && spellingOf(row, value);
  };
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
    for (const value of values) {
      const origin = originOf(value.path);
      const text = stringOf(value);
      if (text === undefined) {
        yield {
          origin,
          reason: `"${field}" holds ${value.node.type === 'null' ? 'null' : `a ${value.node.type}`}, not text`,
        };
      } else if (text.trim() === '') yield { origin, reason: `"${field}" is empty` };
      else yield { ...decodeString(row, value), origin };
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
