import { PROMPT_NAMES, SYSTEM_PROMPT, type Task, TOOL_DEFINITIONS } from './task';

/** A better and a worse answer, as TRL, OpenAI and LLaMA-Factory write them. The prompt may stand within both. */
export const preference: Task = {
  name: 'preference',
  title: 'preference pairs',
  slots: [
    SYSTEM_PROMPT,
    { role: 'prompt', names: PROMPT_NAMES, isOptional: true },
    { role: 'context', names: 'input context history', isOptional: true, isRepeated: true },
    { role: 'chosen', names: '(response|text)?chosen(response|answer)? preferred(output)? accepted' },
    { role: 'rejected', names: '(response|text)?rejected(response|answer)? nonpreferred(output)?' },
    { role: 'answer', isOptional: true, isRepeated: true },
    TOOL_DEFINITIONS,
  ],
  asked: ['prompt', 'context'],
  shared: ['system'],
  isTrainedOnAnswers: true,
};
