/** The labels that the other rows speak against. */
import { group } from 'd3-array';
import { type Attempt, isFailure } from '../../../core/failure';
import { count } from '../../../core/wording/phrases';
import { LEAST_DOUBT, NOISE } from '../features/blend';
import type { Corpus } from '../features/corpus';
import type { Example } from '../features/example';
import { LabelModel } from '../features/label-model';
import type { Found } from '../rule';
import type { Doubt } from './doubt';
import { doubtedClasses } from './doubted-classes';
import { areGraded, doubtedScores } from './doubted-scores';
import { doubtedSets } from './doubted-sets';
import { Scheme } from './scheme';
import { Votes } from './votes';

/** A label that is this likely to be wrong is always listed. */
const SURE = 0.5;
/** Below that, the list ends where the right labels in it come to this share of all rows, unless it has only these few. */
const MOST_RIGHT = { share: 0.025, rows: 20 };

/** @param isSpared whether a row's item is in question already. */
export async function doubtedIn(corpus: Corpus, isSpared: (row: Example) => boolean): Promise<Attempt<Found[]>> {
  const model = await corpus.shared(LabelModel.of);
  if (isFailure(model)) return model;
  const [scheme, votes] = [await corpus.shared(Scheme.of), await corpus.shared(Votes.of)];
  const find =
    scheme.kind === 'sets'
      ? doubtedSets
      : scheme.kind === 'scores' || areGraded(model)
        ? doubtedScores
        : doubtedClasses;
  const all = { rows: 0, urgency: 0 };
  const weigh = (urgency: number, row: Example): boolean => {
    if (!speaksForItem(row, votes)) return false;
    all.rows++;
    all.urgency += urgency;
    return urgency > LEAST_DOUBT && !isSpared(row);
  };
  const doubts = await find({ model, scheme, corpus, weigh, labelOf: (row) => votes.labelOf(row) });
  if (isFailure(doubts)) return doubts;

  let caught = 0;
  const listed = doubts
    .sort((a, b) => b.urgency - a.urgency)
    .filter(({ urgency }, rank) => {
      caught += (NOISE * urgency) / all.urgency;
      return urgency > SURE || rank < Math.max(MOST_RIGHT.rows, (MOST_RIGHT.share + caught) * all.rows);
    })
    .sort((a, b) => a.row.index - b.row.index);
  return Array.from(
    group(listed, ({ kind }) => kind),
    ([kind, members]: [string, Doubt[]]) => ({
      message: `${count(members.length)} ${members.length > 1 ? `rows ${kind}` : `row ${kind.replace(/ (read|score) (?=like|far)/, ' $1s ')}`}.`,
      members,
    }),
  );
}

/** Of an item's votes, the first that has its consensus. A gold answer is not doubted. */
function speaksForItem(row: Example, votes: Votes): boolean {
  const item = votes.itemOf(row);
  return (
    !item || (item.gold === undefined && row === item.votes.find(({ label }) => label === item.consensus?.label)?.row)
  );
}
