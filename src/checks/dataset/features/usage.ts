import { itemAt } from '../../../core/failure';
import { mixed } from '../../../numerics/minhash';
import { START, Vocabulary } from './tokens';

/** How commonly one token follows another in some texts. The table may confuse two pairs, which only makes one seem commoner. */
export class Usage {
  private readonly pairs: Uint16Array;

  /** @param tokens how many the texts have. */
  constructor(
    private readonly vocabulary: Vocabulary,
    tokens: number,
  ) {
    this.pairs = new Uint16Array(2 ** Math.min(27, Math.ceil(Math.log2(16 * tokens + 1))));
  }

  add(tokens: Int32Array): void {
    for (let position = 0; position <= tokens.length; position++) {
      const slot = pairOf(tokens[position - 1], tokens[position]) % this.pairs.length;
      this.pairs[slot] = Math.min(0xffff, (this.pairs[slot] ?? 0) + 1);
    }
  }

  /** Undefined stands for the start or the end of a text. */
  countOf(first: number | undefined, second: number | undefined): number {
    return this.pairs[pairOf(first, second) % this.pairs.length] ?? 0;
  }

  /** How much a word says that two twins share. That is little where other texts have it after the same word. */
  bitsAt(words: Int32Array, position: number): number {
    const { counts, bitsOf } = this.vocabulary;
    const [before, word] = [words[position - 1], itemAt(words, position)];
    const others = Math.max(0, this.countOf(before, word) - 2);
    return Math.min(bitsOf(word), Math.max(0, Math.log2((counts[before ?? START] ?? Infinity) / others)));
  }
}

export function pairOf(first = START, second = START): number {
  return mixed(mixed(first + 2) + second);
}
