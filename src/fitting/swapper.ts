/** Makes ELECTRA's training task out of clean text, with the kinds of swap that attacks make. */
import { rollup } from 'd3-array';
import { isFailure, itemAt } from '../core/failure';
import type { Suggester } from '../core/scoring/models';
import type { Random } from '../core/statistics/random';
import type { Thesaurus } from '../rewording/thesaurus';
import { typosOf } from '../rewording/typos';
import { reword, type Reworded, swap, swappableWords, type WordInText } from '../rewording/words';

export interface Sources {
  readonly wordNet: Thesaurus | undefined;
  readonly neighbours: Thesaurus | undefined;
  readonly suggester: Suggester | undefined;
}

export interface Swapped extends Reworded {
  readonly method: string;
}

interface Method {
  readonly name: string;
  /** Relative to the others, how many texts it gets. */
  readonly share: number;
  /** Absent for the masked LM, which has to see the whole text. */
  readonly candidatesFor?: (word: string) => readonly string[];
}

const SWAPPED_SHARE = { least: 0.05, most: 0.25 };
const MOST_SUGGESTIONS = 30;

/** Attacks leave words like "the" alone. One that is more frequent than this is chosen less often. */
const FREQUENT = 2e-3;

export class Swapper {
  private readonly methods: readonly Method[];
  private readonly frequencies: ReadonlyMap<string, number>;

  constructor(
    corpus: readonly string[],
    private readonly sources: Sources,
    private readonly random: Random,
  ) {
    const words = corpus.flatMap((text) => swappableWords(text).map(({ word }) => word));
    this.frequencies = rollup(
      words,
      (copies) => copies.length / words.length,
      (word) => word,
    );
    this.methods = methodsFrom(sources, [...this.frequencies.keys()], random);
  }

  /** From near 0 for the commonest words to 1 for all that are not common. */
  interestOf(word: string): number {
    return Math.min(1, FREQUENT / (this.frequencies.get(word.toLowerCase()) ?? FREQUENT));
  }

  /** Each text is swapped by one method. Those that the masked LM cannot read are left out. */
  async swapAll(texts: readonly string[], signal: AbortSignal): Promise<Swapped[]> {
    const plans = texts.map((text) => {
      const method = this.random.pickWeighted(this.methods, ({ share }) => share);
      return { text, method, spans: this.chooseWords(text, method) };
    });
    const gapped = plans.filter(({ method }) => !method.candidatesFor);
    const suggestions = await this.sources.suggester?.suggest(
      gapped.map(({ text, spans }) => ({ text, spans })),
      signal,
    );
    return plans.flatMap((plan) => {
      const { text, method, spans } = plan;
      const { candidatesFor } = method;
      const lists = candidatesFor
        ? spans.map(({ word }) => candidatesFor(word))
        : itemAt(suggestions ?? [], gapped.indexOf(plan));
      if (isFailure(lists)) return [];
      const edits = spans.flatMap((span, index) => {
        const others = itemAt(lists, index).filter((other) => other.toLowerCase() !== span.word);
        return others.length > 0
          ? [swap(text, span, this.random.pick(candidatesFor ? others : others.slice(0, MOST_SUGGESTIONS)))]
          : [];
      });
      return [{ ...reword(text, edits), method: method.name }];
    });
  }

  private chooseWords(text: string, { candidatesFor }: Method): WordInText[] {
    const words = swappableWords(text);
    const share = SWAPPED_SHARE.least + this.random.fraction() * (SWAPPED_SHARE.most - SWAPPED_SHARE.least);
    return this.random
      .shuffled(words, ({ word }) => this.interestOf(word))
      .filter(({ word }) => !candidatesFor || candidatesFor(word).length > 0)
      .slice(0, Math.max(1, Math.round(share * words.length)))
      .sort((a, b) => a.start - b.start);
  }
}

function methodsFrom(
  { wordNet, neighbours, suggester }: Sources,
  vocabulary: readonly string[],
  random: Random,
): Method[] {
  const synonyms: Method[] = [];
  if (wordNet) synonyms.push({ name: 'WordNet', share: 1, candidatesFor: (word) => wordNet.synonymsOf(word) });
  if (neighbours) synonyms.push({ name: 'neighbours', share: 1, candidatesFor: withSecondSteps(neighbours, random) });
  if (synonyms.length === 0) synonyms.push({ name: 'same ending', share: 1, candidatesFor: bySameEnding(vocabulary) });
  return [
    ...synonyms.map((method) => ({ ...method, share: 0.76 / synonyms.length })),
    ...(suggester ? [{ name: 'masked LM', share: 0.14 }] : []),
    { name: 'typos', share: 0.1, candidatesFor: (word) => typosOf(word, random) },
  ];
}

/** Half of the time, a neighbour's neighbours, since attacks try dozens and a file lists a few. */
function withSecondSteps(thesaurus: Thesaurus, random: Random): (word: string) => readonly string[] {
  return (word) => {
    const near = thesaurus.synonymsOf(word);
    const far = near.length > 0 && random.fraction() < 0.5 ? thesaurus.synonymsOf(random.pick(near).toLowerCase()) : [];
    return far.length > 1 ? far : near;
  };
}

/** For a language without synonyms. A word that ends alike is often inflected alike, so grammar does not give it away. */
function bySameEnding(vocabulary: readonly string[]): (word: string) => readonly string[] {
  const endingOf = (word: string): string => word.slice(-Math.min(3, Math.ceil(word.length / 2)));
  const groups = rollup(vocabulary, (words) => (words.length > 1 ? words : []), endingOf);
  return (word) => groups.get(endingOf(word)) ?? [];
}
