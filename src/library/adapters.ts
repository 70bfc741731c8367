/** From a caller's victim and detector to ours. Neither is trusted to keep its type. */
import { z } from 'zod';
import { examiningBy } from '../checks/detectors/observations';
import { andThen, type Attempt, declared, Problem } from '../core/failure';
import type { Query } from '../core/query';
import type { Detector } from '../core/scoring/detector';
import type { Victim } from '../core/scoring/models';
import { type Prediction, predictionOf } from '../core/scoring/prediction';
import { briefScore, plural } from '../core/wording/phrases';
import { specialTokensFor, withinLimit } from '../models/remote/tokenizer-guesses';
import type * as Own from './types';

const probabilitiesSchema = z.record(
  z.string(),
  z
    .number()
    .min(0)
    .max(1 + 1e-6),
);

export function adaptVictim(own: Own.Victim): Victim {
  let classes: string[] | undefined;
  const read = (answer: unknown): Attempt<Prediction> => {
    const given = new Map(Object.entries(probabilitiesSchema.safeParse(answer).data ?? {}));
    if (given.size < 2) return { reason: 'the classifier gave no probabilities from 0 to 1 for two or more classes' };
    classes ??= [...given.keys()];
    if (given.size !== classes.length || !classes.every((name) => given.has(name))) {
      return { reason: `the classifier's answer does not have exactly the classes ${classes.join(', ')}` };
    }
    return predictionOf(classes.map((name) => [name, declared(given.get(name))]));
  };
  return {
    name: 'your own',
    ...specialTokensFor(own.maskToken),
    predict: (queries, signal) =>
      andThen(
        queries.map((query) => withinLimit(query, own.maxLength, own.maskToken)),
        async (batch) => (await oneEach('classifier', batch, (texts) => own.predict(texts, signal))).map(read),
      ),
  };
}

export function adaptDetector(own: Own.Detector): Detector {
  if (!Number.isFinite(own.threshold)) throw new Problem(`The detector ${own.name} has no threshold.`);
  return {
    name: own.name,
    defaultThreshold: own.threshold,
    scale: { low: 0, high: 1, meaning: '' },
    settings: '',
    examine: examiningBy(async (windows, signal) =>
      (await oneEach('detector', windows, (texts) => own.score(texts, signal))).map((score) =>
        Number.isFinite(score)
          ? { score, queries: 0, remark: `${own.name} gives it a score of ${briefScore(score)}` }
          : { reason: `${own.name} gave it no score` },
      ),
    ),
  };
}

async function oneEach<T>(
  who: string,
  asked: readonly Query[],
  ask: (texts: string[]) => Promise<readonly T[]> | readonly T[],
): Promise<readonly T[]> {
  const answers = await ask(asked.map(({ text }) => text));
  if (Array.isArray(answers) && answers.length === asked.length) return answers as readonly T[];
  throw new Problem(`The ${who} must give a list with one result for each of its ${plural(asked.length, 'text')}.`);
}
