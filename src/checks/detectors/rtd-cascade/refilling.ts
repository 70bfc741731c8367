/**
 * For a victim that is in doubt: have a masked LM write the oddest words afresh, and ask again. It tends to write what
 * an attack took out, and the victim turns sure of another class. In an honest text it writes much the same, and the
 * doubt stays. A mask would leave the victim short of a word in both.
 */

import { andThen, type Attempt, itemAt, mapSuccess } from '../../../core/failure';
import { type Query, withText } from '../../../core/query';
import type { Reading, Refilling } from '../../../core/scoring/detector';
import type { Suggester, Victim } from '../../../core/scoring/models';
import type { Prediction } from '../../../core/scoring/prediction';
import { logOddsOf } from '../../../core/scoring/words';
import { applyEdits, type Edit, type Span, textOf } from '../../../core/span';
import { inContext } from '../../../rewording/originals';
import { swap } from '../../../rewording/words';
import { ALLOWED } from '../allowed-words';
import { lettered } from '../masking/rtd-plus';

/** A fluent swap is seldom the very oddest word, and more would change what an honest text says. */
const REFILLED = { share: 1 / 7, most: 6 };

type Doubted = Query & Pick<Reading, 'tokens'> & { readonly before: Prediction };

export async function refill(
  windows: readonly Doubted[],
  { suggester, victim, topK }: { suggester: Suggester; victim: Victim; topK: number | undefined },
  signal: AbortSignal,
): Promise<Attempt<Refilling>[]> {
  const gapped = windows.map((window) => ({ window, text: window.text, spans: gapsIn(window, topK) }));
  const asked = gapped.filter(({ spans }) => spans.length > 0);
  const proposed = await suggester.suggest(asked.map(inContext), signal);
  const refilled = gapped.map((item) =>
    mapSuccess(proposed[asked.indexOf(item)] ?? [], (lists) => ({
      window: item.window,
      words: item.spans.flatMap((span, gap) => editOf(item.text, span, itemAt(lists, gap)[0])),
    })),
  );
  return andThen(refilled, async (batch) => {
    const changed = batch.filter(({ words }) => words.length > 0);
    const queries = changed.map(({ window, words }) => withText(window, applyEdits(window.text, words)));
    const answers = queries.length > 0 ? await victim.predict(queries, signal) : [];
    return batch.map((item) =>
      mapSuccess(answers[changed.indexOf(item)] ?? item.window.before, (after) => ({ words: item.words, after })),
    );
  });
}

function gapsIn({ text, tokens }: Doubted, topK: number | undefined): Span[] {
  const words = lettered(text, tokens);
  return words
    .filter((word) => logOddsOf(word) !== ALLOWED)
    .sort((a, b) => logOddsOf(b) - logOddsOf(a))
    .slice(0, topK ?? Math.min(REFILLED.most, Math.round(REFILLED.share * words.length)))
    .sort((a, b) => a.start - b.start);
}

function editOf(text: string, span: Span, word: string | undefined): Edit | [] {
  return word === undefined || word.toLowerCase() === textOf(text, span).toLowerCase() ? [] : swap(text, span, word);
}
