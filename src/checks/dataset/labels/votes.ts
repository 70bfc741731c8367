/** The votes on each item, and what they come to. */
import { extent, group, mean, sort } from 'd3-array';
import { amountIn } from '../../../core/classes';
import { itemAt } from '../../../core/failure';
import type { Vote } from '../../../core/passage';
import { DawidSkene } from '../../../numerics/dawid-skene';
import type { Corpus } from '../features/corpus';
import type { Example } from '../features/example';
import { annotatorKeyOf, itemsAmong } from './items';
import { Scheme } from './scheme';

/** With fewer items than this share that have several votes, the rows are no votes but examples, of which a few repeat. */
const USUAL = 0.1;
/** Two scores agree if they lie within this share of the scale. */
const NEAR = 0.2;

/** Its label has the usual spelling. */
export interface Cast extends Vote {
  readonly row: Example;
  /** What the item's other votes come to, or its gold answer. */
  byOthers?: string;
}

export interface Item {
  /** From 1. */
  readonly number: number;
  readonly rows: readonly Example[];
  /** One for each annotator. */
  readonly votes: readonly Cast[];
  readonly gold: string | undefined;
  /** Undefined without a vote. */
  consensus?: { readonly label: string; readonly confidence: number };
}

export class Votes {
  /** Whether enough items have several for the dataset to be one of votes. */
  readonly areUsual: boolean;
  private readonly byRow = new Map<Example, Item>();
  private readonly near: number;

  /** @param items empty if no two rows are of one, and none has several votes or a gold answer. */
  private constructor(
    readonly items: readonly Item[],
    private readonly scheme: Scheme,
  ) {
    this.areUsual = (mean(items, (item) => Number(isCompared(item))) ?? 0) >= USUAL;
    for (const item of items) for (const row of item.rows) this.byRow.set(row, item);
    const [low = 0, high = 0] = scheme.kind === 'scores' ? extent(scheme.classes, ({ usual }) => amountIn(usual)) : [];
    this.near = NEAR * (high - low);
  }

  static readonly of = async (corpus: Corpus): Promise<Votes> => {
    const scheme = await corpus.shared(Scheme.of);
    const mayHaveVotes = corpus.rows.some(({ annotator, origin }) => annotator !== undefined || origin.votes);
    const usual = new Map<string | undefined, string>();
    const spell = (label: string | undefined): string => {
      const spelled =
        usual.get(label) ?? (scheme.kind === 'answers' ? (label?.trim() ?? '') : scheme.spell(scheme.classesIn(label)));
      usual.set(label, spelled);
      return spelled;
    };
    const items: Item[] = [];
    await corpus.each(mayHaveVotes ? itemsAmong(corpus.rows) : [], (rows, index) => {
      const gold = rows.map(({ origin }) => spell(origin.gold)).find(Boolean);
      items.push({ number: index + 1, rows, votes: votesIn(rows, spell), gold });
    });
    const votes = new Votes(items.some((item) => item.rows.length > 1 || isCompared(item)) ? items : [], scheme);
    if (scheme.kind === 'scores') await corpus.each(votes.items, (item) => votes.takeMedian(item));
    else await votes.weigh(corpus);
    return votes;
  };

  itemOf(row: Example): Item | undefined {
    return this.byRow.get(row);
  }

  /** What the row's item is taken to be, as a file would write it. */
  labelOf(row: Example): string | undefined {
    const item = this.itemOf(row);
    return item && (isCompared(item) || item.rows.length > 1) ? item.consensus?.label : row.writtenLabel;
  }

  agree(label: string, other: string): boolean {
    if (this.scheme.kind !== 'scores') return label === other;
    return Math.abs((amountIn(label) ?? NaN) - (amountIn(other) ?? NaN)) <= this.near;
  }

  private async weigh(corpus: Corpus): Promise<void> {
    const [voters, answers] = [new Map<string, number>(), new Map<string, number>()];
    const numberIn = (known: Map<string, number>, key: string): number =>
      known.get(key) ?? known.set(key, known.size).size - 1;
    const voted = this.items.filter(({ votes, gold }) => votes.length > 0 || gold !== undefined);
    const polls = voted.map(({ votes, gold }) => ({
      ballots: votes.map((vote) => ({
        voter: numberIn(voters, annotatorKeyOf(vote)),
        answer: numberIn(answers, vote.label),
      })),
      gold: gold === undefined ? undefined : numberIn(answers, gold),
    }));
    const rounds = new DawidSkene(polls, voters.size, answers.size).fit();
    let round = rounds.next();
    for (; !round.done; round = rounds.next()) await corpus.pause();
    const labels = [...answers.keys()];
    for (const [index, { answer, confidence, byOthers }] of round.value.entries()) {
      const item = itemAt(voted, index);
      item.consensus = { label: itemAt(labels, answer), confidence };
      for (const [position, vote] of item.votes.entries()) vote.byOthers = labels[byOthers[position] ?? -1];
    }
  }

  /** Its confidence is the share of the votes that agree with it. */
  private takeMedian(item: Item): void {
    const medianOf = (votes: readonly Cast[]): string | undefined =>
      item.gold ?? sort(votes, ({ label }) => amountIn(label))[(votes.length - 1) >> 1]?.label;
    const label = medianOf(item.votes);
    if (label === undefined) return;
    const share = mean(item.votes, (vote) => Number(this.agree(vote.label, label))) ?? 1;
    item.consensus = { label, confidence: item.gold === undefined ? share : 1 };
    for (const vote of item.votes) vote.byOthers = medianOf(item.votes.filter((other) => other !== vote));
  }
}

/** Whether a vote on it can be held against anything. */
export function isCompared({ votes, gold }: Item): boolean {
  return votes.length > 1 || (votes.length > 0 && gold !== undefined);
}

/** An annotator's second vote counts for nothing. Those without a name count each. */
function votesIn(rows: readonly Example[], spell: (label: string | undefined) => string): Cast[] {
  const all = rows
    .flatMap((row) =>
      (row.origin.votes ?? [{ label: row.label && row.writtenLabel, annotator: row.annotator }]).map(
        ({ label, annotator }) => ({
          row,
          annotator,
          label: spell(label),
        }),
      ),
    )
    .filter(({ label }) => label !== '');
  if (all.length < 2) return all;
  return [...group(all, annotatorKeyOf)].flatMap(([key, own]) => (key === '' ? own : own.slice(0, 1)));
}
