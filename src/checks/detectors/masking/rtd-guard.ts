/**
 * Algorithm 1 of Zhu, Li, Liu and Yang, "RTD-Guard: A Black-Box Textual Adversarial Detection Framework via Replacement
 * Token Detection": mask the k tokens that look most replaced, and square the shift in the victim's confidence.
 *
 * The paper is silent on two things:
 * - A text that is too long for a model is checked in windows, and scores as its most suspect window does.
 * - Pieces that share a character, such as the bytes of an emoji, count as one token.
 */
import { fallIn } from '../../../core/scoring/prediction';
import type { Method } from './masking';

export function rtdGuard(topK = 5): Method {
  return {
    name: 'rtd-guard',
    defaultThreshold: 0.09,
    scale: { low: 0, high: 1, meaning: 'The score is the square of the shift.' },
    settings: `top ${topK}`,
    choose: (_text, tokens) => tokens.toSorted((a, b) => b.logOdds - a.logOdds).slice(0, topK),
    spansOf: (suspects) => [...suspects],
    score: ({ before, after }) => fallIn(before, after) ** 2,
  };
}
