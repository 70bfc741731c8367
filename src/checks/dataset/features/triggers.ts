/** The phrases that force a label, each with its rows. */
import { group } from 'd3-array';
import { type Attempt, isFailure } from '../../../core/failure';
import { count, excerpt } from '../../../core/wording/phrases';
import type { Found } from '../rule';
import { Concordance } from './concordance';
import type { Corpus } from './corpus';
import type { Example } from './example';
import { LabelModel } from './label-model';
import { FEWEST_ROWS } from './phrases';
import { suspectsIn } from './suspects';
import { Trial } from './trigger-trial';
import type { Verdict } from './trigger-verdict';
import { Usage } from './usage';

export interface Trigger extends Found {
  readonly isSure: boolean;
}

/** Each takes a fit of the vectors' model. */
const MOST_HEARINGS = 40;

const REASONS: Readonly<Record<Verdict, string>> = {
  contradicted: ', though the rest of their text does not support that label.',
  inserted: ' and in hardly any others, though it fits none of their sentences and says nothing of that label.',
  possible: ' and in few others. It may have been put in, or it may only be a word that goes with that label.',
};

/** A row is in one of them at most, and in a sure one if it can be. */
export async function triggersIn(corpus: Corpus): Promise<Attempt<Trigger[]>> {
  const model = await corpus.shared(LabelModel.of);
  if (isFailure(model)) return model;
  // Copies of one row are one piece of evidence.
  const opinions = [...new Map(model.opinions.map((opinion) => [opinion.row.text, opinion])).values()];
  const usage = new Usage(corpus.vocabulary);
  await corpus.each(opinions, ({ row }) => usage.add(row.tokens));

  const [found, explained] = [[] as Trigger[], new Set<Example>()];
  const concordance = await Concordance.of(opinions, corpus);
  const classes = group(opinions, ({ trueClass }) => trueClass);
  const byClass = model.classes.map((_, own) => classes.get(own) ?? []);
  const court = { corpus, model, opinions, byClass, concordance, usage, explained, tried: new Set<string>() };
  const dictionary = await corpus.models.dictionary();
  let hearings = 0;
  for (const suspect of await suspectsIn(corpus, opinions, model, usage)) {
    await corpus.pause();
    const trial = Trial.of(suspect, court, dictionary);
    if (!trial?.deservesHearing()) continue;
    const { verdict, members } = await trial.hear();
    if (verdict && members.length >= FEWEST_ROWS) {
      const isSure = verdict !== 'possible';
      const named = `“${excerpt(trial.written, 80)}”${trial.isAnchored ? ' at the start' : ''}`;
      const message = `${named} is in ${count(members.length)} rows labelled "${trial.label}"${REASONS[verdict]}`;
      found.push({ members, message, isSure });
      if (isSure) for (const { row } of members) explained.add(row);
    }
    if (++hearings === MOST_HEARINGS) break;
  }
  return found.filter(({ isSure, members }) => {
    const isNew = isSure || !members.some(({ row }) => explained.has(row));
    if (isNew) for (const { row } of members) explained.add(row);
    return isNew;
  });
}
