import { type Attempt, isFailure } from '../../core/failure';
import type { Observer } from '../../core/observer';
import { PLAIN_SENTENCES, type Victim } from '../../core/scoring/models';
import { distanceBetween, type Prediction } from '../../core/scoring/prediction';

const ONE_ANSWER = 'the classifier has given the same answer to every text so far';

/** So many equal answers, and not one other, end the scan. */
const PATIENCE = 500;

/**
 * Notices a victim that gives one answer to everything, which would make all text look clean, and one that gives only
 * hard labels. Real text can be monotonous too, so before either verdict it is asked about some sentences of our own.
 */
export function refusingUselessAnswers(victim: Victim, observer: Observer): Victim {
  let first: Prediction | undefined;
  const seen = { answers: 0, variety: false, shades: false, plainSentences: false };
  const note = (attempts: readonly Attempt<Prediction>[]): void => {
    for (const answer of attempts) {
      if (isFailure(answer)) continue;
      seen.answers++;
      seen.variety ||= distanceBetween((first ??= answer), answer) > 1e-4;
      seen.shades ||= Object.values(answer.probabilities).some((probability) => probability > 0 && probability < 1);
    }
  };

  return {
    ...victim,
    async predict(queries, signal) {
      const answers = await victim.predict(queries, signal);
      note(answers);
      if (seen.answers > 0 && !seen.plainSentences && !(seen.variety && seen.shades)) {
        note(await victim.predict(PLAIN_SENTENCES, signal));
        seen.plainSentences = true;
        if (!seen.shades) observer.notice({ kind: 'warning', message: HARD_LABELS });
      }
      if (seen.variety) return answers;
      const stop = `The classifier gave the same answer to ${seen.answers} texts. Check that it reads them.`;
      const failure = { reason: ONE_ANSWER, ...(seen.answers >= PATIENCE && { stop }) };
      return answers.map((answer) => (isFailure(answer) ? answer : failure));
    },
  };
}

const HARD_LABELS =
  'The classifier gives only hard labels, 0 or 1, so only a flip can be seen, and fewer attacks are caught. Have it return probabilities or logits.';
