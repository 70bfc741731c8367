import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { type Attempt, itemAt } from '../core/failure';
import { type MappedText, MappedTextBuilder } from '../core/source-map';
import type { Line } from './lines';
import type { Value } from './rows';

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g;

/** A JSON object on one line, as a flat list of its values. */
export function parseRow(line: Line): Attempt<Value[]> {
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
    return valuesUnder(line, root, '', '');
  } catch (error) {
    if (error instanceof RangeError) return { reason: 'the row is too large or nested too deeply' };
    throw error;
  }
}

function hintFor(text: string): string {
  if (text.includes('\r')) return ': rows must end with LF or CRLF, and not with CR alone';
  return /^\s*\[\s*(\{|$)/.test(text) ? ': this looks like a JSON array, but JSONL has one object on each line' : '';
}

function valuesUnder(line: Line, node: Node, path: string, field: string): Value[] {
  const children = node.children ?? [];
  if (node.type === 'array') {
    return children.flatMap((item, index) => valuesUnder(line, item, `${path}[${index}]`, `${field}[]`));
  }
  if (node.type !== 'object') return [{ path, field, ...valueOf(line, node) }];
  // Of a repeated key the last one counts, as it does for whatever else reads the file.
  const members = new Map(children.map(({ children: pair = [] }) => [String(itemAt(pair, 0).value), itemAt(pair, 1)]));
  const dot = path === '' ? '' : '.';
  return [...members].flatMap(([key, value]) => valuesUnder(line, value, path + dot + key, field + dot + key));
}

function valueOf(line: Line, node: Node): Omit<Value, 'path' | 'field'> {
  const spelling =
    node.type === 'string' ? String(node.value) : line.text.slice(node.offset, node.offset + node.length);
  return { type: node.type, spelling, decode: () => decodeString(line, node) };
}

const ESCAPE_OR_PLAIN = /\\u.{4}|\\.|[^\\]+/gs;

function decodeString(line: Line, node: Node): MappedText {
  const start = node.offset + 1;
  const builder = new MappedTextBuilder();
  for (const { 0: raw, index } of line.text.slice(start, node.offset + node.length - 1).matchAll(ESCAPE_OR_PLAIN)) {
    const decoded = raw.startsWith('\\') ? String(JSON.parse(`"${raw}"`)) : raw;
    builder.append(decoded, { line: line.number, column: start + index + 1 }, raw.length);
  }
  return builder.build();
}
