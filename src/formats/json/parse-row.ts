import { bisectRight } from 'd3-array';
import { visit } from 'jsonc-parser';
import { type Attempt, isFailure, itemAt, mapSuccess } from '../../core/failure';
import { type MappedText, MappedTextBuilder, type Place } from '../../core/source-map';
import type { Change, Splice } from '../labels/change';
import { MOST_NESTING, TOO_DEEP } from '../limits';
import type { Value } from '../rows/row';
import { editNear } from './splice';

/**
 * One row of JSON, as a flat list of its values.
 * @param bare the field of a row that is only a string. Without it, a row must be an object.
 * @param header the fields of a row that is a list of cells. Without it, they go by their numbers.
 */
export function parseRow(text: string, start: Place, bare?: string, header?: readonly string[]): Attempt<Value[]> {
  if (!/^\s*\[/.test(text)) {
    const isObject = /^\s*\{/.test(text);
    const values = valuesIn(text, start, isObject ? '' : (bare ?? ''));
    return isObject || bare !== undefined ? values : mapSuccess(values, () => NO_OBJECT);
  }
  const cells = valuesIn(text, start, '', (column) => header?.[column] ?? String(column));
  if (isFailure(cells)) return cells;
  if (bare === undefined) return NO_OBJECT;
  return !header && isListOfObjects(text) ? valuesIn(text, start, '') : cells;
}

/** Any JSON, as the values under one field. */
export function parseValue(text: string, start: Place, field: string): Attempt<Value[]> {
  return valuesIn(text, start, field);
}

const NO_OBJECT = { reason: 'the row is not a JSON object' };

function isListOfObjects(text: string): boolean {
  let [depth, hasOthers] = [0, false];
  const meetOther = (): void => void (hasOthers ||= depth === 1);
  visit(withFiniteNumbers(text) ?? '', {
    onObjectBegin: () => void depth++,
    onArrayBegin: () => (meetOther(), void depth++),
    onObjectEnd: () => void depth--,
    onArrayEnd: () => void depth--,
    onLiteralValue: meetOther,
  });
  return !hasOthers;
}

/** An object or a list that has begun, and what has been met in it. */
interface Holder extends Name {
  /** By key or by position. Of a repeated key the last one counts, as it does for whatever else reads the file. */
  readonly members: Map<string | number, Value | Value[]>;
  /** That of the member to come, in an object. */
  key?: string;
}

type Name = Pick<Value, 'path' | 'field'>;

/**
 * It builds no tree, which would take many times the memory of a long chat.
 * @param columnAt names the items of an outermost list.
 */
function valuesIn(text: string, start: Place, field: string, columnAt?: (column: number) => string): Attempt<Value[]> {
  const json = withFiniteNumbers(text);
  if (json === undefined) return TOO_DEEP;
  const source = { text, placeAt: placesIn(text, start) };
  const open: Holder[] = [];
  const faults: number[] = [];
  let values: Value[] = [];

  const fields = new Map<string, string>();
  /** All the messages of a chat have the same few fields. */
  const once = (own: string): string => fields.get(own) ?? (fields.set(own, own), own);
  const nextName = (): Name => {
    const holder = open.at(-1);
    if (!holder) return { path: field, field };
    const { key, members } = holder;
    const column = key === undefined && open.length === 1 ? columnAt?.(members.size) : undefined;
    if (column !== undefined) return { path: column, field: column };
    if (key === undefined) return { path: `${holder.path}[${members.size}]`, field: once(`${holder.field}[]`) };
    const dot = holder.path === '' ? '' : '.';
    return { path: holder.path + dot + key, field: once(holder.field + dot + key) };
  };
  const add = (member: Value | Value[]): void => {
    const holder = open.at(-1);
    if (holder) holder.members.set(holder.key ?? holder.members.size, member);
    else values = [member].flat();
  };
  const begin = (): void => {
    const { path, field: own } = nextName();
    open.push({ path, field: own, members: new Map(), key: undefined });
  };
  const end = (): void => {
    const inner: Value[] = [];
    for (const member of open.pop()?.members.values() ?? []) {
      if (Array.isArray(member)) for (const value of member) inner.push(value);
      else inner.push(member);
    }
    add(inner);
  };
  visit(
    json,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (key) => void (itemAt(open, open.length - 1).key = key),
      onLiteralValue: (literal: unknown, offset, length) =>
        add(new JsonValue(source, nextName(), literal, offset, length)),
      onError: (_, offset) => void faults.push(offset),
    },
    { disallowComments: true },
  );
  const [fault] = faults;
  if (fault === undefined) return values;
  const { line, column } = source.placeAt(fault);
  return { reason: `invalid JSON at ${line === start.line ? '' : `line ${line}, `}column ${column}` };
}

/** Python writes NaN and Infinity. A number of the same length stands in for each. Undefined if it nests too deeply. */
function withFiniteNumbers(text: string): string | undefined {
  const tokens = /["[\]{}]|NaN|Infinity/g;
  let [json, copied, depth] = ['', 0, 0];
  for (let match; (match = tokens.exec(text));) {
    const { 0: token, index } = match;
    if (token === '"') tokens.lastIndex = endOfString(text, index + 1) ?? text.length;
    else if (token === ']' || token === '}') depth--;
    else if (token.length > 1) {
      json += text.slice(copied, index) + '1'.repeat(token.length);
      copied = tokens.lastIndex;
    } else if (++depth > MOST_NESTING) return undefined;
  }
  return json + text.slice(copied);
}

/** The offset after the closing quote. */
function endOfString(text: string, from: number): number | undefined {
  for (let quote = from - 1; (quote = text.indexOf('"', quote + 1)) >= 0;) {
    let escapes = 0;
    while (text[quote - escapes - 1] === '\\') escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
  return undefined;
}

interface Source {
  readonly text: string;
  readonly placeAt: (offset: number) => Place;
}

function placesIn(text: string, { line, column }: Place): Source['placeAt'] {
  const starts = [1 - column];
  for (let at = -1; (at = text.indexOf('\n', at + 1)) >= 0;) starts.push(at + 1);
  return (offset) => {
    const index = bisectRight(starts, offset) - 1;
    return { line: line + index, column: offset - itemAt(starts, index) + 1 };
  };
}

class JsonValue implements Value {
  readonly path: string;
  readonly field: string;
  readonly type: string;
  readonly spelling: string;

  constructor(
    private readonly source: Source,
    { path, field }: Name,
    literal: unknown,
    private readonly offset: number,
    private readonly length: number,
  ) {
    this.path = path;
    this.field = field;
    this.spelling = typeof literal === 'string' ? literal : source.text.slice(offset, offset + length);
    this.type = literal === null || (this.spelling === 'NaN' && literal !== 'NaN') ? 'null' : typeof literal;
  }

  decode(): MappedText {
    return decodeString(this.source, this.offset + 1, this.length - 2);
  }

  spliceFor(change: Change): Splice | undefined {
    const { text, placeAt } = this.source;
    const edit = editNear(withFiniteNumbers(text) ?? '', { path: this.path, offset: this.offset }, change);
    return edit && { start: placeAt(edit.start), end: placeAt(edit.end), replacement: edit.replacement };
  }
}

const ESCAPE_OR_PLAIN = /\\u.{4}|\\.|[^\\]+/gs;

function decodeString({ text, placeAt }: Source, offset: number, length: number): MappedText {
  const { line, column } = placeAt(offset);
  const builder = new MappedTextBuilder();
  for (const { 0: raw, index } of text.slice(offset, offset + length).matchAll(ESCAPE_OR_PLAIN)) {
    builder.append(
      raw.startsWith('\\') ? String(JSON.parse(`"${raw}"`)) : raw,
      { line, column: column + index },
      raw.length,
    );
  }
  return builder.build();
}
