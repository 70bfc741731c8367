import { ANSWER_NAMES, type Task } from './task';

/** As in SQuAD and BoolQ. */
export const questionAnswering: Task = {
  name: 'question-answering',
  title: 'questions on a text',
  slots: [
    { role: 'context', names: 'contexts? passages? paragraph article documents? story text' },
    { role: 'prompt', names: 'question query' },
    { role: 'answer', names: `${ANSWER_NAMES} answertext groundtruth`, isOptional: true },
  ],
  asked: ['context', 'prompt'],
  shared: ['context'],
};
