import { sum } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { IntegerList } from '../../../numerics/integer-list';
import { align } from './alignment';
import type { Corpus } from './corpus';
import type { Example, Part } from './example';
import type { Vocabulary } from './tokens';
import { Usage } from './usage';

/** What all the texts share. A link to a twin is its position in `all`, the words in common, and the link before. */
interface Store {
  readonly all: Copies[];
  readonly words: IntegerList;
  readonly links: IntegerList;
  readonly usage: () => Usage;
}

/** The parts whose texts differ only in letter case, spacing and punctuation. */
export class Copies {
  /** In the order of the files, and then those of the test sets. */
  readonly parts: Part[];
  twinCount = 0;
  /** In words. */
  length: number;
  /** How many words stand before those. */
  skipped = 0;
  readonly position: number;
  /** With the words that are left out of the comparison. */
  readonly wholeLength: number;
  private readonly firstWord: number;
  private lastLink = -1;

  constructor(
    first: Part,
    words: readonly number[],
    private readonly store: Store,
  ) {
    this.parts = [first];
    this.position = store.all.push(this) - 1;
    this.firstWord = store.words.append(words);
    this.length = this.wholeLength = words.length;
  }

  /** Those by which it is compared with other texts. */
  get words(): Int32Array {
    return this.store.words.view(this.firstWord + this.skipped, this.length);
  }

  get allWords(): Int32Array {
    return this.store.words.view(this.firstWord, this.wholeLength);
  }

  /** The nearest first. */
  get twins(): Twin[] {
    return this.twinsSharing(0);
  }

  /** Those that share at least so much with it, the nearest first. */
  twinsSharing(least: number): Twin[] {
    const [twins, { links }] = [[] as Twin[], this.store];
    for (let link = this.lastLink; link >= 0; link = links.at(link + 2)) {
      const twin = links.at(link + 1) / this.length >= least && this.twinAt(link);
      if (twin && twin.shared >= least) twins.push(twin);
    }
    return twins.reverse().sort((a, b) => b.shared - a.shared);
  }

  twinWith(other: Copies): Twin | undefined {
    const link = this.linkTo(other);
    return link < 0 ? undefined : this.twinAt(link);
  }

  /** Leaves some words at one end out of the comparison. */
  trim(words: number, end: 'start' | 'end'): void {
    this.length -= words;
    if (end === 'start') this.skipped += words;
  }

  isLinkedTo(other: Copies): boolean {
    return this.linkTo(other) >= 0;
  }

  /** Makes them twins of one another. */
  link(other: Copies, common: number): void {
    this.lastLink = this.store.links.append([other.position, common, this.lastLink]);
    other.lastLink = this.store.links.append([this.position, common, other.lastLink]);
    this.twinCount++;
    other.twinCount++;
  }

  /** How much the words say that it has in common with a twin. The more, the less likely it is that two people wrote them by chance. */
  bitsWith(other: Copies): number {
    if (other.position < this.position) return other.bitsWith(this);
    const [{ words }, usage] = [this, this.store.usage()];
    return Math.floor(sum(align(words, other.words, 0)?.common ?? [], (position) => usage.bitsAt(words, position)));
  }

  private linkTo({ position }: Copies): number {
    const { links } = this.store;
    let link = this.lastLink;
    while (link >= 0 && links.at(link) !== position) link = links.at(link + 2);
    return link;
  }

  private twinAt(link: number): Twin {
    const { all, links } = this.store;
    const other = itemAt(all, links.at(link));
    return { other, shared: links.at(link + 1) / Math.max(this.length, other.length) };
  }
}

export interface Twin {
  readonly other: Copies;
  /** The share of the longer text's words that both have. */
  readonly shared: number;
}

/** The distinct texts among all the parts of a corpus. */
export class Texts {
  private readonly store: Store = {
    all: [],
    words: new IntegerList(),
    links: new IntegerList(),
    usage: () => this.usage,
  };
  /** By the index of a part. */
  private readonly byPart: Copies[] = [];
  private counted: Usage | undefined;

  private constructor(private readonly vocabulary: Vocabulary) {}

  static async of(corpus: Corpus): Promise<Texts> {
    const { vocabulary } = corpus;
    const texts = new Texts(vocabulary);
    const byText = new Map<string, Copies>();
    await corpus.each(partsIn([corpus.rows, corpus.against]), (part) => {
      const { tokens } = part;
      const words: number[] = [];
      for (const token of tokens) if (vocabulary.isWord(token)) words.push(token);
      const key = (words.length > 0 ? words : [...tokens]).map(vocabulary.spell).join('');
      let copies = byText.get(key);
      if (copies) copies.parts.push(part);
      else byText.set(key, (copies = new Copies(part, words, texts.store)));
      texts.byPart[part.index] = copies;
    });
    return texts;
  }

  get all(): readonly Copies[] {
    return this.store.all;
  }

  /** It is of no use unless two texts are alike. */
  get usage(): Usage {
    return (this.counted ??= Usage.of(this.vocabulary, this.all, ({ allWords }) => allWords));
  }

  readonly copiesOf = ({ index }: Part): Copies => itemAt(this.byPart, index);

  /** Equal for lists of parts that differ only as copies do. */
  keyOf(parts: readonly Part[]): string {
    return parts.map((part) => this.copiesOf(part).position).join();
  }

  /** Equal for rows of one split in which those parts differ only as copies do. */
  keyInSplit(row: Example, parts = row.parts): string {
    return `${row.rank} ${this.keyOf(parts)}`;
  }

  /** The one that the fewest examples have, which tells its own best from the others. */
  rarestOf(parts: readonly Part[]): Part {
    return parts.reduce((a, b) => (this.copiesOf(b).parts.length < this.copiesOf(a).parts.length ? b : a));
  }

  /** Whether each part of one example is the same as that of the other, or a twin that is near enough. */
  correspond(a: Example, b: Example, isNear: (own: Copies, twin: Twin) => boolean): boolean {
    const others = b.parts;
    return (
      a.parts.length === others.length &&
      a.parts.every((part, index) => {
        const own = this.copiesOf(part);
        const other = this.copiesOf(itemAt(others, index));
        const twin = own.twinWith(other);
        return own === other || (twin !== undefined && isNear(own, twin));
      })
    );
  }
}

function* partsIn(lists: readonly (readonly Example[])[]): Generator<Part> {
  for (const examples of lists) for (const example of examples) yield* example.parts;
}
