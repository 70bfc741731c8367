/** The stages that the `fast` option puts before `rtd-plus`. Their estimates take it that masking would change nothing. */
import { declared, mapSuccess } from '../../../core/failure';
import type { Discriminator, Victim } from '../../../core/scoring/models';
import type { Prediction } from '../../../core/scoring/prediction';
import type { Stage } from '../cascade';
import { type MaskingParts, withTokens } from './masking';
import { answerTerm, margin, OFFSETS, replacement, sureness } from './rtd-plus';

/** The margin that clears a text by itself, which is 1,100 to 1. An answer that was rounded to 1 falls just short. */
const CLEARING_MARGIN = 7;
/** Of the score without the second answer. That could add 1 at most, which still leaves it below the default threshold. */
const CLEARING_SCORE = -1.5;
/** The median of `replacement` on clean text. */
const USUAL_REPLACEMENT = -3.25;

export function fastStages({ victim, discriminator }: MaskingParts): Stage[] {
  return [sureVictim(victim), plainWords(discriminator)];
}

function sureVictim(victim: Victim): Stage {
  const scoreAt = (lead: number): number =>
    OFFSETS.unlabelled + USUAL_REPLACEMENT + (-sureness(lead) - answerTerm(lead));
  return {
    shortcut: 'sure-victim',
    handsOver: ({ score }) => score >= scoreAt(CLEARING_MARGIN),
    observe: async (windows, signal) =>
      (await victim.predict(windows, signal)).map((answer) =>
        mapSuccess(answer, (before) => ({ score: scoreAt(leadOf(before)), before, queries: 1 })),
      ),
  };
}

function plainWords(discriminator: Discriminator): Stage {
  return {
    shortcut: 'plain-words',
    handsOver: ({ score }) => score >= CLEARING_SCORE,
    estimate: ({ score, before }) => score - answerTerm(leadOf(before)),
    observe: async (windows, signal) =>
      (await withTokens(windows, discriminator, signal)).map((attempt) =>
        mapSuccess(attempt, ({ text, tokens, before }) => {
          const score = OFFSETS.unlabelled + replacement({ text, tokens }) - sureness(leadOf(before));
          return { score, before, tokens, queries: 0 };
        }),
      ),
  };
}

/** From the first stage on, each window has the victim's answer. */
function leadOf(answer: Prediction | undefined): number {
  return margin(declared(answer), declared(answer).label);
}
