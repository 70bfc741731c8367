import { itemAt } from '../../../core/failure';
import { HashCounts } from '../../../numerics/hash-counts';
import { mixed } from '../../../numerics/minhash';
import { START, Vocabulary } from './tokens';

/** How commonly one token follows another in some texts. */
export class Usage {
  private readonly pairs = new HashCounts();
  /** By token, after a place for the edge of a text: how often it stands, and how many different ones follow it. */
  private readonly times: Int32Array;
  private readonly followers: Int32Array;
  total = 0;

  constructor(private readonly vocabulary: Vocabulary) {
    this.times = new Int32Array(vocabulary.spellings.length + 1);
    this.followers = this.times.slice();
  }

  static of<T>(vocabulary: Vocabulary, texts: readonly T[], tokensOf: (text: T) => Int32Array): Usage {
    const usage = new Usage(vocabulary);
    for (const text of texts) usage.add(tokensOf(text));
    return usage;
  }

  add(tokens: Int32Array): void {
    for (let position = 0; position <= tokens.length; position++) {
      const isNew = this.pairs.add(pairOf(tokens[position - 1], tokens[position])) === 0;
      const first = (tokens[position - 1] ?? START) + 1;
      this.times[first] = (this.times[first] ?? 0) + 1;
      if (isNew) this.followers[first] = (this.followers[first] ?? 0) + 1;
    }
    this.total += tokens.length + 1;
  }

  /** Undefined stands for the start or the end of a text. */
  countOf(first: number | undefined, second: number | undefined): number {
    return this.pairs.countOf(pairOf(first, second));
  }

  /** Its share of all tokens, but for some of its own occurrences. */
  shareOf(token = START, leftOut = 0): number {
    return (Math.max(0, (this.times[token + 1] ?? 0) - leftOut) + 0.5) / this.total;
  }

  /**
   * How likely the second is after the first, with Witten and Bell's allowance for pairs that were never seen.
   * @param leftOut how often the pair itself is not to be counted, and how often the first.
   */
  chanceOf(first: number | undefined, second: number | undefined, leftOut: readonly [number, number]): number {
    const at = (first ?? START) + 1;
    const [times, followers] = [Math.max(0, (this.times[at] ?? 0) - leftOut[1]), this.followers[at] ?? 0];
    const seen = Math.min(times, Math.max(0, this.countOf(first, second) - leftOut[0]));
    return (seen + (followers + 1) * this.shareOf(second, leftOut[0])) / (times + followers + 1);
  }

  /** The log of how much likelier the second is after the first than anywhere, in the texts but for one that has this pair. */
  liftOf(first: number | undefined, second: number | undefined): number {
    return Math.log(this.chanceOf(first, second, [1, 1]) / this.shareOf(second, 1));
  }

  /** How much a word says that some texts share. That is little where others have it after the same word. */
  bitsAt(words: Int32Array, position: number, sharers = 2): number {
    const { counts, bitsOf } = this.vocabulary;
    const [before, word] = [words[position - 1], itemAt(words, position)];
    const others = Math.max(0, this.countOf(before, word) - sharers);
    return Math.min(bitsOf(word), Math.max(0, Math.log2((counts[before ?? START] ?? Infinity) / others)));
  }
}

export function pairOf(first = START, second = START): number {
  return mixed(mixed(first + 2) + second);
}
