/** A table has no lists, so pandas and `datasets` write a chat into one cell: as JSON, or as Python prints it. */
import { isFailure } from '../../core/failure';
import { isRoleField } from '../fields/chat';
import type { Row, Value } from './row';
import { valuesOfJson } from './typed-values';

/** Each row with the messages in the place of such a cell. Left as a text, it would hide all that its escapes stand for. */
export async function* withChatsUnfolded(rows: AsyncIterable<Row>): AsyncGenerator<Row, void> {
  for await (const row of rows) {
    const { values } = row;
    yield isFailure(values) || !values.some(mayBeChat) ? row : { ...row, values: values.flatMap(unfolded) };
  }
}

function mayBeChat({ type, path, spelling }: Value): boolean {
  return type === 'string' && /^\s*\[\s*\{\s*["']/.test(spelling) && !path.includes('[');
}

function unfolded(value: Value): Value | Value[] {
  if (!mayBeChat(value)) return value;
  const { path, spelling, cell } = value;
  const within = valuesOfJson(spelling, path, path) ?? valuesOfJson(jsonOfPython(spelling), path, path);
  return within?.some(({ field }) => isRoleField(field)) ? within.map((inner) => ({ ...inner, cell })) : value;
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
