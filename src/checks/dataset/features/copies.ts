import { itemAt } from '../../../core/failure';
import { IntegerList } from '../../../numerics/integer-list';
import type { Dataset } from './dataset';
import type { Row } from './row';

/** What all the texts share. A link to a twin is its position in `all`, the words in common, their bits, and the link before. */
interface Store {
  readonly all: Copies[];
  readonly words: IntegerList;
  readonly links: IntegerList;
}

const NONE: readonly Row[] = [];

/** The rows whose texts differ only in letter case, spacing and punctuation. */
export class Copies {
  /** In the order of the files. */
  rows = NONE;
  against = NONE;
  twinCount = 0;
  /** In words. */
  readonly length: number;
  private readonly position: number;
  private readonly firstWord: number;
  private lastLink = -1;

  constructor(
    words: Int32Array,
    private readonly store: Store,
  ) {
    this.position = store.all.push(this) - 1;
    this.firstWord = store.words.append(words);
    this.length = words.length;
  }

  get words(): Int32Array {
    return this.store.words.view(this.firstWord, this.length);
  }

  /** The nearest first. */
  get twins(): Twin[] {
    const { all, links } = this.store;
    const twins: Twin[] = [];
    for (let link = this.lastLink; link >= 0; link = links.at(link + 3)) {
      const other = itemAt(all, links.at(link));
      twins.push({ other, shared: links.at(link + 1) / Math.max(this.length, other.length), bits: links.at(link + 2) });
    }
    return twins.reverse().sort((a, b) => b.shared - a.shared);
  }

  add(side: 'rows' | 'against', row: Row): void {
    if (this[side] === NONE) this[side] = [row];
    else (this[side] as Row[]).push(row);
  }

  isLinkedTo({ position }: Copies): boolean {
    const { links } = this.store;
    let link = this.lastLink;
    while (link >= 0 && links.at(link) !== position) link = links.at(link + 3);
    return link >= 0;
  }

  link(other: Copies, common: number, bits: number): void {
    this.lastLink = this.store.links.append([other.position, common, bits, this.lastLink]);
    this.twinCount++;
  }
}

export interface Twin {
  readonly other: Copies;
  /** The share of the longer text's words that both have. */
  readonly shared: number;
  /** How much those words say. The more, the less likely it is that two people wrote them by chance. */
  readonly bits: number;
}

export async function distinctTextsIn(dataset: Dataset): Promise<Copies[]> {
  const { vocabulary } = dataset;
  const byText = new Map<string, Copies>();
  const store: Store = { all: [], words: new IntegerList(), links: new IntegerList() };
  for (const side of ['rows', 'against'] as const) {
    await dataset.each(dataset[side], (row) => {
      const words = row.tokens.filter(vocabulary.isWord);
      const key = Array.from(words.length > 0 ? words : row.tokens, vocabulary.spell).join('');
      const copies = byText.get(key) ?? new Copies(words, store);
      byText.set(key, copies);
      copies.add(side, row);
    });
  }
  return store.all;
}
