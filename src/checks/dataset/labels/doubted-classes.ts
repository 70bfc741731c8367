import { itemAt } from '../../../core/failure';
import { percent } from '../../../core/wording/phrases';
import { doubtOf } from '../features/blend';
import { type Doubt, type Doubter, LEAST_GAIN } from './doubt';

export const doubtedClasses: Doubter = async ({ model, scheme, corpus, weigh }) => {
  const { classes, members, opinions, accuracy, shares } = model;
  const commonest = Math.max(...shares);
  if (accuracy < commonest + LEAST_GAIN * (1 - commonest)) {
    return {
      reason: `the texts say too little of the labels: a classifier gets ${percent(accuracy)} right, and the commonest label alone ${percent(commonest)}`,
    };
  }
  const doubts: Doubt[] = [];
  await corpus.each(opinions, ({ row, trueClass, likeliest, support, likeliestSupport }) => {
    const urgency = doubtOf(support, classes.length);
    if (!weigh(urgency, row) || likeliest === trueClass) return;
    const [given, likelier] = [itemAt(classes, trueClass), itemAt(classes, likeliest)];
    doubts.push({
      row,
      urgency,
      kind: `labelled "${given}" read like "${likelier}"`,
      message: `The label is "${given}" (${percent(support)}), but by the other rows "${likelier}" is likelier (${percent(likeliestSupport)}).`,
      suggestion: { label: scheme.spell(itemAt(members, likeliest)), probability: likeliestSupport },
    });
  });
  return doubts;
};
