/** What makes a conversation unfit to train on, by the documentation of the chat formats. */
import type { Conversation, ToolCall, Turn } from '../../../core/turns';

export type FlawKind =
  | 'unanswered'
  | 'empty answer'
  | 'empty prompt'
  | 'unknown role'
  | 'no role'
  | 'answer first'
  | 'user twice'
  | 'assistant twice'
  | 'late system'
  | 'open end'
  | 'reply without call'
  | 'call without reply'
  | 'bad arguments';

export interface Flaw extends Pick<Turn, 'place' | 'role'> {
  readonly kind: FlawKind;
}

export function flawsIn(turns: Conversation): Flaw[] {
  const flaws: Flaw[] = [];
  const note = (kind: FlawKind, { place, role }: Turn): unknown => flaws.push({ kind, place, role });
  for (const turn of turns) {
    const { author, role, isEmpty, calls } = turn;
    if (!author) note(role === undefined ? 'no role' : 'unknown role', turn);
    if (isEmpty && author === 'assistant' && calls.length === 0) note('empty answer', turn);
    if (isEmpty && author === 'user') note('empty prompt', turn);
    if (calls.some((call) => !isJson(call.arguments))) note('bad arguments', turn);
  }
  const last = turns.at(-1);
  // The order cannot be judged where a speaker is not known.
  if (!last || turns.some(({ author }) => !author)) return flaws;
  if (!turns.some(({ author }) => author === 'assistant')) note('unanswered', last);
  else if (last.author === 'user' || last.author === 'tool') note('open end', last);
  checkOrder(turns, note);
  checkTools(turns, note);
  return flaws;
}

type Note = (kind: FlawKind, turn: Turn) => unknown;

function checkOrder(turns: Conversation, note: Note): void {
  let previous: Turn | undefined;
  for (const turn of turns) {
    const { author, calls } = turn;
    if (author === 'system') {
      if (previous) note('late system', turn);
      continue;
    }
    if (author === 'assistant' && !previous) note('answer first', turn);
    if (author === 'user' && previous?.author === author) note('user twice', turn);
    // Some formats give each call a message of its own, after the words that announce it.
    const isAboutCall = calls.length > 0 || previous?.calls.length;
    if (author === 'assistant' && previous?.author === author && !isAboutCall) note('assistant twice', turn);
    previous = turn;
  }
}

function checkTools(turns: Conversation, note: Note): void {
  let caller: Turn | undefined;
  let calls: ToolCall[] = [];
  let isReplied = false;
  for (const turn of turns) {
    if (turn.author === 'tool') {
      const isKnown = (id: string | undefined): boolean =>
        id === undefined || calls.every((call) => call.id === undefined) || calls.some((call) => call.id === id);
      if (!caller || !turn.replies.every(isKnown)) note('reply without call', turn);
      isReplied = true;
    } else if (turn.calls.length > 0 && caller && !isReplied) calls.push(...turn.calls);
    else {
      if (caller && calls.length > 0 && !isReplied) note('call without reply', caller);
      caller = turn.calls.length > 0 || turn.mayCall ? turn : undefined;
      [calls, isReplied] = [[...turn.calls], false];
    }
  }
}

function isJson(text: string | undefined): boolean {
  try {
    JSON.parse(text ?? 'null');
    return true;
  } catch {
    return false;
  }
}
