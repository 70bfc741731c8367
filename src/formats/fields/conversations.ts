/** The turns of a row, from messages in OpenAI's shape, Anthropic's, Gemini's or ShareGPT's, and from plain fields. */
import { group } from 'd3-array';
import type { PartRole, Slot } from '../../core/tasks/task';
import type { Author, Conversation, ToolCall, Turn } from '../../core/turns';
import type { RowValues, Value } from '../rows/row';
import { authorOf, ROLE_KEYS } from './chat';
import { stemOf } from './slots';

const AUTHOR_OF_PART: Readonly<Partial<Record<PartRole, Author>>> = {
  prompt: 'user',
  context: 'user',
  answer: 'assistant',
  chosen: 'assistant',
  rejected: 'assistant',
};

/** @param slots by field, in the order of the task. */
export function conversationsIn(row: RowValues, slots: ReadonlyMap<string, Slot>): Conversation[] {
  const finished: Conversation[] = [];
  const sides: Turn[][] = [];
  let [current, hasMessages] = [[] as Turn[], false];
  for (const [field, { role }] of slots) {
    const author = AUTHOR_OF_PART[role];
    if (!author) continue;
    const stem = stemOf(field);
    const values = row.all.filter(({ path }) => path.startsWith(stem) && !/^\w/.test(path.slice(stem.length)));
    const messages = messagesIn(values, stem);
    const turns = messages ?? [plainTurn(values, stem, author)];
    if (role === 'chosen' || role === 'rejected') sides.push(turns);
    else if (messages && opensWithUser(messages)) {
      // A prompt in a field of its own only repeats the first message.
      if (hasMessages) finished.push(current);
      [current, hasMessages] = [messages, true];
    } else current = messages ? [...withoutBlanks(current), ...messages] : joined(current, turns);
  }
  const opening = withoutBlanks(current);
  const whole = sides.map((side) => (opensWithUser(side) ? side : [...opening, ...side]));
  return [...finished, ...(sides.length > 0 ? whole : [current])];
}

function opensWithUser(turns: readonly Turn[]): boolean {
  return turns.find(({ author }) => author !== 'system')?.author === 'user';
}

/** A plain field that a row leaves empty is no turn, where messages follow it. */
function withoutBlanks(turns: readonly Turn[]): Turn[] {
  return turns.filter(({ isEmpty, place }) => !isEmpty || place.endsWith(']'));
}

/** An instruction and its input are one turn, and an answer beside the messages counts only where they end without one. */
function joined(before: readonly Turn[], [turn]: readonly Turn[]): Turn[] {
  const last = before.at(-1);
  if (!turn) return [...before];
  if (!last || last.author !== turn.author) return [...before, turn];
  return last.isEmpty && !turn.isEmpty && last.role === undefined ? [...before.slice(0, -1), turn] : [...before];
}

function plainTurn(values: readonly Value[], place: string, author: Author): Turn {
  return { author, role: undefined, place, isEmpty: !values.some(isGiven), calls: [], replies: [] };
}

/** Undefined unless the values are those of a list of messages. */
function messagesIn(values: readonly Value[], stem: string): Turn[] | undefined {
  const listed = values.filter(({ path }) => path[stem.length] === '[');
  const byMessage = group(listed, ({ path }) => path.slice(0, path.indexOf(']', stem.length) + 1));
  const turns = Array.from(byMessage, ([place, own]) => {
    const given = own.filter(isGiven).map((value) => [value.path.slice(place.length + 1), value] as const);
    return turnOf(place, new Map(given));
  });
  return turns.some(({ role }) => role !== undefined) ? turns : undefined;
}

function isGiven({ type, spelling }: Value): boolean {
  return type !== 'null' && spelling.trim() !== '';
}

const CONTENT = /^(content|value|text|parts|refusal|audio)($|[.[])(?!.*\b(type|thinking|signature|content_type)$)/;
const CALL = /^(tool_?calls\[\d+\]|function_?call|parts\[\d+\]\.function_?call)(?=\.)/i;
const GEMINI_REPLY = /^parts\[\d+\]\.function_?response(?=\.)/i;
/** As chat templates write a call into the text of an answer. */
const WRITTEN_CALL = /<(tool_call|function)|<\|python_tag\|>|\[TOOL_CALLS\]|^Action:|^\s*[[{].*"name"/ms;
const AROUND_CALL = /<think>.*?<\/think>|<\/?tool_call>/gs;

/** @param values by their paths within the message. */
function turnOf(place: string, values: ReadonlyMap<string, Value>): Turn {
  const at = (path: string): string | undefined => values.get(path)?.spelling;
  const paths = [...values.keys()];
  const within = (pattern: RegExp): string[] => [...new Set(paths.flatMap((path) => pattern.exec(path)?.[0] ?? []))];
  const blocks = (type: string): string[] => within(/^content\[\d+\]/).filter((block) => at(`${block}.type`) === type);

  const role = ROLE_KEYS.map(at).find((name) => name !== undefined);
  const text = at('content') ?? at('value') ?? '';
  const replies = [
    ...blocks('tool_result').map((block) => at(`${block}.tool_use_id`)),
    ...within(GEMINI_REPLY).map(() => undefined),
  ];
  const author = replies.length > 0 ? 'tool' : role === undefined ? undefined : authorOf(role);
  if (author === 'tool' && replies.length === 0) replies.push(at('tool_call_id'));

  const calls = [...within(CALL), ...blocks('tool_use')].map((call): ToolCall => {
    const written = values.get(`${call}.function.arguments`) ?? values.get(`${call}.arguments`);
    return { id: at(`${call}.id`), arguments: written?.type === 'string' ? written.spelling : undefined };
  });
  if (/_call$/i.test(role ?? '')) calls.push({ id: undefined, arguments: text.replace(AROUND_CALL, '') });
  else if (author === 'assistant' && calls.length === 0 && WRITTEN_CALL.test(text)) {
    return { author, role, place, isEmpty: false, calls, replies, mayCall: true };
  }
  return { author, role, place, isEmpty: !paths.some((path) => CONTENT.test(path)), calls, replies };
}
