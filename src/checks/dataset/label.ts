import { isFailure } from '../../core/failure';
import { label as doubtedLabel } from '../passage/label';
import { contestedIn } from './labels/contested';
import { doubtedIn } from './labels/doubts';
import { Scheme } from './labels/scheme';
import { straysIn } from './labels/strays';
import { Votes } from './labels/votes';
import type { DatasetRule } from './rule';

/** Three witnesses speak against a label: the other votes, the names of the classes, and the other rows. */
export const label: DatasetRule = {
  ...doubtedLabel,
  isSlow: true,
  async find(corpus, { onLimit }) {
    const [scheme, votes] = [await corpus.shared(Scheme.of), await corpus.shared(Votes.of)];
    const contested = contestedIn(votes);
    const withoutModel = [...contested, ...straysIn(corpus, scheme)];
    const taken = new Set(contested.flatMap(({ members }) => members.map(({ row }) => votes.itemOf(row))));
    const doubted = await doubtedIn(corpus, (row) => taken.has(votes.itemOf(row)));
    if (!isFailure(doubted)) return [...withoutModel, ...doubted];
    if (withoutModel.length === 0 && !votes.areUsual) return doubted;
    onLimit(`it did not compare the labels with the texts, as ${doubted.reason}`);
    return withoutModel;
  },
};
