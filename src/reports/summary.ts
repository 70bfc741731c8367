import { rollups, sum } from 'd3-array';
import { type Counts, totalOf } from '../core/counts';
import type { Decision } from '../core/decision';
import type { Glance } from '../core/glance';
import type { VerdictCounts } from '../core/review';
import type { SignOff } from '../core/sign-off';
import { outcomesIn } from '../core/totals';
import { count } from '../core/wording/phrases';
import type { Forecast } from '../core/wording/progress';
import type { Audit } from '../scan/audit/audit';
import type { Comparison } from '../scan/audit/groups';
import type { Models } from '../scan/engine/checker';
import type { LeftOutPart } from '../scan/left-out';
import type { Scan } from '../scan/scan';

/** The counts at its top are of passages. */
export interface Summary extends Counts {
  readonly passages: number;
  /** Several are joined by commas. Null if no text was read. */
  readonly task: string | null;
  readonly examples: Counts & { readonly total: number };
  readonly outcomes: Readonly<Record<Decision['outcome'], number>>;
  /** How many of the kept rows get another label. */
  readonly corrected: number;
  /** After a spot check of these very examples. */
  readonly signOff: SignOff | undefined;
  /** These three are of an audit. */
  readonly classes: Glance['classes'] | undefined;
  readonly remarks: Glance['remarks'] | undefined;
  readonly votes: Glance['votes'];
  /** By the id of each rule that ran, how many rows have its signal. */
  readonly rules: Readonly<Record<string, number>>;
  readonly splits: Audit['splits'];
  /** By the id of a rule, how many passages have its signal. */
  readonly signals: Readonly<Record<string, number>>;
  /** Of an audit: by the id of a rule, why it could not run. */
  readonly notRun: Audit['notRun'] | undefined;
  /** Of an audit, if a column names the annotators or sources. */
  readonly groups: Comparison | undefined;
  /** Absent unless the detector took shortcuts. */
  readonly clearedEarly: number | undefined;
  readonly cached: number;
  readonly victimQueries: number;
  readonly skipped: number;
  /** The prose that is no passage, and so in none of the counts. Absent if there is none. */
  readonly leftOut: readonly LeftOutPart[] | undefined;
  readonly seconds: number;
  /** Absent if nothing was judged. */
  readonly verdicts: (VerdictCounts & { readonly lapsed: number }) | undefined;
  /** Null if no text reached a model. Files under different configurations can add more names, after commas. */
  readonly detector: string | null;
  /** What else decided the scores. */
  readonly settings: string | null;
  readonly calibration: string | null;
  readonly victim: string | null;
  /** That the victim is not the user's classifier, but was fitted on a dataset's labels. */
  readonly standIn: true | undefined;
  /** That the victim is the default one, which judges film reviews. */
  readonly demonstration: true | undefined;
  readonly discriminator: string | null;
  readonly languageModel: string | undefined;
  readonly device: string | null;
  readonly precision: string | null;
  /** That of the classifier, where only our own models computed in `precision`. */
  readonly victimPrecision: string | undefined;
  /** Why the scan stopped early, if it did. */
  readonly stopped: string | undefined;
  /** That far more rows are flagged than false alarms could be, and what that looks like. */
  readonly warning: string | undefined;
  readonly forecast: Forecast | undefined;
}

export function summaryOf(scan: Scan, victimQueries: number, seconds: number): Summary {
  const { tally, checkers, criteria, failure, forecast, lapsed, leftOut, discovery, audit } = scan;
  const { counts, passages, cached, warning } = tally;
  const countsOf = (what: 'passages' | 'rows'): Record<string, number> =>
    Object.fromEntries(
      rollups(
        tally.signals.values(),
        (forms) => sum(forms, (raised) => raised[what]),
        ({ rule }) => rule.id,
      ),
    );
  const [signals, rows] = [countsOf('passages'), countsOf('rows')];
  const verdicts = { ...tally.verdicts, lapsed: sum(lapsed.values(), ({ length }) => length) };
  const joined = (values: (string | undefined)[]): string | null =>
    [...new Set(values.filter(Boolean))].join(', ') || null;
  const names = (nameOf: (models: Models) => string | undefined): string | null =>
    joined([...checkers].map(({ models }) => nameOf(models)));
  return {
    passages: totalOf(passages),
    ...passages,
    task: joined(Array.from(tally.tasks, ({ name }) => name)),
    examples: { total: totalOf(counts), ...counts },
    outcomes: outcomesIn(tally.totals),
    corrected: tally.totals.kept.corrected,
    signOff: scan.spotCheck?.signOff,
    classes: audit?.glance.classes,
    remarks: audit?.glance.remarks,
    votes: audit?.glance.votes,
    rules: Object.fromEntries(scan.rules.map(({ id }) => [id, rows[id] ?? 0])),
    splits: audit?.splits,
    signals,
    notRun: audit?.notRun,
    groups: audit?.groups.compare(),
    clearedEarly: [...checkers].some(({ detector }) => detector.isFast) ? tally.clearedEarly : undefined,
    cached,
    verdicts: sum(Object.values(verdicts)) > 0 ? verdicts : undefined,
    victimQueries,
    skipped: discovery.skipped.length,
    leftOut: leftOut.parts.length > 0 ? leftOut.parts : undefined,
    detector: joined([...criteria.values()].map(({ detector }) => detector)),
    settings: joined([...checkers].map(({ settings }) => settings)),
    calibration: joined([...criteria.values()].map(({ calibration }) => calibration)),
    victim: names(({ victim }) => victim?.name),
    standIn: [...checkers].some(({ models }) => models.victim?.isStandIn) || undefined,
    demonstration: [...checkers].some(({ isDemonstration }) => isDemonstration) || undefined,
    discriminator: names(({ discriminator }) => discriminator?.name),
    languageModel: names(({ languageModel }) => languageModel?.name) ?? undefined,
    device: names(({ placement }) => placement?.device),
    precision: names(({ placement }) => placement?.precision),
    victimPrecision: names(({ placement }) => placement?.othersPrecision) ?? undefined,
    seconds: Number(seconds.toFixed(2)),
    stopped: failure,
    warning,
    forecast,
  };
}

export function describeVictim({ victim, standIn }: Summary): string {
  return `${victim ?? 'none was needed'}${standIn ? ", fitted on a dataset's labels, and not your classifier" : ''}`;
}

export function describeShortcuts({ clearedEarly }: Summary): string | undefined {
  return clearedEarly === undefined ? undefined : `${count(clearedEarly)} of the clear texts were cleared early`;
}
