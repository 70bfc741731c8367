import type { Span } from '../../../core/span';
import { IntegerList } from '../../../numerics/integer-list';
import { isSymbol, placedTokensIn, spellingOf, tokensIn } from './spelling';

/** Stands before a row's first token, so that a way to begin is a phrase too. */
export const START = -1;
/** Stands for a token that is not to be read. */
export const GAP = -2;

export interface PlacedToken extends Span {
  readonly id: number;
}

/** Numbers the tokens of a dataset by their spellings, and counts them. */
export class Vocabulary {
  readonly spellings: string[] = [];
  /** How often each has been seen. */
  readonly counts: number[] = [];
  /** The tokens of all the texts, one text after another. */
  readonly texts = new IntegerList();
  private readonly wordFlags: boolean[] = [];
  private readonly ids = new Map<string, number>();
  private total = 0;

  /** Counts a text's tokens. */
  add(text: string): number[] {
    const ids = tokensIn(text).map((token) => this.idOf(token));
    for (const id of ids) this.counts[id] = (this.counts[id] ?? 0) + 1;
    this.total += ids.length;
    return ids;
  }

  placedIn(text: string): PlacedToken[] {
    return placedTokensIn(text).map(({ written, start, end }) => ({ id: this.idOf(written), start, end }));
  }

  placedWordsIn(text: string): PlacedToken[] {
    return this.placedIn(text).filter(({ id }) => this.isWord(id));
  }

  readonly isWord = (id: number): boolean => this.wordFlags[id] ?? false;

  readonly spell = (id: number): string => this.spellings[id] ?? '';

  /** Undefined for a token that no text has. */
  find(token: string): number | undefined {
    return this.ids.get(token.toLowerCase());
  }

  countOf(token: string): number {
    return this.counts[this.find(token) ?? -1] ?? 0;
  }

  /** How much it says, by how rare it is here. Of a word that only two twins have, a small dataset cannot show how rare it is. */
  readonly bitsOf = (id: number): number => {
    const count = Math.max(1, this.counts[id] ?? 0);
    return Math.log2(Math.max(this.total, count <= 2 ? 20_000 : 0) / count);
  };

  private idOf(token: string): number {
    const lower = token.toLowerCase();
    const known = this.ids.get(lower);
    if (known !== undefined) return known;
    const spelling = spellingOf(lower);
    let id = this.ids.get(spelling);
    if (id === undefined) {
      this.ids.set(spelling, (id = this.spellings.push(spelling) - 1));
      this.wordFlags.push(/[\p{L}\p{N}]/u.test(spelling) || isSymbol(spelling));
    }
    this.ids.set(lower, id);
    return id;
  }
}
