import { least } from 'd3-array';
import { itemAt } from '../../../core/failure';
import type { Corpus } from './corpus';
import type { Example } from './example';
import { positionOf } from './insertion';
import { START } from './tokens';

/** Which rows have which tokens. */
export class Concordance<T extends { readonly row: Example }> {
  private constructor(
    private readonly items: readonly T[],
    /** The positions of the items, token after token. */
    private readonly positions: Int32Array,
    /** By token, where its own begin and end there. */
    private readonly starts: Int32Array,
    private readonly ends: Int32Array,
  ) {}

  static async of<T extends { readonly row: Example }>(items: readonly T[], corpus: Corpus): Promise<Concordance<T>> {
    const { spellings, counts } = corpus.vocabulary;
    let size = 0;
    const starts = Int32Array.from(spellings, (_, token) => (size += counts[token] ?? 0) - (counts[token] ?? 0));
    const [ends, positions] = [starts.slice(), new Int32Array(size)];
    await corpus.each(items, ({ row }, position) => {
      for (const token of row.tokens) {
        const end = itemAt(ends, token);
        if (end > itemAt(starts, token) && positions[end - 1] === position) continue;
        positions[end] = position;
        ends[token] = end + 1;
      }
    });
    return new Concordance(items, positions, starts, ends);
  }

  holding(phrase: readonly number[]): T[] {
    const lists = phrase.flatMap((token) =>
      token === START ? [] : [this.positions.subarray(this.starts[token], this.ends[token])],
    );
    return Array.from(least(lists, ({ length }) => length) ?? [], (position) => itemAt(this.items, position)).filter(
      ({ row }) => positionOf(phrase, row.tokens) !== undefined,
    );
  }
}
