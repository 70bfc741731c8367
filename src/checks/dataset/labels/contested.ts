import { rollups } from 'd3-array';
import { excerpt, listed, percent, plural } from '../../../core/wording/phrases';
import type { Found, Member } from '../rule';
import type { Item, Votes } from './votes';

/** Votes that differ are settled if their consensus is this sure, and has the most of them. */
const SETTLED = 0.9;
const MOST_NAMED = 5;

/** The items that a person should decide. The signal stands on a vote that the consensus overrules. */
export function contestedIn(votes: Votes): Found[] {
  const members = votes.items.flatMap((item) => memberOf(item, votes) ?? []);
  if (members.length === 0) return [];
  const message = `The votes leave ${plural(members.length, 'item')} in doubt.`;
  return [{ message, members }];
}

function memberOf({ votes: all, consensus, gold }: Item, votes: Votes): Member | undefined {
  if (!consensus || gold !== undefined) return undefined;
  const { label, confidence } = consensus;
  const against = all.filter((vote) => !votes.agree(vote.label, label));
  if (!against[0]) return undefined;
  const tally = rollups(
    all,
    ({ length }) => length,
    (vote) => vote.label,
  ).sort(([, a], [, b]) => b - a);
  const hasMost = tally.every(([other, times]) => votes.agree(other, label) || times < all.length - against.length);
  if (hasMost && confidence >= SETTLED) return undefined;
  const counted = tally.slice(0, MOST_NAMED).map(([name, times]) => `${times} for "${excerpt(name, 40)}"`);
  return {
    row: against[0].row,
    message: `The item is contested: ${listed(counted)}. With each annotator weighed, "${excerpt(label, 40)}" is likeliest (${percent(confidence)}).`,
    suggestion: { label, probability: confidence },
    // Above every doubt that a classifier has.
    urgency: 2 - confidence,
  };
}
