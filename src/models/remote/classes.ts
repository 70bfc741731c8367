import { isDeepStrictEqual } from 'node:util';
import { ascending, descending } from 'd3-array';
import { itemAt } from '../../core/failure';
import type { Options } from '../../core/options';
import type { ClassOrder } from '../../core/scoring/labels';
import { type Prediction, predictionOf, sigmoid, softmax } from '../../core/scoring/prediction';
import { BadReply } from './errors';
import type { Connection, Row } from './protocols/protocol';

/** Room for a server that rounds. */
const ROUNDING = 0.02;

/** A server's classes, learnt from its first rows. Later rows are matched by name, since servers sort them by score. */
export class Classes {
  readonly order: ClassOrder;
  private readonly names: readonly string[];
  private readonly areLogits: boolean;
  private readonly givesOneScore: boolean;

  constructor(
    first: readonly Row[],
    connection: Connection,
    private readonly options: Options,
  ) {
    const declared = options.labels?.length ? options.labels : connection.labels;
    const scale = connection.scores ?? options.scores;
    this.areLogits = scale === 'logits';
    this.order = declared ?? orderIn(first);
    this.names = this.order ?? alphabetical(itemAt(first, 0).labels ?? []);
    if (this.names.length === 0) throw new BadReply('the reply has no classes');
    if (new Set(this.names).size < this.names.length) throw new BadReply('two classes have the same name');
    this.givesOneScore = first.some(({ scores }) => scores.length === 1);
    if (this.givesOneScore && !(declared && declared.length <= 2)) {
      throw new BadReply(
        'the reply has one number for each text, such as a hard label or the score of the winner. Have the server return every class ' +
          '(top_k for MLflow, --return_raw_logits for KServe), or, if the model has two classes or one output, name them in the "labels" option',
      );
    }
    const isDistribution = ({ scores }: Row): boolean =>
      scores.length === 1 || Math.abs(scores.reduce((sum, score) => sum + score, 0) - 1) < ROUNDING;
    if (scale === undefined && !options.multiLabel && first.some((row) => !row.labels && !isDistribution(row))) {
      throw new BadReply('its numbers do not add up to 1. Set the "scores" option to logits or probabilities');
    }
  }

  predictionOf(row: Row): Prediction {
    const { scores } = row;
    if (!this.areLogits && scores.some((score) => score < 0 || score > 1 + 1e-6)) {
      throw new BadReply(
        'the reply has a probability outside 0 to 1. If the numbers are logits, set the "scores" option',
      );
    }
    if (this.givesOneScore && scores.length === 1) return this.fromOneScore(row);
    const labels = row.labels ?? this.names;
    if (
      scores.length !== this.names.length ||
      labels.length !== scores.length ||
      !this.names.every((name) => labels.includes(name))
    ) {
      throw new BadReply(`the reply does not have exactly the classes ${this.names.join(', ')}`);
    }
    const probabilities = this.areLogits ? (this.options.multiLabel ? scores.map(sigmoid) : softmax(scores)) : scores;
    return predictionOf(this.names.map((name) => [name, itemAt(probabilities, labels.indexOf(name))]));
  }

  /** A model's one output, or the winner of two classes. A bare number is about the last class. */
  private fromOneScore({ scores, labels }: Row): Prediction {
    const name = labels?.[0] ?? itemAt(this.names, this.names.length - 1);
    const isWinnerOfTwo = labels !== undefined && this.names.length === 2;
    if (!this.names.includes(name) || (isWinnerOfTwo && (this.areLogits || this.options.multiLabel))) {
      throw new BadReply(`the reply has only the class ${name}, of ${this.names.join(', ')}`);
    }
    const probability = this.areLogits ? sigmoid(itemAt(scores, 0)) : itemAt(scores, 0);
    const names = this.names.length === 2 ? this.names : [name, `not ${name}`];
    return predictionOf(names.map((candidate) => [candidate, candidate === name ? probability : 1 - probability]));
  }
}

/** The server's own order of its classes, if these rows show one. */
function orderIn(rows: readonly Row[]): ClassOrder {
  const { scores, labels, labelsAre } = itemAt(rows, 0);
  if (!labels) {
    const winnerAt = (index: number): string | undefined =>
      rows.find((row) => row.scores.indexOf(Math.max(...row.scores)) === index)?.winner;
    return scores.map((_, index) => winnerAt(index) ?? `LABEL_${index}`);
  }
  if (!rows.every((row) => isDeepStrictEqual(row.labels, labels))) return undefined;
  if (labelsAre === 'shared') return labels;
  const mayBeByScore = [descending, ascending].some((rank) =>
    rows.every((row) => isDeepStrictEqual(row.scores, row.scores.toSorted(rank))),
  );
  // Flask and Go sort an object's keys as they write it.
  const mayBeByName =
    labelsAre === 'keys' && [labels.toSorted(), alphabetical(labels)].some((names) => isDeepStrictEqual(names, labels));
  return mayBeByScore || mayBeByName ? undefined : labels;
}

/** So that reports list the classes in one way, whichever of them won. */
function alphabetical(names: readonly string[]): string[] {
  return names.toSorted(new Intl.Collator('en', { numeric: true }).compare);
}
