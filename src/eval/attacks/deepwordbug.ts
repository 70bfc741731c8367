/** Gao et al., "Black-box Generation of Adversarial Text Sequences to Evade Deep Learning Classifiers". */
import { typosOf } from '../../rewording/typos';
import type { Recipe, RecipeSupplies } from './recipe';

export function deepWordBug({ unknownToken }: RecipeSupplies): Recipe {
  return {
    departures:
      'As in TextAttack, words are ranked by the replace-one score alone, and all four kinds of edit are tried on each. The limit is 15 words, in place of an edit distance of 30.',
    mostSwaps: 15,
    order: async (target) => target.wordsBy(await target.saliencies(unknownToken)),
    candidates: ({ word }, _target, _earlier, random) => typosOf(word, random),
  };
}
