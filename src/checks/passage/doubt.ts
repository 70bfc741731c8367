/** What `substitution` says of a text whose score rests on the victim's doubt. It accuses no word. */
import { declared } from '../../core/failure';
import type { Evidence } from '../../core/scoring/detector';
import { type Prediction, probabilityOf, rivalOf } from '../../core/scoring/prediction';
import type { Signal } from '../../core/signal';
import { textOf } from '../../core/span';
import { describeAnswer, excerpt, percent, plural } from '../../core/wording/phrases';
import { describeChange, describeRestored } from '../../core/wording/reasons';

export function describeDoubt(text: string, evidence: Evidence): Required<Pick<Signal, 'message' | 'brief' | 'spans'>> {
  const before = declared(evidence.before);
  const rival = rivalOf(before);
  const doubt = `torn between ${describeAnswer(before)} and ${rival} (${percent(probabilityOf(before, rival))})`;
  const { words = [], after = before } = evidence.refilling ?? {};
  const isTurned = after.label !== before.label;
  return {
    message: `This rests on the classifier's doubt, more than on any word: it is ${doubt}. ${describeShift(text, before, evidence)}`,
    brief: `the classifier is ${doubt}${isTurned ? `, and turns once ${plural(words.length, 'word')} ${words.length > 1 ? 'are' : 'is'} refilled` : ''}`,
    spans: (isTurned ? words : []).map(({ start, end, replacement }) => ({
      start,
      end,
      probability: 1 / words.length,
      note: `“${excerpt(textOf(text, { start, end }), 80)}” may well be the author's word. A language model would write “${replacement}”.`,
    })),
  };
}

function describeShift(text: string, before: Prediction, { refilling, masking }: Evidence): string {
  const shift = (after: Prediction): string =>
    `${after.label === before.label ? before.label : 'it'} ${describeChange(before, after)}`;
  if (refilling?.words[0]) return `With ${describeRestored(text, refilling.words)}, ${shift(refilling.after)}.`;
  if (masking) return `With its oddest words masked, ${shift(masking.after)}.`;
  return 'Attacks stop just past the point where the answer flips, but an honest hard text lands there too.';
}
