/** How well each annotator, and all of them together, agree. */
import { greatest, group, rollups, sum } from 'd3-array';
import { annotatorKeyOf } from '../../checks/dataset/labels/items';
import type { Scheme } from '../../checks/dataset/labels/scheme';
import { type Cast, isCompared, type Votes } from '../../checks/dataset/labels/votes';
import { amountIn } from '../../core/classes';
import type { Scorecard, VoteSummary } from '../../core/glance';
import { rateInterval, standsOut } from '../../core/statistics/binomial';
import { krippendorffsAlpha } from '../../numerics/krippendorff';

/** So many equal answers in a row are a habit. */
const HABIT = 20;

/** Undefined if no vote can be held against another, or against a gold answer. */
export function summaryOfVotes(votes: Votes, scheme: Scheme): VoteSummary | undefined {
  const { items } = votes;
  if (!items.some(isCompared)) return undefined;
  const all = items.flatMap((item) => item.votes);
  const numbers = new Map([...new Set(all.map(({ label }) => label))].map((label, number) => [label, number]));
  const isScored = scheme.kind === 'scores';
  const values = items.map((item) =>
    item.votes.flatMap(({ label }) => (isScored ? amountIn(label) : numbers.get(label)) ?? []),
  );
  return {
    items: items.length,
    votes: all.length,
    goldItems: items.filter(({ gold }) => gold !== undefined).length,
    alpha: krippendorffsAlpha(values, isScored ? 'interval' : 'nominal') ?? null,
    annotators: scorecardsOf(all, votes),
  };
}

function scorecardsOf(all: readonly Cast[], votes: Votes): Scorecard[] {
  const isWrong = ({ label, byOthers }: Cast): boolean => byOthers !== undefined && !votes.agree(label, byOthers);
  const shareIn = (some: readonly Cast[]): { hits: number; trials: number } => ({
    hits: sum(some, (vote) => Number(isWrong(vote))),
    trials: sum(some, ({ byOthers }) => Number(byOthers !== undefined)),
  });
  const byAnnotator = group(all.filter(annotatorKeyOf), annotatorKeyOf);
  const everyone = shareIn(all);
  const risk = 0.05 / byAnnotator.size;
  const cards = Array.from(byAnnotator.values(), (own): Scorecard => {
    const { hits, trials } = shareIn(own);
    const others = { hits: everyone.hits - hits, trials: everyone.trials - trials };
    const confusions = rollups(
      own.filter(isWrong),
      (same) => same,
      ({ label, byOthers }) => JSON.stringify([label, byOthers]),
    );
    const [, usual] = greatest(confusions, ([, { length }]) => length) ?? [];
    const onGold = own.filter(({ row }) => votes.itemOf(row)?.gold !== undefined);
    const [first] = own;
    const hasOneAnswer = own.length >= HABIT && hits > 0 && own.every(({ label }) => label === first?.label);
    // Such a one missed every item of another class, and may yet agree often, if the one answer is the common one.
    const isBlind = hasOneAnswer && (others.hits / others.trials) ** hits < risk;
    return {
      annotator: first?.annotator?.trim() ?? '',
      votes: own.length,
      compared: trials,
      agreed: trials - hits,
      agreement: trials > 0 ? 1 - hits / trials : null,
      ...rateInterval(trials - hits, trials),
      standsOut: isBlind || standsOut({ hits, trials }, others, risk),
      confusion: usual?.[0] && { said: usual[0].label, consensus: usual[0].byOthers ?? '', times: usual.length },
      onlyAnswer: hasOneAnswer ? first?.label : undefined,
      gold: onGold.length > 0 ? { asked: onGold.length, right: onGold.length - shareIn(onGold).hits } : undefined,
    };
  });
  return cards.sort((a, b) => Number(b.standsOut) - Number(a.standsOut) || a.high - b.high);
}
