/**
 * Dawid and Skene (1979): how each annotator confuses the classes, and so which class each item has, by expectation
 * maximisation. Only a class that someone voted for can win, so the work grows with the votes and not with the classes.
 */
import { itemAt } from '../core/failure';

/** Both count from 0. */
export interface Ballot {
  readonly voter: number;
  readonly answer: number;
}

export interface Poll {
  readonly ballots: readonly Ballot[];
  /** The right answer, where that is known. */
  readonly gold?: number;
}

export interface Outcome {
  readonly answer: number;
  readonly confidence: number;
  /** For each ballot, what the others come to. Undefined if there are none. */
  readonly byOthers: readonly (number | undefined)[];
}

/** Until they have so many votes, an annotator's confusions are drawn toward even ones, and their accuracy toward everyone's. */
const PRIOR = { confusions: 10, accuracy: 4 };
const ROUNDS = 30;

export class DawidSkene {
  /** A candidate is an answer that one poll may have. These give each poll's first. */
  private readonly starts = [0];
  private readonly answers: number[] = [];
  private readonly chances: number[] = [];
  /** For each candidate and each ballot of its poll: the cell of that voter's confusion matrix, and the row of that. */
  private readonly cells: number[] = [];
  private readonly rows: number[] = [];
  private counts = { cells: new Float64Array(), rows: new Float64Array() };
  private readonly accuracies: Float64Array;
  private readonly shares: Float64Array;

  constructor(
    private readonly polls: readonly Poll[],
    voters: number,
    classes: number,
  ) {
    this.accuracies = new Float64Array(voters);
    this.shares = new Float64Array(classes);
    const numbers = { cells: new Map<number, number>(), rows: new Map<number, number>() };
    const numberIn = (known: Map<number, number>, key: number): number =>
      known.get(key) ?? known.set(key, known.size).size - 1;
    for (const { ballots, gold } of polls) {
      for (const answer of gold === undefined ? new Set(ballots.map((ballot) => ballot.answer)) : [gold]) {
        this.answers.push(answer);
        this.chances.push(
          gold === undefined ? ballots.filter((ballot) => ballot.answer === answer).length / ballots.length : 1,
        );
        for (const ballot of ballots) {
          const row = numberIn(numbers.rows, ballot.voter * classes + answer);
          this.rows.push(row);
          this.cells.push(numberIn(numbers.cells, row * classes + ballot.answer));
        }
      }
      this.starts.push(this.answers.length);
    }
    this.counts = { cells: new Float64Array(numbers.cells.size), rows: new Float64Array(numbers.rows.size) };
  }

  /** It pauses after each round. */
  *fit(): Generator<void, Outcome[]> {
    for (let round = 1; round < ROUNDS; round++) {
      this.learn();
      this.eachPoll((_, first, terms) => this.weigh(first, terms));
      yield;
    }
    this.learn();
    const outcomes: Outcome[] = [];
    this.eachPoll((poll, first, terms) => outcomes.push(this.outcomeOf(poll, first, terms)));
    return outcomes;
  }

  private learn(): void {
    const { counts, accuracies, shares, polls } = this;
    for (const sums of [counts.cells, counts.rows, accuracies, shares]) sums.fill(0);
    const votes = new Float64Array(accuracies.length);
    const add = (sums: Float64Array, index: number | undefined, amount: number): void => {
      sums[index ?? 0] = (sums[index ?? 0] ?? 0) + amount;
    };
    let [at, right, all] = [0, 0, 0];
    for (const [index, { ballots, gold }] of polls.entries()) {
      // A lone vote agrees with itself, and would make its annotator look faultless.
      const isTelling = ballots.length > 1 || gold !== undefined;
      for (let candidate = itemAt(this.starts, index); candidate < itemAt(this.starts, index + 1); candidate++) {
        const [answer, chance] = [itemAt(this.answers, candidate), itemAt(this.chances, candidate)];
        const weight = isTelling ? chance : 0;
        add(shares, answer, chance / polls.length);
        for (const ballot of ballots) {
          add(counts.cells, this.cells[at], weight);
          add(counts.rows, this.rows[at++], weight);
          add(votes, ballot.voter, weight);
          all += weight;
          if (ballot.answer !== answer) continue;
          add(accuracies, ballot.voter, weight);
          right += weight;
        }
      }
    }
    const usual = (right + 1) / (all + 2);
    for (const [voter, hits] of accuracies.entries()) {
      accuracies[voter] = (hits + PRIOR.accuracy * usual) / (itemAt(votes, voter) + PRIOR.accuracy);
    }
  }

  /** `terms` has, for each candidate, the log of each ballot's likelihood. */
  private eachPoll(visit: (poll: Poll, first: number, terms: number[][]) => unknown): void {
    let at = 0;
    for (const [index, poll] of this.polls.entries()) {
      const first = itemAt(this.starts, index);
      const terms = this.answers.slice(first, this.starts[index + 1]).map((answer) =>
        poll.ballots.map((ballot) => {
          const seen = itemAt(this.counts.cells, itemAt(this.cells, at));
          const outOf = itemAt(this.counts.rows, itemAt(this.rows, at++));
          return Math.log((seen + PRIOR.confusions * this.evenChanceOf(ballot, answer)) / (outOf + PRIOR.confusions));
        }),
      );
      visit(poll, first, terms);
    }
  }

  private evenChanceOf({ voter, answer }: Ballot, truth: number): number {
    const accuracy = itemAt(this.accuracies, voter);
    return answer === truth ? accuracy : (1 - accuracy) / Math.max(1, this.shares.length - 1);
  }

  /** Sets the candidates' chances, and gives their scores. */
  private weigh(first: number, terms: readonly number[][]): number[] {
    const scores = terms.map((own, offset) =>
      own.reduce(
        (total, term) => total + term,
        Math.log(itemAt(this.shares, itemAt(this.answers, first + offset)) + 1e-12),
      ),
    );
    const highest = Math.max(...scores);
    const total = scores.reduce((sum, score) => sum + Math.exp(score - highest), 0);
    for (const [offset, score] of scores.entries()) this.chances[first + offset] = Math.exp(score - highest) / total;
    return scores;
  }

  private outcomeOf({ ballots, gold }: Poll, first: number, terms: readonly number[][]): Outcome {
    if (gold !== undefined) return { answer: gold, confidence: 1, byOthers: ballots.map(() => gold) };
    const scores = this.weigh(first, terms);
    const answers = this.answers.slice(first, first + scores.length);
    const highest = Math.max(...scores);
    const winner = scores.indexOf(highest);
    // The classes that got no vote cannot win, but one of them may be right.
    const unvoted = ballots.reduce(
      (score, ballot) => score + Math.log(this.evenChanceOf(ballot, -1)),
      Math.log(
        Math.max(
          0,
          answers.reduce((left, answer) => left - itemAt(this.shares, answer), 1),
        ),
      ),
    );
    const byOthers = ballots.map((own, position) => {
      const isVoted = (answer: number): boolean => ballots.some((other) => other !== own && other.answer === answer);
      const rest = answers.map((answer, offset) =>
        isVoted(answer) ? itemAt(scores, offset) - itemAt(itemAt(terms, offset), position) : -Infinity,
      );
      return ballots.length > 1 ? answers[rest.indexOf(Math.max(...rest))] : undefined;
    });
    const confidence = 1 / (1 / itemAt(this.chances, first + winner) + Math.exp(unvoted - highest));
    return { answer: itemAt(answers, winner), confidence, byOthers };
  }
}
