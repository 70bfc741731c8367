import { type Counts, type Finding, totalOf } from '../../core/finding';
import type { Checker } from '../../scan/checker';
import type { Scan } from '../../scan/scan';

/** A report is written as the scan runs: each finding in turn, and then the summary. */
export interface Report {
  readonly finding: (finding: Finding) => string;
  readonly summary: (summary: Summary) => string;
}

export interface Summary extends Counts, RunFacts {
  readonly passages: number;
  readonly cached: number;
  /** Null if no text reached a model. Files under different configurations can add more names, after commas. */
  readonly victim: string | null;
  readonly discriminator: string | null;
  readonly device: string | null;
  readonly precision: string | null;
  /** Why the scan stopped early, if it did. */
  readonly stopped: string | undefined;
}

interface RunFacts {
  readonly victimQueries: number;
  readonly skipped: number;
  readonly seconds: number;
}

export function summaryOf(
  { counts, cached, checkers, failure }: Scan,
  { victimQueries, skipped, seconds }: RunFacts,
): Summary {
  const names = (nameOf: (checker: Checker) => string): string | null =>
    [...new Set([...checkers].map(nameOf))].join(', ') || null;
  return {
    passages: totalOf(counts),
    ...counts,
    cached,
    victimQueries,
    skipped,
    victim: names(({ victim }) => victim.name),
    discriminator: names(({ discriminator }) => discriminator.name),
    device: names(({ placement }) => placement.device),
    precision: names(({ placement }) => placement.precision),
    seconds: Number(seconds.toFixed(2)),
    stopped: failure,
  };
}
