/** A classifier that is fitted on the dataset's own labels. Each row is judged by a version of it that never saw that text. */
import { least, range, rollup, sum } from 'd3-array';
import { type Attempt, itemAt } from '../../../core/failure';
import { plainLabel } from '../../../core/scoring/labels';
import { softmax } from '../../../core/scoring/prediction';
import { type ClassWeights, Discriminant, type Example as Point } from '../../../numerics/discriminant';
import { dot, type Vector } from '../../../numerics/matrix';
import { hashOfSource } from '../../../numerics/text-hash';
import type { Corpus } from './corpus';
import type { Example } from './example';

export const FOLDS = 10;

const LIMITS = { fewestRows: 50, fewestInClass: 5, mostClasses: 1000 };
/** More rows would change the covariance and the temperature little. */
const SAMPLE = 6000;
/** The share of wrong labels that is reckoned with, so that they do not make the model doubt everything. */
export const NOISE = 0.03;

/** What the model says of a row whose label is one of its classes. */
export interface Opinion {
  readonly row: Example;
  readonly embedding: Int8Array;
  readonly fold: number;
  readonly trueClass: number;
  /** The probability of that class. */
  support: number;
  likeliest: number;
  likeliestSupport: number;
}

/** The probability of one class, for an embedding in a fold. */
type Support = (embedding: Int8Array, fold: number) => number;

export class LabelModel {
  readonly opinions: Opinion[] = [];
  /** By fold, and then by class. */
  private weights: ClassWeights[][] = [];
  private sharpness = 1;

  private constructor(
    /** As the file first spells them. */
    readonly classes: readonly string[],
    /** The share of the rows that each has. */
    readonly shares: readonly number[],
    private readonly discriminant: Discriminant,
  ) {}

  static readonly of = async (corpus: Corpus): Promise<Attempt<LabelModel>> => {
    const labelled = corpus.rows.filter(({ label, task }) => label !== undefined && task.answerKey === undefined);
    if (labelled.length === 0 && corpus.rows.some(({ label }) => label !== undefined)) {
      return { reason: 'the labels mark the right answers, and are no classes' };
    }
    const byLabel = rollup(
      labelled,
      (same) => same,
      ({ label = '' }) => plainLabel(label),
    );
    const groups = [...byLabel.values()].filter(({ length }) => length >= LIMITS.fewestInClass);
    const total = sum(groups, ({ length }) => length);
    const obstacle = obstacleTo(labelled.length, groups.length, total);
    if (obstacle !== undefined) return { reason: obstacle };

    const rows = groups.flatMap((same, trueClass) => same.map((row) => ({ row, trueClass })));
    const embeddings = await corpus.models.embed(rows.map(({ row }) => row.query));
    const dimensions = embeddings.find(Boolean)?.length;
    if (dimensions === undefined) return { reason: 'no text could be embedded' };
    const model = new LabelModel(
      groups.map((same) => itemAt(same, 0).label?.trim() ?? ''),
      groups.map(({ length }) => length / total),
      new Discriminant(FOLDS, groups.length, dimensions),
    );
    await corpus.each(rows, ({ row, trueClass }, index) => {
      const [embedding, fold] = [embeddings[index], hashOfSource(row.query) % FOLDS];
      if (embedding) {
        model.opinions.push({ row, embedding, fold, trueClass, support: 0, likeliest: 0, likeliestSupport: 0 });
      }
    });
    await model.fit(corpus);
    return model;
  };

  get accuracy(): number {
    return sum(this.opinions, ({ trueClass, likeliest }) => Number(trueClass === likeliest)) / this.opinions.length;
  }

  /** By fold, a row for each class, which ends with its bias. */
  get logitWeights(): Float32Array[] {
    const scaled = ({ weights, bias }: ClassWeights): number[] =>
      [...weights, bias].map((value) => value * this.sharpness);
    return this.weights.map((classes) => Float32Array.from(classes.flatMap(scaled)));
  }

  /** Had some rows of that class not been there. It is quick, as the covariance stays, which remembers a little of them. */
  without(taken: readonly Opinion[], wanted: number): Support {
    const examples = taken.map(exampleOf);
    const refitted = this.weights.map((classes, fold) =>
      classes.with(wanted, this.discriminant.weightsOf(wanted, fold, examples)),
    );
    return (embedding, fold) => itemAt(this.probabilitiesOf(logitsOf(itemAt(refitted, fold), embedding)), wanted);
  }

  /** The same, by a model that is fitted anew on a sample of the other rows. */
  async whollyWithout(taken: readonly Opinion[], wanted: number, corpus: Corpus): Promise<Support> {
    const [gone, discriminant] = [
      new Set(taken),
      new Discriminant(2, this.classes.length, itemAt(taken, 0).embedding.length),
    ];
    const examples = sampleOf(
      this.opinions.filter((opinion) => !gone.has(opinion)),
      SAMPLE,
    ).map((opinion) => ({ ...exampleOf(opinion), fold: 1 }));
    await corpus.each(examples, (example) => discriminant.add(example));
    await corpus.each(examples, (example) => discriminant.addToCovariance(example));
    const weights = this.classes.map((_, name) => discriminant.weightsOf(name, 0));
    return (embedding) => itemAt(this.probabilitiesOf(logitsOf(weights, embedding)), wanted);
  }

  private async fit(corpus: Corpus): Promise<void> {
    const { opinions, discriminant } = this;
    const sample = sampleOf(opinions, SAMPLE);
    await corpus.each(opinions, (opinion) => discriminant.add(exampleOf(opinion)));
    await corpus.each(sample, (opinion) => discriminant.addToCovariance(exampleOf(opinion)));
    await corpus.each(range(FOLDS), (fold) =>
      this.weights.push(this.classes.map((_, name) => discriminant.weightsOf(name, fold))),
    );

    const logitsFor = ({ fold, embedding }: Opinion): number[] => logitsOf(itemAt(this.weights, fold), embedding);
    const heldOut: (readonly [number[], number])[] = [];
    await corpus.each(sampleOf(sample, 2000), (opinion) => heldOut.push([logitsFor(opinion), opinion.trueClass]));
    const lossAt = (sharpness: number): number =>
      sum(heldOut, ([logits, trueClass]) => {
        const support = itemAt(softmax(logits.map((logit) => logit * sharpness)), trueClass);
        return -Math.log((1 - NOISE) * support + NOISE / this.classes.length);
      });
    this.sharpness =
      least(
        range(-20, 6).map((step) => 1.2 ** step),
        lossAt,
      ) ?? 1;

    await corpus.each(opinions, (opinion) => {
      const probabilities = this.probabilitiesOf(logitsFor(opinion));
      opinion.support = itemAt(probabilities, opinion.trueClass);
      opinion.likeliestSupport = Math.max(...probabilities);
      opinion.likeliest = probabilities.indexOf(opinion.likeliestSupport);
    });
  }

  private probabilitiesOf(logits: readonly number[]): number[] {
    return softmax(logits.map((logit) => logit * this.sharpness));
  }
}

function obstacleTo(labelled: number, classes: number, rowsInClasses: number): string | undefined {
  if (labelled === 0) return 'no row has a label. See the "labelField" option';
  if (classes > LIMITS.mostClasses || (rowsInClasses < labelled / 2 && labelled >= LIMITS.fewestRows)) {
    return 'the labels are too many to be classes. See the "labelField" and "labelMap" options';
  }
  if (rowsInClasses < LIMITS.fewestRows) return `it takes ${LIMITS.fewestRows} rows with labels`;
  return classes < 2 ? 'the rows have only one class' : undefined;
}

/** At even steps. */
export function sampleOf<T>(items: readonly T[], most: number): T[] {
  return items.filter((_, index) => index % Math.ceil(items.length / most) === 0);
}

function exampleOf({ embedding, trueClass, fold }: Opinion): Point {
  return { point: directionOf(embedding), trueClass, fold };
}

function logitsOf(classes: readonly ClassWeights[], embedding: Int8Array): number[] {
  const point = directionOf(embedding);
  return classes.map(({ weights, bias }) => dot(weights, point) + bias);
}

/** At unit length. */
export function directionOf(embedding: Int8Array): Vector {
  const point = new Float64Array(embedding);
  const length = Math.sqrt(dot(point, point)) || 1;
  for (let index = 0; index < point.length; index++) point[index] = (point[index] ?? 0) / length;
  return point;
}
