/**
 * Nguyen-Son, Hidano, Fukushima, Kiyomoto and Echizen, "VoteTRANS: Detecting Adversarial Text without Training by Voting on Hard
 * Labels of Transformations": go through the words by importance, and let the victim's answers for each one's synonyms vote.
 *
 * Departures: only the `topK` most important words get a vote, the synonyms are WordNet's, and there are no supporting models.
 * The paper only decides. So that texts can be ranked, the score is the largest share of a vote that went against the victim's
 * answer, up to the first that it lost or tied.
 */
import { rollup, sort } from 'd3-array';
import { type Attempt, isFailure, itemAt } from '../../../core/failure';
import { maxBy } from '../../../core/scoring/batches';
import type { Detector } from '../../../core/scoring/detector';
import type { Victim } from '../../../core/scoring/models';
import { probabilityOf } from '../../../core/scoring/prediction';
import { applyEdits } from '../../../core/span';
import { describeAnswer } from '../../../core/wording/phrases';
import { named } from '../../../core/wording/reasons';
import type { Thesaurus } from '../../../rewording/thesaurus';
import { contentWords, swap } from '../../../rewording/words';
import { withoutAllowed } from '../allowed-words';
import { examiningBy, type Observation } from '../observations';
import { Questioning, unknownTokenOf } from './questioning';

const TIE = 0.5;

export function voteTrans(victim: Victim, thesaurus: Thesaurus, topK = 5): Detector {
  unknownTokenOf(victim);
  return {
    name: 'votetrans',
    defaultThreshold: TIE - 0.001,
    scale: {
      low: 0,
      high: 1,
      meaning: "The score is the share of a vote among synonyms that the classifier's answer loses to its best rival.",
    },
    settings: `top ${topK}`,
    examine: examiningBy((windows, signal) =>
      Questioning.each(victim, windows, signal, (window) => holdVotes(window, thesaurus, topK)),
    ),
  };
}

async function holdVotes(questioning: Questioning, thesaurus: Thesaurus, topK: number): Promise<Attempt<Observation>> {
  const { query, before } = questioning;
  const words = withoutAllowed(contentWords(query.text), query).filter(
    ({ word }) => thesaurus.synonymsOf(word).length > 0,
  );
  const without = await questioning.askWithout(words);
  if (isFailure(without)) return without;
  let worst: Omit<Observation, 'queries'> = { score: 0, remark: "no synonym changes the classifier's answer" };
  for (const index of sort(words.keys(), (at) => probabilityOf(itemAt(without, at), before.label)).slice(0, topK)) {
    const { word, ...span } = itemAt(words, index);
    const edits = thesaurus.synonymsOf(word).map((synonym) => swap(query.text, span, synonym));
    const answers = await questioning.ask(edits);
    if (isFailure(answers)) return answers;
    const votes = rollup(
      answers,
      ({ length }) => length,
      ({ label }) => label,
    );
    const own = votes.get(before.label) ?? 0;
    votes.delete(before.label);
    const [rival, against] = maxBy([['', 0] as const, ...votes], ([, count]) => count);
    if (against / (against + own) <= worst.score) continue;
    const example = answers.findIndex(({ label }) => label === rival);
    worst = {
      score: against / (against + own),
      remark: `the classifier says ${describeAnswer(before)}, but ${rival} for ${against} of the ${answers.length} synonyms of ${named(query.text, [span])}`,
      alteration: {
        words: [span],
        text: applyEdits(query.text, [itemAt(edits, example)]),
        after: itemAt(answers, example),
      },
    };
    if (worst.score >= TIE) break;
  }
  return { ...worst, before, queries: questioning.queries };
}
