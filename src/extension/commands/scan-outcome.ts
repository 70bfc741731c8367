import { totalOf } from '../../core/counts';
import { type Attempt, isFailure } from '../../core/failure';
import { describeCounts, describeThreshold, plural } from '../../core/wording/phrases';
import type { ScanResult } from '../../protocol';
import catalogue from '../catalogue.json';

export function describeOutcome(result: Attempt<ScanResult>): string {
  if (isFailure(result)) return `The scan did not finish. ${result.reason}`;
  const { counts, rules, warning, isCancelled, isDemonstration, failure } = result;
  const total = totalOf(counts);
  if (total === 0) return `Found no text to check. RTD-Guard reads ${catalogue.formats}.`;
  const summary = `${plural(total, 'passage')}: ${describeCounts(counts)}.`;
  if (isCancelled) return `Cancelled. ${summary} Resume it to go on.`;
  if (failure !== undefined) return `${summary} The scan stopped early. ${failure}`;
  if (rules.length === 0) return `Found no text that can be checked. ${summary} The Findings view says why.`;
  return [
    summary,
    ...new Set(rules.map((criterion) => `Threshold ${describeThreshold(criterion)}.`)),
    warning ?? [],
    isDemonstration ? DEMONSTRATION : [],
  ]
    .flat()
    .join(' ');
}

export const DEMONSTRATION = 'The victim is only a demonstration, so connect your own classifier.';
