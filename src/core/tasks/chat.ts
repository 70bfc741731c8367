import { ANSWER_NAMES, PROMPT_NAMES, type Task, TOOL_DEFINITIONS } from './task';

/** A system prompt beside the messages is read with them. */
export const chat: Task = {
  name: 'chat',
  title: 'chats',
  slots: [
    { role: 'prompt', names: PROMPT_NAMES, isOptional: true },
    { role: 'answer', isRepeated: true },
    { role: 'answer', names: ANSWER_NAMES, isOptional: true },
    TOOL_DEFINITIONS,
  ],
  asked: ['prompt'],
  shared: ['system'],
  isTrainedOnAnswers: true,
};
