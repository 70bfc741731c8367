/**
 * A classifier that is fitted on the dataset's own labels. The words speak on every row, and the encoder's vectors where
 * the words leave a doubt. No row is judged by a version of it that saw that text.
 */
import { mean } from 'd3-array';
import { type Attempt, isFailure, itemAt, succeeded } from '../../../core/failure';
import { hashOfSource } from '../../../numerics/text-hash';
import { Scheme } from '../labels/scheme';
import { Blend, doubtOf, type HeldOut, LEAST_DOUBT, type Voices } from './blend';
import { type Classes, classesIn, type Words, wordsIn } from './classes';
import type { Corpus } from './corpus';
import { clearingSupport, drawnFrom } from './triage';
import { type Embedded, VectorModel } from './vector-model';
import type { Lesson } from './word-model';

/** How many rows the vectors' model is fitted on. A stand-in hears no words, and takes more. */
const SAMPLE = { labels: 4000, standIn: 20_000 };
/** So many of those show how far each voice can be trusted. */
const HELD_OUT = 2000;
/** Where more than this share of the rows would be embedded, all are, and the vectors' model learns from all. */
const MOST_EMBEDDED = 0.5;

/** What the model says of a row whose label is one of its classes. */
export interface Opinion extends Lesson {
  readonly lot: number;
  /** The probability of that class. */
  support: number;
  likeliest: number;
  likeliestSupport: number;
}

export interface Heard extends Embedded {
  readonly opinion: Opinion;
}

export class LabelModel {
  readonly classes: readonly string[];
  readonly members: Classes['members'];
  /** The share of the rows that each has. */
  readonly shares: readonly number[];
  private readonly heard: Map<Opinion, Heard>;

  /**
   * @param taught the rows that the vectors' model was fitted on.
   * @param clearing the probability above which the words alone clear a label.
   */
  private constructor(
    { names, members, shares }: Classes,
    readonly opinions: readonly Opinion[],
    readonly taught: readonly Heard[],
    private readonly vectors: VectorModel,
    readonly words: Words,
    readonly blend: Blend,
    private readonly clearing: number,
  ) {
    [this.classes, this.members, this.shares] = [names, members, shares];
    this.heard = new Map(taught.map((one) => [one.opinion, one]));
  }

  static readonly of = async (corpus: Corpus): Promise<Attempt<LabelModel>> => {
    const classes = await corpus.shared(classesIn);
    if (isFailure(classes)) return classes;
    const opinions: Opinion[] = [];
    await corpus.each(classes.rows, ({ row, trueClass }) => {
      const lot = hashOfSource(row.query);
      opinions.push({ row, trueClass, lot, support: 0, likeliest: 0, likeliestSupport: 0 });
    });
    const most = MOST_EMBEDDED * opinions.length;
    // The words cannot show that a set of labels lacks a class.
    if (SAMPLE.labels <= most && (await corpus.shared(Scheme.of)).kind !== 'sets') {
      const model = await LabelModel.fitted(SAMPLE.labels, opinions, classes, corpus);
      if (isFailure(model)) return model;
      const doubted = model.leftInDoubt();
      if (model.taught.length + doubted.length <= most) {
        await corpus.each(await embedded(doubted, corpus), (heard) => {
          model.heard.set(heard.opinion, heard);
          model.weigh(heard.opinion);
        });
        return model;
      }
    }
    return LabelModel.fitted(Infinity, opinions, classes, corpus);
  };

  /** With the vectors of about so many rows. */
  private static async fitted(
    size: number,
    opinions: readonly Opinion[],
    classes: Classes,
    corpus: Corpus,
  ): Promise<Attempt<LabelModel>> {
    // The encoder has a process of its own, so the words are counted meanwhile.
    const [taught, words] = await Promise.all([
      embedded(drawnFrom(opinions, size), corpus),
      corpus.shared(wordsIn).then(succeeded),
    ]);
    if (taught.length === 0) return { reason: 'no text could be embedded' };
    const vectors = await VectorModel.of(taught, classes.shares, corpus);
    const heldOut: HeldOut[] = [];
    await corpus.each(taught.slice(0, HELD_OUT), (heard) =>
      heldOut.push([{ vectors: vectors.logitsOf(heard), words: words.logitsBeside(heard.opinion) }, heard.trueClass]),
    );
    const blend = await Blend.of(heldOut, classes.shares, corpus);
    const model = new LabelModel(classes, opinions, taught, vectors, words, blend, clearingSupport(heldOut, blend));
    await corpus.each(opinions, (opinion) => model.weigh(opinion));
    return model;
  }

  get accuracy(): number {
    return mean(this.opinions, ({ trueClass, likeliest }) => Number(trueClass === likeliest)) ?? 0;
  }

  /** Of a classifier on the vectors alone. By fold, a row for each class, which ends with its bias. */
  async standInWeights(corpus: Corpus): Promise<Float32Array[]> {
    const wantsMore = this.taught.length < Math.min(SAMPLE.standIn, this.opinions.length);
    const taught = wantsMore ? await embedded(drawnFrom(this.opinions, SAMPLE.standIn), corpus) : this.taught;
    const vectors = wantsMore ? await VectorModel.of(taught, this.shares, corpus) : this.vectors;
    const { weightOfVectors: weight, priors } = this.blend;
    return vectors.weights.map((classes) =>
      Float32Array.from(
        classes.flatMap(({ weights, bias }, index) => [
          ...weights.map((value) => weight * value),
          weight * bias + (1 - weight) * itemAt(priors, index),
        ]),
      ),
    );
  }

  /** On a row that it was fitted on, had it not seen that. */
  voicesOn(opinion: Opinion): Voices {
    const heard = this.heard.get(opinion);
    return { vectors: heard && this.vectors.logitsOf(heard), words: this.words.logitsBeside(opinion) };
  }

  /** The rows that only the words have spoken on, and have not cleared. */
  private leftInDoubt(): Opinion[] {
    const isCleared = ({ support }: Opinion): boolean =>
      support > this.clearing && doubtOf(support, this.classes.length) <= LEAST_DOUBT;
    return this.opinions.filter((opinion) => !isCleared(opinion) && !this.heard.has(opinion));
  }

  private weigh(opinion: Opinion): void {
    const probabilities = this.blend.chancesOf(this.voicesOn(opinion));
    opinion.support = itemAt(probabilities, opinion.trueClass);
    opinion.likeliestSupport = Math.max(...probabilities);
    opinion.likeliest = probabilities.indexOf(opinion.likeliestSupport);
  }
}

/** Those of them that the encoder can read, each with its vector. */
export async function embedded(opinions: readonly Opinion[], corpus: Corpus): Promise<Heard[]> {
  const embeddings = await corpus.models.embed(opinions.map(({ row }) => row.query));
  return opinions.flatMap((opinion, index) => {
    const embedding = embeddings[index];
    return embedding ? { opinion, embedding, lot: opinion.lot, trueClass: opinion.trueClass } : [];
  });
}
