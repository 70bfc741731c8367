import { setImmediate as nextTick } from 'node:timers/promises';
import { itemAt } from '../../core/failure';
import type { Item } from '../results/item';
import { type Entry, Ledger } from '../results/ledger';

/** Reading pauses this often, so that it holds up neither a hover nor the scan. */
const ITEMS_AT_A_STRETCH = 1000;

/** Something of an entry that only its item on disk can tell. It remembers the answers to its last question. */
export class Facet<T> {
  private question: string | undefined;
  private answers = new WeakMap<Entry, T>();

  async of(
    entries: readonly Entry[],
    question: string,
    answer: (item: Item, entry: Entry) => T,
  ): Promise<(entry: Entry) => T> {
    if (question !== this.question) [this.question, this.answers] = [question, new WeakMap()];
    const { answers } = this;
    const unknown = entries.filter((entry) => !answers.has(entry));
    for (let start = 0; start < unknown.length; start += ITEMS_AT_A_STRETCH) {
      const stretch = unknown.slice(start, start + ITEMS_AT_A_STRETCH);
      for (const [index, item] of Ledger.itemsOf(stretch).entries()) {
        answers.set(itemAt(stretch, index), answer(item, itemAt(stretch, index)));
      }
      await nextTick();
    }
    return (entry) => answers.get(entry) as T;
  }
}
