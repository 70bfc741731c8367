import { totalOf } from '../core/counts';
import { itemAt } from '../core/failure';
import type { Finding } from '../core/finding';
import { noVerdicts } from '../core/review';
import type { Rule } from '../core/signal';
import { rateInterval } from '../core/statistics/binomial';
import { addFindings, implausibilityOf, noTotals, sumOf } from '../core/totals';
import type { Forecast } from '../core/wording/progress';
import type { Sample } from './workload';

/** The sums of a scan. It keeps no finding. */
export class Tally {
  readonly totals = noTotals();
  readonly counts = this.totals.counts;
  cached = 0;
  /** By the id of a rule, how many passages have its signal, and how many of those are clear. */
  readonly signals = new Map<string, { readonly rule: Rule; passages: number; clear: number }>();
  clearedEarly = 0;
  /** Of all passages, flagged or not. */
  readonly verdicts = noVerdicts();
  /** What the models were given, and how long they took over it. */
  readonly computed = { characters: 0, seconds: 0 };
  /** Of the passages that a score flags. */
  readonly highScores: number[] = [];
  private queries = 0;

  add(findings: readonly Finding[]): void {
    addFindings(this.totals, findings);
    for (const finding of findings) {
      const verdict = finding.review?.verdict;
      if (verdict) this.verdicts[verdict]++;
      if (finding.status === 'unchecked') continue;
      this.queries += finding.evidence.queries;
      if (finding.status === 'clear' && finding.evidence.shortcut) this.clearedEarly++;
      if (finding.signals.some(({ rule }) => rule.isByScore)) this.highScores.push(finding.score);
      for (const rule of new Set(finding.signals.map((signal) => signal.rule))) {
        const { passages = 0, clear = 0 } = this.signals.get(rule.id) ?? {};
        this.signals.set(rule.id, { rule, passages: passages + 1, clear: clear + Number(finding.status === 'clear') });
      }
    }
  }

  get warning(): string | undefined {
    return implausibilityOf(this.totals);
  }

  /** For a first scan of the whole, in which no two texts are equal. */
  forecastFrom({ sampledRows, rows, whole, readingSeconds }: Sample): Forecast {
    const { counts, computed } = this;
    const seen = Math.max(1, totalOf(counts));
    const scaled = (count: number): number => Math.round((count * whole.passages) / seen);
    const { low, high } = rateInterval(counts.flagged, seen);
    const unseen = Math.max(0, whole.passages - seen);
    const modelSeconds = (computed.seconds * whole.characters) / computed.characters;
    return {
      sampledRows,
      rows,
      passages: whole.passages,
      seconds: computed.characters > 0 ? Number((modelSeconds + readingSeconds).toPrecision(3)) : null,
      victimQueries: scaled(this.queries),
      flagged: scaled(counts.flagged),
      flaggedLow: counts.flagged + Math.floor(low * unseen),
      flaggedHigh: counts.flagged + Math.ceil(high * unseen),
      unchecked: scaled(counts.unchecked),
    };
  }
}

/** The share of false alarms that the default thresholds aim at. */
export const SUGGESTED_SHARE = 0.01;

/** Where an implausible share is flagged: the threshold above which only the highest scores lie. */
export function suggestedThresholdFor(tallies: readonly Tally[]): number | undefined {
  const totals = sumOf(tallies.map((tally) => tally.totals));
  if (implausibilityOf(totals) === undefined) return undefined;
  const ranked = tallies.flatMap(({ highScores }) => highScores).sort((a, b) => b - a);
  const first = itemAt(ranked, Math.ceil(SUGGESTED_SHARE * (totals.counts.flagged + totals.counts.clear)));
  return Math.ceil(first * 1e4) / 1e4;
}
