/** The one line that the Problems list has for a finding. The hover adds the whole reason. */
import type { Checked, Criterion } from '../../core/finding';
import { describeScore } from '../../core/phrases';
import { describeOddities, describeWords } from '../../core/reasons';
import type { Verdict } from '../../core/review';

/** In words. */
export interface Grounds {
  readonly oddities?: string;
  readonly words?: string;
  readonly contradicted?: string;
}

export function groundsOf({ text, oddities, evidence, contradicted }: Checked): Grounds {
  return {
    oddities: oddities.length > 0 ? describeOddities(text, oddities) : undefined,
    words: evidence.remark ?? describeWords(text, evidence),
    contradicted,
  };
}

export function headlineOf(
  { oddities, words, contradicted = '' }: Grounds,
  scored: Criterion & { score: number },
  verdict: Verdict | undefined,
): string {
  const judged = verdict ? ` Judged ${verdict}.` : '';
  if (oddities !== undefined) return `Odd characters: ${oddities}.${judged}`;
  return scored.score > scored.threshold
    ? `Possibly reworded: ${words ?? 'the victim is unsure'} (${describeScore(scored)}).${judged}`
    : `Possible label error: the victim does not say ${contradicted}.${judged}`;
}
