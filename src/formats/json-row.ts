import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { type Attempt, itemAt } from '../core/failure';
import { type MappedText, MappedTextBuilder } from '../core/source-map';
import type { Line } from './lines';

/** A JSON object on one line, as a flat list of its values. */
export interface JsonRow {
  readonly line: Line;
  readonly values: readonly JsonValue[];
}

export interface JsonValue {
  /** Where it stands: `messages[1].content`. */
  readonly path: string;
  /** The field that it belongs to: `messages[].content`. */
  readonly field: string;
  readonly node: Node;
}

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g;

export function parseRow(line: Line): Attempt<JsonRow> {
  if (line.fault !== undefined) return { reason: line.fault };
  try {
    // Python writes NaN and Infinity. A number of the same length stands in for each.
    const json = line.text.replace(STRING_OR_NON_FINITE, (match) =>
      match.startsWith('"') ? match : '1'.repeat(match.length),
    );
    const errors: ParseError[] = [];
    const root = parseTree(json, errors, { disallowComments: true });
    if (errors.length > 0) {
      return { reason: `invalid JSON at column ${itemAt(errors, 0).offset + 1}${hintFor(line.text)}` };
    }
    if (root?.type !== 'object') return { reason: 'the row is not a JSON object' };
    return { line, values: valuesUnder(root, '', '') };
  } catch (error) {
    if (error instanceof RangeError) return { reason: 'the row is too large or nested too deeply' };
    throw error;
  }
}

function hintFor(text: string): string {
  if (text.includes('\r')) return ': rows must end with LF or CRLF, and not with CR alone';
  return /^\s*\[\s*(\{|$)/.test(text) ? ': this looks like a JSON array, but JSONL has one object on each line' : '';
}

function valuesUnder(node: Node, path: string, field: string): JsonValue[] {
  const children = node.children ?? [];
  if (node.type === 'array') {
    return children.flatMap((item, index) => valuesUnder(item, `${path}[${index}]`, `${field}[]`));
  }
  if (node.type !== 'object') return [{ path, field, node }];
  // Of a repeated key the last one counts, as it does for whatever else reads the file.
  const members = new Map(children.map(({ children: pair = [] }) => [String(itemAt(pair, 0).value), itemAt(pair, 1)]));
  const dot = path === '' ? '' : '.';
  return [...members].flatMap(([key, value]) => valuesUnder(value, path + dot + key, field + dot + key));
}

export function stringOf({ node }: JsonValue): string | undefined {
  return node.type === 'string' ? String(node.value) : undefined;
}

/** A value as the file wrote it. A number is never parsed, which could change its digits. */
export function spellingOf(row: JsonRow, value: JsonValue): string {
  return stringOf(value) ?? row.line.text.slice(value.node.offset, value.node.offset + value.node.length);
}

const ESCAPE_OR_PLAIN = /\\u.{4}|\\.|[^\\]+/gs;

export function decodeString({ line }: JsonRow, { node }: JsonValue): MappedText {
  const start = node.offset + 1;
  const builder = new MappedTextBuilder();
  for (const { 0: raw, index } of line.text.slice(start, node.offset + node.length - 1).matchAll(ESCAPE_OR_PLAIN)) {
    const decoded = raw.startsWith('\\') ? String(JSON.parse(`"${raw}"`)) : raw;
    builder.append(decoded, { line: line.number, column: start + index + 1 }, raw.length);
  }
  return builder.build();
}
