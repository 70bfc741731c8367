/** For words that look odd: put each suspect's likely original back, and ask the victim again. */

import { andThen, type Attempt, isFailure, itemAt, mapSuccess } from '../../../core/failure';
import { type Query, withText } from '../../../core/query';
import type { Reading, Restoration, Restored } from '../../../core/scoring/detector';
import type { Victim, Weighed } from '../../../core/scoring/models';
import { applyEdits } from '../../../core/span';
import { kinOf, type Lexicon, type Suspect } from '../../../rewording/originals';
import { swap } from '../../../rewording/words';

/** Each takes a pass of the masked LM, so only this many are looked up, and none that looks this plain. */
const LOOKED_UP = { most: 5, logOdds: -0.5 };
/** A word is put back if it is this much likelier, in log-probability. */
const LEAST_GAIN = 1;

/** Gives one restoration for each window. Without a victim, it has only the words. */
export async function restore(
  windows: readonly (Query & Pick<Reading, 'suspects'>)[],
  lexicon: Lexicon,
  victim: Victim | undefined,
  signal: AbortSignal,
): Promise<Attempt<Restoration>[]> {
  const suspects = windows.map(({ text, suspects: all }) =>
    all
      .toSorted((a, b) => b.logOdds - a.logOdds)
      .filter(({ logOdds }, rank) => rank < LOOKED_UP.most && logOdds > LOOKED_UP.logOdds)
      .map(({ start, end }) => ({ text, start, end }))
      .sort((a, b) => a.start - b.start),
  );
  const kin = await kinOf(suspects.flat(), lexicon, signal);
  const found = windows.map((window, index) => {
    const own = itemAt(suspects, index);
    return mapSuccess(originalsOf(own, kin.splice(0, own.length)), (words) => ({ window, words }));
  });
  return andThen(found, async (batch) => {
    const asked = batch.filter(({ words }) => words.length > 0);
    const queries = asked.map(({ window, words }) => withText(window, applyEdits(window.text, words)));
    const answers = (queries.length > 0 ? await victim?.predict(queries, signal) : []) ?? [];
    return batch.map((item) => {
      const [{ words }, answer] = [item, answers[asked.indexOf(item)]];
      return answer ? mapSuccess(answer, (after) => ({ words, after })) : { words };
    });
  });
}

function originalsOf(suspects: readonly Suspect[], kin: readonly Attempt<Weighed[]>[]): Attempt<Restored[]> {
  const words: Restored[] = [];
  for (const [index, suspect] of suspects.entries()) {
    const ranked = itemAt(kin, index);
    if (isFailure(ranked)) return ranked;
    const [best] = ranked;
    if (best && best.gain > LEAST_GAIN) words.push({ ...swap(suspect.text, suspect, best.word), gain: best.gain });
  }
  return words;
}
