/** What the prompts of a dataset are like, by which those of a few rows are judged. */
import { mean, median, min, range, sum } from 'd3-array';
import { LRUCache } from 'lru-cache';
import { mixed } from '../../../numerics/minhash';
import type { Corpus } from '../features/corpus';
import type { Part } from '../features/example';
import { Usage } from '../features/usage';
import { type Exchange, type Phrase, promptsBefore } from './exchanges';
import { RowCounts } from './row-counts';

const LONGEST = 3;
/** So many rows show what is usual. */
const SAMPLE = { likeness: 60, kin: 200, usage: 5000 };

export class Prompts {
  private readonly recent = new LRUCache<Exchange, Int32Array>({
    maxSize: 2e7,
    sizeCalculation: ({ length }) => length + 50,
  });
  /** Answers from all over the dataset. */
  private readonly ordinary: readonly Part[];
  private usual: number | undefined;
  private wordPairs: Usage | undefined;

  private constructor(
    private readonly exchanges: readonly Exchange[],
    private readonly counts: RowCounts,
    private readonly corpus: Corpus,
  ) {
    this.ordinary = spread(exchanges, SAMPLE.likeness).flatMap(({ answers }) => answers.slice(-1));
  }

  static async of(exchanges: readonly Exchange[], corpus: Corpus): Promise<Prompts> {
    const counts = new RowCounts(sum(exchanges, ({ asked }) => LONGEST * sum(asked, ({ tokens }) => tokens.length)));
    await corpus.each(exchanges, ({ asked }, row) => {
      for (const { tokens } of asked) eachPhrase(tokens, (hash) => counts.add(hash, row));
    });
    return new Prompts(exchanges, counts, corpus);
  }

  get size(): number {
    return this.exchanges.length;
  }

  /** About how many have the phrase with this hash. */
  rowsWith(hash: number): number {
    return Math.max(1, this.counts.of(hash) - Math.floor(this.counts.noise));
  }

  /** For each phrase that its prompts share with others, its hash and then how many rows have it. */
  phrasesOf(exchange: Exchange): Int32Array {
    const known = this.recent.get(exchange);
    if (known) return known;
    const entries: number[] = [];
    for (const { tokens } of exchange.asked) {
      eachPhrase(tokens, (hash) => {
        const rows = this.rowsWith(hash);
        if (rows > 1) entries.push(hash, rows);
      });
    }
    const phrases = Int32Array.from(entries);
    this.recent.set(exchange, phrases);
    return phrases;
  }

  /** A long phrase, without a template at its ends that far more rows have. */
  coreOf(phrase: Phrase): Phrase {
    if (phrase.length <= 2 * LONGEST) return phrase;
    const rows = range(phrase.length - LONGEST + 1).map((start) =>
      this.rowsWith(phrase.slice(start, start + LONGEST).reduce(extend, 0)),
    );
    const isOwn = (own: number): boolean => own <= 5 * (min(rows) ?? 0);
    const [first, last] = [rows.findIndex(isOwn), rows.findLastIndex(isOwn)];
    const start = first === 0 ? 0 : first + LONGEST - 1;
    return phrase.slice(start, Math.max(start + 1, last === rows.length - 1 ? phrase.length : last + 1));
  }

  get usage(): Usage {
    this.wordPairs ??= Usage.of(
      this.corpus.vocabulary,
      spread(this.exchanges, SAMPLE.usage).flatMap(({ asked }) => asked),
      ({ tokens }) => tokens,
    );
    return this.wordPairs;
  }

  /** Whether the prompts of some answers differ as any do, but for some tokens. Those that get one honest reply ask one thing. */
  areUnrelated(answers: readonly Part[], leftOut: Phrase): boolean {
    this.usual ??= this.likenessOf(this.ordinary, []);
    return this.likenessOf(spread(answers, SAMPLE.likeness), leftOut) <= 1.5 * Math.min(0.5, this.usual) + 0.03;
  }

  /** Whether, but for some tokens, the prompts of some answers are nearer to those of some others than ordinary prompts are. */
  areAkin(answers: readonly Part[], others: readonly Part[], leftOut: Phrase): boolean {
    const centre = sumOf(spread(others, SAMPLE.kin).map((other) => this.weightsOf(other, leftOut)));
    const nearness = (answer: Part): number =>
      sum(this.weightsOf(answer, leftOut), ([word, weight]) => weight * (centre.get(word) ?? 0));
    const known = new Set([...answers, ...others]);
    const usual = median(
      this.ordinary.filter((answer) => !known.has(answer)),
      nearness,
    );
    const sample = spread(answers, SAMPLE.likeness);
    const nearer = sample.filter((answer) => nearness(answer) > (usual ?? 0)).length;
    // Half of them are by chance. This is 2.5 standard deviations more.
    return nearer > sample.length / 2 + 1.25 * Math.sqrt(sample.length);
  }

  /** The mean cosine of their words. */
  private likenessOf(answers: readonly Part[], leftOut: Phrase): number {
    const rests = answers.map((answer) => this.weightsOf(answer, leftOut));
    // Prompts that are hardly more than those tokens all ask the same.
    if ((mean(rests, ({ length }) => Number(length >= 3)) ?? 0) < 0.6) return 1;
    const rows = rests.filter(({ length }) => length > 0).length;
    return (sum(sumOf(rests).values(), (weight) => weight ** 2) - rows) / (rows * (rows - 1));
  }

  /** The words of its prompts, each weighed by its rarity, as a vector of length 1. */
  private weightsOf(answer: Part, leftOut: Phrase): Weights {
    const words = new Set(
      promptsBefore(answer)
        .flatMap(({ tokens }) => [...tokens])
        .filter(this.corpus.vocabulary.isWord),
    );
    for (const token of leftOut) words.delete(token);
    const weights = Array.from(
      words,
      (word) => [word, Math.log((this.size + 1) / this.rowsWith(extend(0, word)))] as const,
    );
    const length = Math.sqrt(sum(weights, ([, weight]) => weight ** 2));
    return length > 0 ? weights.map(([word, weight]) => [word, weight / length]) : [];
  }
}

type Weights = readonly (readonly [word: number, weight: number])[];

function sumOf(vectors: readonly Weights[]): Map<number, number> {
  const total = new Map<number, number>();
  for (const weights of vectors) for (const [word, weight] of weights) total.set(word, (total.get(word) ?? 0) + weight);
  return total;
}

/** Each run of up to three tokens. */
export function eachPhrase(tokens: Int32Array, visit: (hash: number, start: number, length: number) => unknown): void {
  for (let start = 0; start < tokens.length; start++) {
    for (let length = 1, hash = 0; length <= LONGEST && start + length <= tokens.length; length++) {
      hash = extend(hash, tokens[start + length - 1] ?? 0);
      visit(hash, start, length);
    }
  }
}

/** Small enough to be a key without a box around it. */
function extend(hash: number, token: number): number {
  return mixed(Math.imul(hash, 0x9e3779b1) + token + 1) >>> 2;
}

export function spread<T>(items: readonly T[], most: number): T[] {
  const step = Math.ceil(items.length / most);
  return items.filter((_, index) => index % step === 0);
}
