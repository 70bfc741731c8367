/** A score is doubted by its distance from what like texts get. */
import { deviation, extent, least, mean, rollup } from 'd3-array';
import { amountIn } from '../../../core/classes';
import { itemAt } from '../../../core/failure';
import { doubtFrom } from '../features/blend';
import type { LabelModel } from '../features/label-model';
import { type Doubt, type Doubter, LEAST_GAIN } from './doubt';

/** As a share of the scale. One step of five stars is a matter of opinion. */
const LEAST_DISTANCE = 0.3;
/** So many mistakes show whether a classifier mistakes a number for its neighbours, and by this correlation it does. */
const GRADED = { classes: 4, mistakes: 20, correlation: 0.4 };

/** Whether classes that are whole numbers are the steps of a scale, such as stars. */
export function areGraded({ classes, opinions }: LabelModel): boolean {
  const amounts = classes.map((name) => amountIn(name) ?? NaN);
  const mistakes = opinions.filter(({ trueClass, likeliest }) => trueClass !== likeliest);
  if (classes.length < GRADED.classes || amounts.includes(NaN) || mistakes.length < GRADED.mistakes) return false;
  const given = mistakes.map(({ trueClass }) => itemAt(amounts, trueClass));
  const taken = mistakes.map(({ likeliest }) => itemAt(amounts, likeliest));
  const product = mean(given, (amount, index) => amount * itemAt(taken, index)) ?? 0;
  const covariance = product - (mean(given) ?? 0) * (mean(taken) ?? 0);
  return covariance > GRADED.correlation * (deviation(given) ?? 0) * (deviation(taken) ?? 0);
}

export const doubtedScores: Doubter = async ({ model, scheme, corpus, labelOf, weigh }) => {
  const scored = model.opinions.map((opinion) => ({
    opinion,
    score: amountIn(scheme.classesIn(labelOf(opinion.row))[0]?.name ?? '') ?? NaN,
    expected: 0,
  }));
  const levels = rollup(
    scored,
    (same) => mean(same, ({ score }) => score) ?? 0,
    ({ opinion }) => opinion.trueClass,
  );
  await corpus.each(scored, (one) => {
    one.expected = model.blend
      .chancesOf(model.voicesOn(one.opinion))
      .reduce((total, chance, band) => total + chance * (levels.get(band) ?? 0), 0);
  });
  const error = Math.sqrt(mean(scored, ({ score, expected }) => (score - expected) ** 2) ?? 0);
  const spread = deviation(scored, ({ score }) => score) ?? 0;
  if (error > (1 - LEAST_GAIN) * spread) {
    return {
      reason: `the texts say too little of the scores: a model misses them by ${brief(error)}, and their mean alone by ${brief(spread)}`,
    };
  }
  const [low = 0, high = 0] = extent(scored, ({ score }) => score);
  const values = model.members.flat();
  return scored.flatMap(({ opinion: { row, likeliestSupport }, score, expected }): Doubt | [] => {
    const density = Math.exp(-(((score - expected) / error) ** 2) / 2) / (error * Math.sqrt(2 * Math.PI));
    const urgency = doubtFrom(1 / (high - low), density);
    if (!weigh(urgency, row) || Math.abs(score - expected) < LEAST_DISTANCE * (high - low)) return [];
    const nearest = least(values, ({ name }) => Math.abs((amountIn(name) ?? NaN) - expected));
    return {
      row,
      urgency,
      kind: `score far ${score > expected ? 'above' : 'below'} like texts`,
      message: `The score is ${brief(score)}, but like texts get about ${brief(expected)}, give or take ${brief(error)}.`,
      suggestion: nearest && { label: nearest.usual, probability: likeliestSupport },
    };
  });
};

function brief(amount: number): number {
  return Number(amount.toPrecision(3));
}
