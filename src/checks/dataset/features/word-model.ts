/**
 * Naive Bayes on the TF-IDF of words, pairs of words and pieces of words (Rennie et al. 2003), so it reads any language.
 * It is as good here as a support vector machine, and being made of sums, it can forget any rows for the price of a subtraction.
 */
import { range, sum } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { IntegerList } from '../../../numerics/integer-list';
import { hashOfRun, mixed } from '../../../numerics/minhash';
import type { Corpus } from './corpus';
import type { Example } from './example';
import { GAP } from './tokens';
import { pairOf } from './usage';

/** In letters. */
const PIECE = 4;
/** Weights are whole numbers of this fraction, so that what is taken out and put back leaves no trace. */
const UNIT = 1024;
/** Two classes are mostly two opinions, which many words show a little. More are mostly subjects, which few words show well. */
const SMOOTHING = { two: 0.2 * UNIT, more: 0.05 * UNIT };

export interface Lesson {
  readonly row: Example;
  readonly trueClass: number;
}

interface Bag {
  readonly features: readonly number[];
  readonly weights: readonly number[];
}

export class WordModel {
  /** By the hash of a feature, its number from 1. One that a single row has could only speak for that row, and has none. */
  private readonly numbers: Int32Array;
  /** By token, the position of its pieces' count, after which their hashes stand. */
  private readonly pieceStarts: number[] = [];
  private readonly pieces = new IntegerList();
  private rarities = new Float32Array();
  /** By feature, the last bag that had it. */
  private seen = new Int32Array();
  private bags = 0;
  /** A feature has a cell for each class that has it. These are the positions of its first. */
  private firstCells = new Int32Array();
  private cells = { classes: new Uint16Array(), weights: new Uint32Array(), logits: new Float32Array() };
  private readonly totals: Float64Array;
  private readonly smoothing: number;

  private constructor(
    private readonly corpus: Corpus,
    classes: number,
    tokens: number,
  ) {
    this.numbers = new Int32Array(2 ** Math.min(22, Math.ceil(Math.log2(32 * tokens + 1))));
    this.totals = new Float64Array(classes);
    this.smoothing = classes === 2 ? SMOOTHING.two : SMOOTHING.more;
  }

  static async of(lessons: readonly Lesson[], classes: number, corpus: Corpus): Promise<WordModel> {
    const tokens = sum(lessons, ({ row }) => row.length);
    const model = new WordModel(corpus, classes, tokens);
    await model.numberFeatures(lessons);
    await model.layCells(lessons.toSorted((a, b) => a.trueClass - b.trueClass));
    await corpus.each(lessons, ({ row, trueClass }) => model.learn(model.bagOf(row.tokens), trueClass, 1));
    return model;
  }

  /** By class, the log of how likely it makes these tokens, but for a constant. */
  logitsOf(tokens: Int32Array): Float64Array {
    const { firstCells, cells, totals } = this;
    const { features, weights } = this.bagOf(tokens);
    const logits = new Float64Array(totals.length);
    let known = 0;
    for (let index = 0; index < features.length; index++) {
      const feature = features[index] ?? 0;
      const weight = (weights[index] ?? 0) / UNIT;
      const end = firstCells[feature + 1] ?? 0;
      let any = 0;
      for (let cell = firstCells[feature] ?? 0; cell < end; cell++) {
        const own = cells.classes[cell] ?? 0;
        const logit = cells.logits[cell] ?? 0;
        logits[own] = (logits[own] ?? 0) + weight * logit;
        any += logit;
      }
      if (any > 0) known += weight;
    }
    const unseen = this.smoothing * this.rarities.length;
    return logits.map((logit, own) => logit - known * Math.log(itemAt(totals, own) + unseen));
  }

  /** The mean cosine of two of these texts. */
  likenessAmong(texts: readonly Int32Array[]): number {
    const totals = new Map<number, number>();
    let products = 0;
    for (const { features, weights } of texts.map((tokens) => this.bagOf(tokens))) {
      for (const [index, feature] of features.entries()) {
        const [weight, earlier] = [itemAt(weights, index) / UNIT, totals.get(feature) ?? 0];
        products += weight * earlier;
        totals.set(feature, earlier + weight);
      }
    }
    return (2 * products) / (texts.length * (texts.length - 1));
  }

  /** Does some work as if it had never been taught these. */
  without<T>(lessons: readonly Lesson[], work: () => T): T {
    const bags = lessons.map(({ row }) => this.bagOf(row.tokens));
    const change = (sign: number): void => {
      for (const [index, bag] of bags.entries()) this.learn(bag, itemAt(lessons, index).trueClass, sign);
    };
    change(-1);
    const result = work();
    change(1);
    return result;
  }

  private async numberFeatures(lessons: readonly Lesson[]): Promise<void> {
    const { numbers } = this;
    const lastRows = new Int32Array(numbers.length);
    await this.corpus.each(lessons, ({ row }, index) =>
      this.eachSlot(row.tokens, (slot) => {
        if (lastRows[slot] !== index + 1) numbers[slot] = (numbers[slot] ?? 0) + 1;
        lastRows[slot] = index + 1;
      }),
    );
    const rarities = [0];
    for (let slot = 0; slot < numbers.length; slot++) {
      const rows = numbers[slot] ?? 0;
      numbers[slot] = rows > 1 ? rarities.push(1 + Math.log(lessons.length / rows)) - 1 : 0;
    }
    this.rarities = Float32Array.from(rarities);
    this.seen = new Int32Array(rarities.length);
  }

  /** @param lessons in the order of their classes. */
  private async layCells(lessons: readonly Lesson[]): Promise<void> {
    const eachCell = async (visit: (feature: number, trueClass: number) => unknown): Promise<void> => {
      const lastClasses = new Int32Array(this.rarities.length).fill(-1);
      await this.corpus.each(lessons, ({ row, trueClass }) =>
        this.eachSlot(row.tokens, (slot) => {
          const feature = this.numbers[slot] ?? 0;
          if (feature > 0 && lastClasses[feature] !== trueClass) visit(feature, trueClass);
          lastClasses[feature] = trueClass;
        }),
      );
    };
    const counts = new Int32Array(this.rarities.length + 1);
    await eachCell((feature) => (counts[feature] = itemAt(counts, feature) + 1));
    let size = 0;
    this.firstCells = counts.map((count) => (size += count) - count);
    this.cells = { classes: new Uint16Array(size), weights: new Uint32Array(size), logits: new Float32Array(size) };
    const next = this.firstCells.slice();
    await eachCell((feature, trueClass) => {
      this.cells.classes[itemAt(next, feature)] = trueClass;
      next[feature] = itemAt(next, feature) + 1;
    });
  }

  private learn({ features, weights }: Bag, trueClass: number, sign: number): void {
    const { cells, firstCells, totals } = this;
    for (let index = 0; index < features.length; index++) {
      let cell = firstCells[features[index] ?? 0] ?? 0;
      while (cells.classes[cell] !== trueClass) cell++;
      const change = sign * (weights[index] ?? 0);
      const weight = (cells.weights[cell] = (cells.weights[cell] ?? 0) + change);
      cells.logits[cell] = Math.log(1 + weight / this.smoothing);
      totals[trueClass] = (totals[trueClass] ?? 0) + change;
    }
  }

  /** Each feature once, at unit length. */
  private bagOf(tokens: Int32Array): Bag {
    const { numbers, seen, rarities } = this;
    const [features, bag] = [[] as number[], ++this.bags];
    let squares = 0;
    this.eachSlot(tokens, (slot) => {
      const feature = numbers[slot] ?? 0;
      if (feature === 0 || seen[feature] === bag) return;
      seen[feature] = bag;
      features.push(feature);
      squares += (rarities[feature] ?? 0) ** 2;
    });
    const scale = UNIT / Math.sqrt(squares);
    return { features, weights: features.map((feature) => Math.ceil(scale * (rarities[feature] ?? 0))) };
  }

  private eachSlot(tokens: Int32Array, visit: (slot: number) => void): void {
    const [{ pieces }, mask] = [this, this.numbers.length - 1];
    let before = GAP;
    for (const token of tokens) {
      if (token !== GAP) {
        if (before !== GAP) visit(pairOf(before, token) & mask);
        const start = (this.pieceStarts[token] ??= this.listPieces(token));
        for (let at = start + pieces.at(start); at > start; at--) visit(pieces.at(at) & mask);
      }
      before = token;
    }
  }

  /** The whole token is one of them. */
  private listPieces(token: number): number {
    const letters = `<${this.corpus.vocabulary.spell(token).slice(0, 30)}>`;
    const word = Int32Array.from(letters, (letter) => letter.charCodeAt(0));
    const starts = word.length < PIECE + 2 ? [] : range(word.length - PIECE + 1);
    const hashes = starts.map((start) => hashOfRun(word, start, PIECE));
    return this.pieces.append([hashes.length + 1, mixed(~token), ...hashes]);
  }
}
