import { totalOf } from '../core/counts';
import { type Attempt, isFailure } from '../core/failure';
import { surgeIn } from '../core/surge';
import { describeTotals, sumOf } from '../core/totals';
import { capitalised, describeCounts, describeThreshold, plural } from '../core/wording/phrases';
import type { Listing, Method, ScanResult } from '../protocol';
import catalogue from './catalogue.json';

/** What the Findings view says above its files. */
export function describeListings(listings: readonly Listing[]): string {
  if (listings.length === 0) return '';
  const totals = sumOf(listings.map((listing) => listing.totals));
  const methods = listings.flatMap((listing) => methodOf(listing) ?? []);
  const reasons = new Set(listings.flatMap(({ needsScan }) => needsScan ?? []));
  return [
    `${describeTotals(totals)}.`,
    ...[...reasons].slice(0, 2).map((reason) => `${capitalised(reason)}.`),
    ...new Set(
      methods.filter(({ hasScores }) => hasScores).map(({ criterion }) => `Threshold ${describeThreshold(criterion)}.`),
    ),
    surgeIn(totals)?.message ?? [],
    methods.some(({ isDemonstration }) => isDemonstration) ? DEMONSTRATION : [],
  ]
    .flat()
    .join(' ');
}

/** Undefined while no row of the file is checked. */
export function methodOf({ method, totals: { counts } }: Listing): Method | undefined {
  return counts.flagged + counts.clear > 0 ? method : undefined;
}

/** What came of one scan, for the log and for a notification. */
export function describeOutcome(result: Attempt<ScanResult>): string {
  if (isFailure(result)) return `The scan did not finish. ${result.reason}`;
  const { counts, rules, surge, isCancelled, isDemonstration, failure } = result;
  const total = totalOf(counts);
  if (total === 0) return `Found no text to check. RTD-Guard reads ${catalogue.formats}.`;
  const summary = `${plural(total, 'row')}: ${describeCounts(counts)}.`;
  if (isCancelled) return `Cancelled. ${summary} Resume it to go on.`;
  if (failure !== undefined) return `${summary} The scan stopped early. ${failure}`;
  if (rules.length === 0) return `Found no text that can be checked. ${summary} The Findings view says why.`;
  return [
    summary,
    ...new Set(rules.map((criterion) => `Threshold ${describeThreshold(criterion)}.`)),
    surge?.message ?? [],
    isDemonstration ? DEMONSTRATION : [],
  ]
    .flat()
    .join(' ');
}

export const DEMONSTRATION = 'The classifier is only a demonstration, so connect your own.';
