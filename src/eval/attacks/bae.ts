/** The replacing variant of Garg and Ramakrishnan, "BAE: BERT-based Adversarial Examples for Text Classification". */
import { isFailure, itemAt } from '../../core/failure';
import { reword } from '../../rewording/words';
import type { Recipe, RecipeSupplies } from './recipe';

/** How many characters on each side the masked LM is shown, so that a long text fits it. */
const CONTEXT = 300;

export async function bae({ readWordNet, openSuggester, signal }: RecipeSupplies): Promise<Recipe> {
  const [wordNet, suggester] = [await readWordNet(), await openSuggester()];
  return {
    departures:
      'No word is inserted. WordNet takes the place of the tagger and the sentence encoder: a swap must share a part of speech and not be an antonym, so some will change the meaning. Of those that succeed, the likeliest is taken, and not the most similar.',
    prefersFirst: true,
    order: async (target) => target.wordsBy(await target.saliencies('')),
    async candidates({ word, start, end }, { text }, earlier) {
      const before = reword(
        text.slice(0, start),
        earlier.filter((edit) => edit.end <= start),
      ).text;
      const whole = reword(text, earlier).text;
      const from = Math.max(0, before.length - CONTEXT);
      const span = { start: before.length - from, end: before.length - from + end - start };
      const gapped = { text: whole.slice(from, from + span.end + CONTEXT).toWellFormed(), spans: [span] };
      const lists = itemAt(await suggester.suggest([gapped], signal), 0);
      const words = isFailure(lists) ? [] : lists.flat().map((other) => other.toLowerCase());
      return [...new Set(words)].filter((other) => other !== word && wordNet.canStandFor(word, other));
    },
  };
}
