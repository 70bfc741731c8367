import { ANSWER_NAMES, PROMPT_NAMES, SYSTEM_PROMPT, type Task } from './task';

/** A request and its answer, as in Alpaca, Dolly and GSM8K. */
export const instruction: Task = {
  name: 'instruction',
  title: 'instructions with answers',
  slots: [
    SYSTEM_PROMPT,
    { role: 'prompt', names: PROMPT_NAMES },
    { role: 'context', names: 'inputs? context history question', isOptional: true, isRepeated: true },
    { role: 'answer', names: ANSWER_NAMES, isRepeated: true },
  ],
  asked: ['prompt', 'context'],
  // One instruction may stand before many inputs, and one input under many instructions, so either tells examples apart.
  shared: ['system'],
  isTrainedOnAnswers: true,
};
