import { answerIn } from '../../core/scoring/detector';
import { probabilityOf } from '../../core/scoring/prediction';
import { isError } from '../../core/signal';
import { describeAnswer } from '../../core/wording/phrases';
import type { PassageRule } from './rule';

export const label: PassageRule = {
  id: 'label',
  severity: 'warning',
  title: 'Possible label error',
  summary: 'A classifier, or the other votes, speak against the label.',
  help: 'The label may be wrong, or the classifier may be. Read the text, and correct the label if need be.',
  remedy: 'Check the label.',
  isAboutLabel: true,
  runsWith: ({ trustLabels }) => trustLabels === true,
  check({ contradicted, likelierLabel, evidence }, raised) {
    const answer = answerIn(evidence);
    // Where the text was tampered with, a wrong answer is no reason to doubt the label.
    const isTampered = raised.some(({ rule }) => isError(rule) || rule.isByScore);
    if (contradicted === undefined || !answer || isTampered) return undefined;
    return {
      message: `The label says ${contradicted}, but the classifier says ${describeAnswer(answer)}, and there is too little sign of an attack. The label may be wrong.`,
      brief: `the classifier does not say ${contradicted}`,
      spans: [],
      ...(likelierLabel !== undefined && {
        suggestion: { label: likelierLabel, probability: probabilityOf(answer, answer.label) },
      }),
    };
  },
};
