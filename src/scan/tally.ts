import { noCounts, totalOf } from '../core/counts';
import { type ExampleResult } from '../core/decision';
import { type Finding, passageOf, signalsIn } from '../core/finding';
import { noVerdicts } from '../core/review';
import { formOf, type Rule } from '../core/signal';
import { rateInterval } from '../core/statistics/binomial';
import { surgeIn } from '../core/surge';
import { taskOf } from '../core/tasks';
import type { Task } from '../core/tasks/task';
import { countIn, noTotals } from '../core/totals';
import type { Forecast } from '../core/wording/progress';
import type { Sample } from './workload';

export type Settled = Record<'fine' | 'corrected', number>;

/** The sums of a scan. It keeps no finding. */
export class Tally {
  readonly totals = noTotals();
  /** Of rows. */
  readonly counts = this.totals.counts;
  readonly passages = noCounts();
  readonly tasks = new Set<Task>();
  /** By the form of a rule, how many passages and how many rows have its signal. */
  readonly signals = new Map<string, { readonly rule: Rule; passages: number; rows: number }>();
  /** By the form of a rule and the id of a pattern, how many of its rows were judged fine, and how many corrected. */
  readonly settled = new Map<string | number, Settled>();
  /** These two count passages. */
  cached = 0;
  clearedEarly = 0;
  /** Of all rows, flagged or not. */
  readonly verdicts = noVerdicts();
  /** What the models were given, and how long they took over it. */
  readonly computed = { characters: 0, seconds: 0 };
  private queries = 0;

  add({ findings, decision }: ExampleResult): void {
    countIn(this.totals, decision);
    const verdict = decision.review?.verdict;
    if (verdict) this.verdicts[verdict]++;
    for (const rule of decision.rules) this.signalsOf(rule).rows++;
    if (decision.open.length < decision.rules.length) this.addSettled({ findings, decision });
    if (findings.every((finding) => finding.status !== 'unchecked' && finding.isOrdinary)) {
      this.totals.byScore.ordinary++;
    }
    for (const finding of findings) this.addPassage(finding);
  }

  private addSettled({ findings, decision: { open, correction } }: ExampleResult): void {
    const signals = findings.flatMap(signalsIn).filter(({ rule }) => !open.some(({ id }) => id === rule.id));
    const byKey = new Map(
      signals.flatMap(({ rule, pattern }) =>
        [formOf(rule), ...(pattern ? [pattern.id] : [])].map((key) => [key, rule]),
      ),
    );
    for (const [key, rule] of byKey) {
      const counts = this.settled.get(key) ?? { fine: 0, corrected: 0 };
      counts[rule.isAboutLabel && correction !== undefined ? 'corrected' : 'fine']++;
      this.settled.set(key, counts);
    }
  }

  private addPassage(finding: Finding): void {
    this.passages[finding.status]++;
    const passage = passageOf(finding);
    if (passage) this.tasks.add(taskOf(passage));
    if (finding.status === 'unchecked') return;
    this.queries += finding.evidence.queries;
    if (finding.status === 'clear' && finding.evidence.shortcut) this.clearedEarly++;
    for (const rule of new Set(finding.signals.map((signal) => signal.rule))) this.signalsOf(rule).passages++;
  }

  private signalsOf(rule: Rule): { passages: number; rows: number } {
    const counts = this.signals.get(formOf(rule)) ?? { rule, passages: 0, rows: 0 };
    this.signals.set(formOf(rule), counts);
    return counts;
  }

  get warning(): string | undefined {
    return surgeIn(this.totals)?.message;
  }

  /** For a first scan of the whole, in which no two texts are equal. */
  forecastFrom({ sampledRows, rows, whole, readingSeconds }: Sample): Forecast {
    const { counts, computed } = this;
    const seen = Math.max(1, totalOf(counts));
    const scaled = (count: number): number => Math.round((count * whole.rows) / seen);
    const { low, high } = rateInterval(counts.flagged, seen);
    const unseen = Math.max(0, whole.rows - seen);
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
