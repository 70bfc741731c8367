import type { Passage } from '../passage';
import { taskOf } from '.';
import { document } from './document';
import { PROMPT_NAMES } from './task';

const REQUEST = new RegExp(`(^|[._ -])(${PROMPT_NAMES.replaceAll(' ', '|')}|prompts|system|history)(?=$|[[_ -])`, 'i');

/** Whether a text is only for a model to read, as a context, a tool's reply or a document is, and nobody's request to it. */
export function holdsData(passage: Pick<Passage, 'origin' | 'task' | 'label'>): boolean {
  const { part = 'text', role, field = '' } = passage.origin;
  if (part === 'tool') return !/^(assistant|gpt|model|bot|(function|tool)_call)$/i.test(role ?? '');
  if (part === 'context') return !/^(history|question)/i.test(field);
  return part === 'text' && taskOf(passage) === document && role === undefined && !REQUEST.test(field);
}
