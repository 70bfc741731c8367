/** A dataset at a glance: its classes and its annotators. Programs rely on these fields: add to them, and rename none. */
import type { Split } from './splits';
import type { Interval } from './statistics/binomial';
import { count, excerpt, percent, plural } from './wording/phrases';

export interface Glance {
  /** The largest first, and the rows without a label last. */
  readonly classes: readonly ClassCount[];
  /** What is wrong with the dataset as a whole, in sentences. */
  readonly remarks: readonly string[];
  readonly votes: VoteSummary | undefined;
}

export interface ClassCount {
  readonly label: string | null;
  /** The commonest first. */
  readonly spellings: readonly string[];
  /** The votes on one item count once, for their consensus. */
  readonly examples: Readonly<Partial<Record<Split | 'all', number>>>;
}

export interface VoteSummary {
  readonly items: number;
  readonly votes: number;
  readonly goldItems: number;
  /** Krippendorff's. Null where it is not defined. */
  readonly alpha: number | null;
  /** The surest to disagree first. */
  readonly annotators: readonly Scorecard[];
}

/** Its interval is that of the `agreement`. */
export interface Scorecard extends Interval {
  readonly annotator: string;
  readonly votes: number;
  /** Those on items that have other votes, or a gold answer. */
  readonly compared: number;
  readonly agreed: number;
  readonly agreement: number | null;
  readonly standsOut: boolean;
  readonly confusion: { readonly said: string; readonly consensus: string; readonly times: number } | undefined;
  /** Set if many votes were all the same. */
  readonly onlyAnswer: string | undefined;
  readonly gold: { readonly asked: number; readonly right: number } | undefined;
}

type Table = string[][];

/** With its headings. */
export function classTable(classes: readonly ClassCount[]): Table {
  const splits = Object.keys(classes[0]?.examples ?? {});
  const hasSpellings = classes.some(({ spellings }) => spellings.length > 1);
  return [
    ['Class', ...splits.map((split) => (split === 'all' ? 'Rows' : split)), ...(hasSpellings ? ['Spellings'] : [])],
    ...classes.map(({ label, spellings, examples }) => [
      label === null ? '(no label)' : excerpt(label, 60),
      ...Object.values(examples).map(count),
      ...(hasSpellings
        ? [spellings.length > 1 ? excerpt(spellings.map((name) => `"${name}"`).join(', '), 120) : '']
        : []),
    ]),
  ];
}

export function scorecardTable(annotators: readonly Scorecard[]): Table {
  const hasGold = annotators.some(({ gold }) => gold);
  return [
    ['Annotator', 'Votes', 'Agrees with the others', ...(hasGold ? ['Gold'] : []), 'Usual confusion'],
    ...annotators.map((card) => [
      excerpt(card.annotator, 40) + (card.standsOut ? ' (stands out)' : ''),
      count(card.votes),
      card.agreement === null
        ? 'not compared'
        : `${percent(card.agreement)} (${percent(card.low)} to ${percent(card.high)})`,
      ...(hasGold ? [card.gold ? `${count(card.gold.right)} of ${count(card.gold.asked)}` : ''] : []),
      describeConfusion(card),
    ]),
  ];
}

function describeConfusion({ onlyAnswer, confusion }: Scorecard): string {
  if (onlyAnswer !== undefined) return `always answers "${excerpt(onlyAnswer, 30)}"`;
  return confusion
    ? `"${excerpt(confusion.said, 30)}" for "${excerpt(confusion.consensus, 30)}", ${plural(confusion.times, 'time')}`
    : '';
}

export function describeVotes({ items, votes, goldItems, alpha, annotators }: VoteSummary): string {
  const by = annotators.length > 0 ? ` by ${plural(annotators.length, 'annotator')}` : '';
  const gold = goldItems > 0 ? `, of which ${count(goldItems)} have a gold answer` : '';
  const agreement =
    alpha === null ? '' : ` Krippendorff's alpha is ${alpha.toFixed(2)}, where 1 is full agreement and 0 is chance.`;
  return `${plural(votes, 'vote')}${by} on ${plural(items, 'item')}${gold}.${agreement}`;
}
