/** A table has no lists, so pandas and `datasets` write a chat into one cell: as JSON, or as Python prints it. */
import { isFailure, mapSuccess } from '../../core/failure';
import { isRoleField } from '../fields/chat';
import { parseValue } from '../json/parse-row';
import { plainValue, type Row, type Value } from './row';

const LIST_OF_OBJECTS = /^\s*\[\s*\{\s*["']/;

/** The row with the messages in the place of such a cell. Left as a text, it would hide all that its escapes stand for. */
export function withChatsUnfolded(row: Row): Row {
  const mayBeChat = ({ type, path, spelling }: Value): boolean =>
    type === 'string' && LIST_OF_OBJECTS.test(spelling) && !path.includes('[');
  if (isFailure(row.values) || !row.values.some(mayBeChat)) return row;
  const unfold = (value: Value): Value | Value[] => (mayBeChat(value) ? messagesIn(value) : undefined) ?? value;
  return { ...row, values: mapSuccess(row.values, (values) => values.flatMap(unfold)) };
}

function messagesIn({ path, spelling, cell }: Value): Value[] | undefined {
  const parse = (json: string): ReturnType<typeof parseValue> => parseValue(json, { line: 1, column: 1 }, path);
  const asJson = parse(spelling);
  const values = isFailure(asJson) ? parse(jsonOfPython(spelling)) : asJson;
  if (isFailure(values) || !values.some(({ field }) => isRoleField(field))) return undefined;
  return values.map((inner) => ({ ...plainValue(inner.path, inner.field, inner.type, inner.spelling), cell }));
}

const CONSTANTS: Readonly<Record<string, string>> = { None: 'null', True: 'true', False: 'false' };
const PYTHON_TOKEN = /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|None|True|False|\}(?=\s+\{)/g;
const ESCAPE = /\\(?:x([\da-f]{2})|U([\da-f]{8})|(')|.)|"/g;

function jsonOfPython(source: string): string {
  return source.replace(PYTHON_TOKEN, (token) => {
    // NumPy prints no commas.
    if (token === '}') return '},';
    const asInJson = (escape: string, byte?: string, wide?: string, quote?: string): string => {
      const code = parseInt(byte ?? wide ?? '', 16);
      if (code <= 0x10ffff) return JSON.stringify(String.fromCodePoint(code)).slice(1, -1);
      return quote ?? (escape === '"' ? '\\"' : escape);
    };
    return CONSTANTS[token] ?? `"${token.slice(1, -1).replace(ESCAPE, asInJson)}"`;
  });
}
