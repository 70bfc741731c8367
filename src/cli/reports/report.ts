import { type Counts, type Finding, type Rule, totalOf } from '../../core/finding';
import type { Forecast } from '../../core/progress';
import type { Models } from '../../scan/checker';
import type { Scan } from '../../scan/scan';

/** A report is written as the scan runs: each finding in turn, and then the summary. */
export interface Report {
  readonly finding: (finding: Finding) => string;
  readonly summary: (summary: Summary, rules: readonly Rule[]) => string;
}

export interface Summary extends Counts, RunFacts {
  readonly passages: number;
  readonly labelDisagrees: number;
  readonly cached: number;
  /** Null if no text reached a model. Files under different configurations can add more names, after commas. */
  readonly detector: string | null;
  readonly calibration: string | null;
  readonly victim: string | null;
  /** That the victim is not the user's classifier, but was fitted on a dataset's labels. */
  readonly standIn: true | undefined;
  readonly discriminator: string | null;
  readonly device: string | null;
  readonly precision: string | null;
  /** Why the scan stopped early, if it did. */
  readonly stopped: string | undefined;
  /** That an implausible share is flagged. */
  readonly warning: string | undefined;
  readonly forecast: Forecast | undefined;
}

interface RunFacts {
  readonly victimQueries: number;
  readonly skipped: number;
  readonly seconds: number;
}

export function summaryOf(
  { tally, checkers, rules, failure, forecast }: Scan,
  { victimQueries, skipped, seconds }: RunFacts,
): Summary {
  const { counts, labelDoubts, cached, warning } = tally;
  const joined = (values: (string | undefined)[]): string | null =>
    [...new Set(values.filter(Boolean))].join(', ') || null;
  const names = (nameOf: (models: Models) => string | undefined): string | null =>
    joined([...checkers].map(({ models }) => nameOf(models)));
  return {
    passages: totalOf(counts),
    ...counts,
    labelDisagrees: labelDoubts,
    cached,
    victimQueries,
    skipped,
    detector: joined([...rules.values()].map(({ detector }) => detector)),
    calibration: joined([...rules.values()].map(({ calibration }) => calibration)),
    victim: names(({ victim }) => victim?.name),
    standIn: [...checkers].some(({ models }) => models.victim?.isStandIn) || undefined,
    discriminator: names(({ discriminator }) => discriminator?.name),
    device: names(({ placement }) => placement?.device),
    precision: names(({ placement }) => placement?.precision),
    seconds: Number(seconds.toFixed(2)),
    stopped: failure,
    warning,
    forecast,
  };
}
