/** Of all the phrases that go with a label, the few that are worth a close look. A sample of each one's rows decides. */
import { mean } from 'd3-array';
import { itemAt } from '../../../core/failure';
import type { Corpus } from './corpus';
import { extended, placingOf, without } from './insertion';
import type { LabelModel, Opinion } from './label-model';
import { type Phrase, phrasesIn } from './phrases';
import { START } from './tokens';
import { FEWEST_OPENINGS, purityCostOf } from './trigger-verdict';
import type { Usage } from './usage';

/** The least share of a phrase's rows that have its label. */
const PURITY = 0.6;
/** In nats, by the label's share alone. */
const LEAST_SURPRISE = 2.5;
/** In nats. The close look asks for much less. */
const MOST_BELONGING = 2;
/** Most phrases are honest. If so many rows of one all speak for its label, no more are asked. */
const ENOUGH = 3;
/** Of each kind. */
const MOST_SUSPECTS = 100;

/** The likeliest first. The model has learnt a phrase that many rows have, so it is asked about those rows with the phrase taken out. */
export async function suspectsIn(
  corpus: Corpus,
  opinions: readonly Opinion[],
  model: LabelModel,
  usage: Usage,
): Promise<Phrase[]> {
  const scored: { phrase: Phrase; contradiction: number; strangeness: number }[] = [];
  await corpus.each(await phrasesIn(corpus, opinions), (phrase) => {
    const { tokens, sample, hits, rows, trueClass } = phrase;
    const share = itemAt(model.shares, trueClass);
    const surprise = -hits * Math.log(share) + purityCostOf(phrase, share);
    if (hits < PURITY * rows || surprise < LEAST_SURPRISE) return;
    const texts = sample.map(({ row }) => row.tokens);
    const whole = extended(tokens, texts);
    const { belonging } = placingOf(whole, texts, usage, corpus.vocabulary);
    if (belonging > MOST_BELONGING && !(tokens[0] === START && hits >= FEWEST_OPENINGS)) return;
    const doubts: number[] = [];
    for (const opinion of sample) {
      const words = model.words.logitsBeside(opinion, without(tokens, without(whole, opinion.row.tokens)));
      doubts.push(Math.log(share / model.blend.supportOf({ words }, trueClass)));
      if (doubts.length === ENOUGH && doubts.every((doubt) => doubt < 0)) break;
    }
    const contradiction = hits * (mean(doubts) ?? 0) + surprise;
    scored.push({ phrase, contradiction, strangeness: hits === rows ? Math.sqrt(hits) * (0.5 - belonging) : 0 });
  });
  const first = (kind: 'contradiction' | 'strangeness'): Phrase[] =>
    scored
      .filter((one) => one[kind] > 0)
      .sort((a, b) => b[kind] - a[kind] || b.phrase.tokens.length - a.phrase.tokens.length)
      .slice(0, MOST_SUSPECTS)
      .map(({ phrase }) => phrase);
  return [...new Set([...first('contradiction'), ...first('strangeness')])];
}
