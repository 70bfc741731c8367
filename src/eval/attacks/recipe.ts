import type { Suggester } from '../../core/scoring/models';
import type { Edit } from '../../core/span';
import type { Random } from '../../core/statistics/random';
import type { WordNet } from '../../rewording/wordnet';
import type { WordInText } from '../../rewording/words';
import type { Target } from './target';

/** Which words a greedy attack goes for, and what it tries in their place. */
export interface Recipe {
  /** From the published attack, for the user to read. */
  readonly departures: string;
  readonly mostSwaps?: number;
  /** Of several swaps that reach the goal, it takes the first candidate and not the most harmful. */
  readonly prefersFirst?: boolean;
  order(target: Target): Promise<WordInText[]>;
  /** @param earlier the edits that have been kept so far. */
  candidates(word: WordInText, target: Target, earlier: readonly Edit[], random: Random): string[] | Promise<string[]>;
}

export interface RecipeSupplies {
  readonly unknownToken: string;
  readonly readWordNet: () => Promise<WordNet>;
  readonly openSuggester: () => Promise<Suggester>;
  readonly signal: AbortSignal;
}
