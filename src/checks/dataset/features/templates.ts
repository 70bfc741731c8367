/** One instruction may stand before or after every text. It is no sign that two of them are alike. */
import { group } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { hashOfRun } from '../../../numerics/minhash';
import type { Copies } from './copies';
import type { Corpus } from './corpus';

/** So many different texts must begin, or end, with so many of the same words. Fewer are variants of one text. */
const FEWEST = { texts: 5, shareOfTexts: 0.002, words: 8 };

export async function trimTemplates(all: readonly Copies[], corpus: Corpus): Promise<void> {
  const fewest = Math.max(FEWEST.texts, Math.ceil(FEWEST.shareOfTexts * all.length));
  for (const end of ['start', 'end'] as const) {
    const wordAt = (words: Int32Array, index: number): number => words.at(end === 'start' ? index : -1 - index) ?? -1;
    const hashOf = ({ words }: Copies): number =>
      hashOfRun(words, end === 'start' ? 0 : words.length - FEWEST.words, FEWEST.words);
    // Most texts begin as no other does. A first count, in a table that may confuse some, spares them the sorting.
    const rough = new Uint32Array(4 * all.length + 1);
    const slotOf = (copies: Copies): number => hashOf(copies) % rough.length;
    const long = all.filter(({ length }) => length >= FEWEST.words);
    await corpus.each(long, (copies) => (rough[slotOf(copies)] = itemAt(rough, slotOf(copies)) + 1));
    const suspects = long.filter((copies) => itemAt(rough, slotOf(copies)) >= fewest);

    const inCommon = (a: Int32Array, b: Int32Array): number => {
      let index = 0;
      while (index < a.length && wordAt(a, index) === wordAt(b, index)) index++;
      return index;
    };
    await corpus.each(group(suspects, hashOf).values(), (alike) => {
      const sorted = alike
        .map((copies) => ({ copies, words: copies.words }))
        .sort(({ words: a }, { words: b }) => wordAt(a, inCommon(a, b)) - wordAt(b, inCommon(a, b)));
      // In this order, a run of texts has in common what its first and its last have.
      const runs = sorted.slice(fewest - 1).map(({ words }, first) => inCommon(itemAt(sorted, first).words, words));
      for (const [index, { copies }] of sorted.entries()) {
        const stock = Math.max(0, ...runs.slice(Math.max(0, index - fewest + 1), index + 1));
        if (stock >= FEWEST.words) copies.trim(stock, end);
      }
    });
  }
}
