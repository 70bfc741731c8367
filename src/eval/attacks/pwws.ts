/** Ren et al., "Generating Natural Language Adversarial Examples through Probability Weighted Word Saliency". */
import { itemAt } from '../../core/failure';
import { softmax } from '../../core/scoring/prediction';
import { swap } from '../../rewording/words';
import type { Recipe, RecipeSupplies } from './recipe';

export async function pwws({ readWordNet, unknownToken }: RecipeSupplies): Promise<Recipe> {
  const wordNet = await readWordNet();
  return {
    departures:
      'As in TextAttack, named entities are not swapped, parts of speech are not checked, and a synonym is chosen afresh after each swap. Irregular forms, such as "went", get no synonyms.',
    candidates: ({ word }) => wordNet.synonymsOf(word),
    async order(target) {
      const { text, words, untouched } = target;
      const weights = softmax(await target.saliencies(unknownToken));
      const swaps = words.map((word) => wordNet.synonymsOf(word.word).map((synonym) => [swap(text, word, synonym)]));
      const harms = (await target.try(swaps.flat())).map(({ harm }) => harm - untouched.harm);
      return target.wordsBy(
        swaps.map(({ length }, index) => itemAt(weights, index) * Math.max(0, ...harms.splice(0, length))),
      );
    },
  };
}
