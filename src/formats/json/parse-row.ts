import { bisectRight } from 'd3-array';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { type Attempt, itemAt, mapSuccess } from '../../core/failure';
import { type MappedText, MappedTextBuilder, type Place } from '../../core/source-map';
import { MOST_NESTING, TOO_DEEP } from '../limits';
import type { Value } from '../rows/row';

/**
 * One row of JSON, as a flat list of its values.
 * @param bare the field of a row that is only a string. Without it, a row must be an object.
 * @param header the fields of a row that is a list of cells. Without it, they go by their numbers.
 */
export function parseRow(text: string, start: Place, bare?: string, header?: readonly string[]): Attempt<Value[]> {
  return mapSuccess(parseTreeOf(text, start), ({ source, root }) => {
    if (root.type === 'object') return valuesUnder(source, root, '', '');
    if (bare === undefined) return { reason: 'the row is not a JSON object' };
    const cells = root.children ?? [];
    const isListOfObjects = !header && cells.every(({ type }) => type === 'object');
    if (root.type !== 'array') return valuesUnder(source, root, bare, bare);
    if (isListOfObjects) return valuesUnder(source, root, '', '');
    return cells.flatMap((cell, column) => {
      const name = header?.[column] ?? String(column);
      return valuesUnder(source, cell, name, name);
    });
  });
}

/** Any JSON, as the values under one field. */
export function parseValue(text: string, start: Place, field: string): Attempt<Value[]> {
  return mapSuccess(parseTreeOf(text, start), ({ source, root }) => valuesUnder(source, root, field, field));
}

function parseTreeOf(text: string, start: Place): Attempt<{ source: Source; root: Node }> {
  const json = withFiniteNumbers(text);
  if (json === undefined) return TOO_DEEP;
  const source = { text, placeAt: placesIn(text, start) };
  const errors: ParseError[] = [];
  const root = parseTree(json, errors, { disallowComments: true });
  if (errors.length === 0 && root) return { source, root };
  const { line, column } = source.placeAt(errors[0]?.offset ?? 0);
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

function valuesUnder(source: Source, node: Node, path: string, field: string): Value[] {
  const children = node.children ?? [];
  if (node.type === 'array') {
    return children.flatMap((item, index) => valuesUnder(source, item, `${path}[${index}]`, `${field}[]`));
  }
  if (node.type !== 'object') return [valueOf(source, node, path, field)];
  // Of a repeated key the last one counts, as it does for whatever else reads the file.
  const members = new Map(children.map(({ children: pair = [] }) => [String(itemAt(pair, 0).value), itemAt(pair, 1)]));
  const dot = path === '' ? '' : '.';
  return [...members].flatMap(([key, value]) => valuesUnder(source, value, path + dot + key, field + dot + key));
}

function valueOf(source: Source, node: Node, path: string, field: string): Value {
  const isString = node.type === 'string';
  const spelling = isString ? String(node.value) : source.text.slice(node.offset, node.offset + node.length);
  const type = !isString && spelling === 'NaN' ? 'null' : node.type;
  return { path, field, type, spelling, decode: () => decodeString(source, node) };
}

const ESCAPE_OR_PLAIN = /\\u.{4}|\\.|[^\\]+/gs;

function decodeString({ text, placeAt }: Source, node: Node): MappedText {
  const { line, column } = placeAt(node.offset + 1);
  const builder = new MappedTextBuilder();
  for (const { 0: raw, index } of text
    .slice(node.offset + 1, node.offset + node.length - 1)
    .matchAll(ESCAPE_OR_PLAIN)) {
    builder.append(
      raw.startsWith('\\') ? String(JSON.parse(`"${raw}"`)) : raw,
      { line, column: column + index },
      raw.length,
    );
  }
  return builder.build();
}
