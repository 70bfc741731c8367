import { ANSWER_NAMES, PROMPT_NAMES, type Task } from './task';

/** The choices are a list, as in MMLU and ARC, or have a field each, as in PIQA. */
export const multipleChoice: Task = {
  name: 'multiple-choice',
  title: 'multiple-choice questions',
  slots: [
    { role: 'prompt', names: `${PROMPT_NAMES} questionstem ctx goal sentence` },
    { role: 'context', names: 'context passage article premise support input', isOptional: true },
    {
      role: 'choice',
      names: 'choices options endings (choice|option|op|ending|sol|answer)?[a-j] (choice|option|ending|sol|answer)\\d',
      isRepeated: true,
    },
    { role: 'answer', names: ANSWER_NAMES, isOptional: true },
  ],
  asked: ['prompt', 'context', 'choice'],
  shared: ['context', 'choice'],
  answerKey: 'answer(key|idx|index)? correct(answer|option)? cop gold',
};
