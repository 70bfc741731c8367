import { ANSWER_NAMES, SYSTEM_PROMPT, type Task } from './task';

/** Requests whose answers are still to be written, or are withheld, as in a test set. */
export const prompt: Task = {
  name: 'prompt',
  title: 'instructions without answers',
  slots: [
    SYSTEM_PROMPT,
    { role: 'prompt', names: 'instructions? prompt' },
    { role: 'context', names: 'inputs? context', isOptional: true, isRepeated: true },
    { role: 'answer', names: ANSWER_NAMES, isOptional: true },
  ],
  asked: ['prompt', 'context'],
  shared: ['system'],
};
