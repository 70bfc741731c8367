import { type Attempt, itemAt, Problem } from '../../core/failure';
import type { Features } from '../../core/models';
import { type Prediction, predictionOf, sigmoid, softmax } from '../../core/prediction';
import type { Sides } from '../../core/query';
import type { ModelConfig } from '../model-config';
import type { VictimFacts } from '../operations';

export interface Classifier {
  readonly facts: VictimFacts;
  predict(texts: readonly Sides[]): Promise<Attempt<Prediction>[]>;
  /** Absent from a graph that someone else exported. */
  features?(texts: readonly Sides[]): Promise<Attempt<Features>[]>;
  release(): Promise<unknown>;
}

/** Refuses a model that has a layer called "classifier" but does not classify whole texts. */
export function checkClassifiesTexts({ architectures, problem_type, id2label }: ModelConfig): void {
  if (architectures?.some((name) => /For(TokenClassification|MultipleChoice)$/.test(name))) {
    throw new Problem(`it is a ${architectures.join(', ')}, which does not classify whole texts`);
  }
  if (problem_type === 'regression') throw new Problem('it is a regression model, which has no confidence to shift');
  const names = Object.values(id2label ?? {});
  if (new Set(names).size < names.length) throw new Problem('config.json gives two classes the same name');
}

/** Reads logits as transformers' pipeline does: by sigmoid for one output or independent labels, and else by softmax. */
export function predictionFrom(logits: readonly number[], { id2label, problem_type }: ModelConfig): Prediction {
  const nameOf = (index: number): string => id2label?.[index] ?? `LABEL_${index}`;
  if (logits.length === 1) {
    const logit = itemAt(logits, 0);
    return predictionOf([
      [nameOf(0), sigmoid(logit)],
      [`not ${nameOf(0)}`, sigmoid(-logit)],
    ]);
  }
  const probabilities = problem_type === 'multi_label_classification' ? logits.map(sigmoid) : softmax(logits);
  return predictionOf(probabilities.map((probability, index) => [nameOf(index), probability]));
}
