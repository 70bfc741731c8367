/**
 * A classifier that is fitted on the dataset's own labels. It hears the encoder's vectors and the words themselves, each as
 * far as that has predicted labels that it had not seen. No row is judged by a version of it that saw that text.
 */
import { mean, min, range, sum } from 'd3-array';
import { type Attempt, isFailure, itemAt, succeeded } from '../../../core/failure';
import { softmax } from '../../../core/scoring/prediction';
import { sampleOf } from '../../../numerics/sample';
import { hashOfSource } from '../../../numerics/text-hash';
import { type Classes, classesIn, type Words, wordsIn } from './classes';
import type { Corpus } from './corpus';
import { type Embedded, FOLDS, VectorModel } from './vector-model';
import type { Lesson } from './word-model';

/** The share of wrong labels that is reckoned with, so that they do not make the model doubt everything. */
export const NOISE = 0.03;
/** The voices' weights are chosen among these, on so many rows. */
const WEIGHTS = [0, ...range(-18, 2).map((step) => 1.25 ** step)];
const SAMPLE = 2000;
/** Among few rows, one wrong label would blunt the model that is to find it. So the surest wins that loses no more nats than this. */
const AS_GOOD = 0.5;

/** What the model says of a row whose label is one of its classes. */
export interface Opinion extends Lesson, Embedded {
  /** The probability of that class. */
  support: number;
  likeliest: number;
  likeliestSupport: number;
}

/** What the vectors and the words say of one text, in logits by class. */
export interface Voices {
  readonly vectors?: ArrayLike<number>;
  readonly words?: ArrayLike<number>;
}

type Blend = Readonly<Record<keyof Voices, number>>;

export class LabelModel {
  /** For both voices together, and for each when it is heard alone. */
  private blend: Blend = { vectors: 0, words: 0 };
  private alone: Blend = this.blend;
  private readonly priors: readonly number[];

  private constructor(
    readonly classes: readonly string[],
    readonly members: Classes['members'],
    /** The share of the rows that each has. */
    readonly shares: readonly number[],
    readonly opinions: readonly Opinion[],
    readonly vectors: VectorModel,
    readonly words: Words,
  ) {
    this.priors = shares.map(Math.log);
  }

  static readonly of = async (corpus: Corpus): Promise<Attempt<LabelModel>> => {
    const classes = await corpus.shared(classesIn);
    if (isFailure(classes)) return classes;
    const { names, members, shares, rows } = classes;
    const embeddings = await corpus.models.embed(rows.map(({ row }) => row.query));
    const opinions: Opinion[] = [];
    await corpus.each(rows, ({ row, trueClass }, index) => {
      const [embedding, fold] = [embeddings[index], hashOfSource(row.query) % FOLDS];
      if (embedding) opinions.push({ row, embedding, fold, trueClass, support: 0, likeliest: 0, likeliestSupport: 0 });
    });
    if (opinions.length === 0) return { reason: 'no text could be embedded' };
    const vectors = await VectorModel.of(opinions, names.length, corpus);
    const model = new LabelModel(names, members, shares, opinions, vectors, succeeded(await corpus.shared(wordsIn)));
    await model.fit(corpus);
    return model;
  };

  get accuracy(): number {
    return mean(this.opinions, ({ trueClass, likeliest }) => Number(trueClass === likeliest)) ?? 0;
  }

  /** Of the vectors' voice alone. By fold, a row for each class, which ends with its bias. */
  get logitWeights(): Float32Array[] {
    const weight = this.alone.vectors || itemAt(WEIGHTS, 1);
    return this.vectors.weights.map((classes) =>
      Float32Array.from(
        classes.flatMap(({ weights, bias }, index) => [
          ...weights.map((value) => weight * value),
          weight * bias + (1 - weight) * itemAt(this.priors, index),
        ]),
      ),
    );
  }

  /** The probability of one label, which any text may have been given by mistake. */
  supportOf(voices: Voices, trueClass: number, blend?: Blend): number {
    return (1 - NOISE) * itemAt(softmax(this.logitsOf(voices, blend)), trueClass) + NOISE / this.classes.length;
  }

  /** By class, for a row that it was fitted on, had it not seen that. */
  logitsOn(opinion: Opinion): number[] {
    return this.logitsOf(this.voicesOn(opinion));
  }

  chancesOn(opinion: Opinion): number[] {
    return softmax(this.logitsOn(opinion));
  }

  private logitsOf(voices: Voices, blend = voices.vectors && voices.words ? this.blend : this.alone): number[] {
    const { vectors, words } = voices;
    // The vectors' logits have the classes' shares in them already.
    return this.priors.map(
      (prior, index) =>
        prior + blend.vectors * ((vectors?.[index] ?? prior) - prior) + blend.words * (words?.[index] ?? 0),
    );
  }

  private voicesOn(opinion: Opinion): Voices {
    return { vectors: this.vectors.logitsOf(opinion), words: this.wordsBeside(opinion) };
  }

  /** What the words' voice says of some tokens, had it not been taught a row's text. */
  wordsBeside({ row }: Lesson, tokens = row.tokens): Float64Array {
    const { model, lessonsOf } = this.words;
    return model.without(lessonsOf(row.text), () => model.logitsOf(tokens));
  }

  private async fit(corpus: Corpus): Promise<void> {
    const heldOut: (readonly [Voices, number])[] = [];
    await corpus.each(sampleOf(this.opinions, SAMPLE), (opinion) =>
      heldOut.push([this.voicesOn(opinion), opinion.trueClass]),
    );
    const best = async (blend: Blend, voice: keyof Voices): Promise<Blend> => {
      const trials: { blend: Blend; loss: number }[] = [];
      await corpus.each(WEIGHTS, (weight) => {
        const tried = { ...blend, [voice]: weight };
        const loss = sum(heldOut, ([voices, trueClass]) => -Math.log(this.supportOf(voices, trueClass, tried)));
        trials.push({ blend: tried, loss });
      });
      const lowest = min(trials, ({ loss }) => loss) ?? 0;
      return trials.findLast(({ loss }) => loss <= lowest + AS_GOOD)?.blend ?? blend;
    };
    const [byVectors, byWords] = [await best(this.blend, 'vectors'), await best(this.blend, 'words')];
    this.alone = { vectors: byVectors.vectors, words: byWords.words };
    this.blend = { vectors: 0, words: byWords.words / 2 };
    for (const voice of ['vectors', 'words', 'vectors', 'words'] as const) this.blend = await best(this.blend, voice);

    await corpus.each(this.opinions, (opinion) => {
      const probabilities = this.chancesOn(opinion);
      opinion.support = itemAt(probabilities, opinion.trueClass);
      opinion.likeliestSupport = Math.max(...probabilities);
      opinion.likeliest = probabilities.indexOf(opinion.likeliestSupport);
    });
  }
}
