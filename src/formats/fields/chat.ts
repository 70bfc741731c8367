/** Rows that hold a list of messages, in OpenAI's shape, Anthropic's, Gemini's or ShareGPT's. */
import type { PartRole } from '../../core/tasks/task';
import { type Author, AUTHORS } from '../../core/turns';
import type { RowValues, Value } from '../rows/row';
import { keyIn } from './names';
import { isProse } from './prose';

export const ROLE_KEYS = ['role', 'from', 'speaker', 'author.role'];
const SYSTEM_PROMPT = /^system(_?(prompt|instruction|message))?($|[.[])/i;
const CONTENT = /(\[\](\.(content|value|text|parts)(\[\](\.text)?)?)?)?$/;

/** A field also stands for the text within it, since content may be a string or a list of parts. */
export function fieldsWithin(field: string): string[] {
  const within = ['', '[]', '[].text', '[].value', '[].content', '[].content[]', '[].content[].text'];
  return [...within, '[][]', '.text', '.text[]', '[].content.text', '[].parts[].text'].map((suffix) => field + suffix);
}

/** The field that holds the content of a chat's messages. */
export function messagesAmong(textual: readonly string[], all: readonly string[]): string | undefined {
  return textual
    .map((name) => /^(.*?\[\])\.(?:content|value|text|parts)(?=$|[.[])/.exec(name))
    .find((match) => ROLE_KEYS.some((key) => all.includes(`${match?.[1] ?? ''}.${key}`)))?.[0];
}

/** The field that holds one message, of which this is the content. LLaMA-Factory writes each side of a pair so. */
export function loneMessageOf(field: string, all: readonly string[]): string | undefined {
  const message = /^([^.]+)\.(?:content|value)$/.exec(field)?.[1];
  return ROLE_KEYS.some((key) => all.includes(`${message ?? ''}.${key}`)) ? message : undefined;
}

export function isRoleField(field: string): boolean {
  return ROLE_KEYS.some((key) => field.endsWith(`[].${key}`));
}

/** If the field is a chat's, all that was said in it: in messages of any shape, the system prompt, and to and by tools. */
export function saidIn(row: RowValues, field: string): Value[] {
  const messages = `${field.replace(CONTENT, '')}[]`;
  if (!ROLE_KEYS.some((key) => row.at(`${messages}.${key}`))) return [];
  return row.all.filter(
    (value) => (value.field.startsWith(messages) || SYSTEM_PROMPT.test(value.field)) && isSaid(value),
  );
}

function isSaid({ field, type, spelling }: Value): boolean {
  if (type !== 'string' || spelling.trim() === '' || isRoleField(field)) return false;
  const isForTool = /\.(arguments|args|input|output|result|response)($|[.[])/.test(field);
  return isForTool || /^(content|text|value|parts|system.*)$/.test(keyIn(field)) || isProse(spelling);
}

/** Of the innermost message that a value is part of. */
export function roleOf({ path }: Value, row: RowValues): string | undefined {
  for (let end = path.length; end > 0 && (end = path.lastIndexOf('].', end - 1)) > 0;) {
    const message = path.slice(0, end + 2);
    const role = ROLE_KEYS.map((key) => row.at(message + key)).find((value) => value !== undefined);
    if (role) return role.spelling;
  }
  return undefined;
}

/** For what stands beside the messages. */
export function systemRoleOf({ field }: Value): string | undefined {
  return SYSTEM_PROMPT.test(field) ? 'system' : undefined;
}

const SAME_ROLES = new Map(
  Object.entries({
    user: ['human', 'prompter'],
    assistant: ['gpt', 'model', 'bot', 'ai', 'chatgpt'],
    system: ['developer'],
    tool: ['function', 'observation', 'ipython', 'function_response', 'tool_response'],
    function_call: ['tool_call'],
  }).flatMap(([role, others]) => others.map((other) => [other, role])),
);

function plainRole(name: string): string {
  const role = name.trim().toLowerCase();
  return SAME_ROLES.get(role) ?? role;
}

/** Undefined for a role that no format knows. */
export function authorOf(role: string): Author | undefined {
  const plain = plainRole(role);
  return plain === 'function_call' ? 'assistant' : AUTHORS.find((author) => author === plain);
}

export function isRoleAmong(role: string, wanted: readonly string[]): boolean {
  return wanted.map(plainRole).includes(plainRole(role));
}

const FOR_TOOL = /\.(tool_?calls|function_?(call|response)|arguments|input)($|[.[])/i;

/** @param ofField what the field that holds the message is to its example. */
export function partOfMessage(role: string, value: Value, row: RowValues, ofField: PartRole): PartRole {
  const author = plainRole(role);
  const within = value.field.slice(value.field.indexOf('[]'));
  // Anthropic has a tool's reply as a block of the user's message.
  const block = /^.*?\.content\[\d+\]/.exec(value.path)?.[0];
  const isToolBlock = block !== undefined && row.at(`${block}.type`)?.spelling.startsWith('tool_') === true;
  if (author === 'tool' || author === 'function_call' || isToolBlock || FOR_TOOL.test(within)) return 'tool';
  if (author === 'system') return 'system';
  if (author === 'assistant') return ofField === 'chosen' || ofField === 'rejected' ? ofField : 'answer';
  return 'prompt';
}
