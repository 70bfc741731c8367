import type { Decision, ExampleResult } from '../core/decision';
import type { Finding } from '../core/finding';
import type { Audit } from '../scan/audit/audit';
import type { Scan } from '../scan/scan';
import type { Summary } from './summary';

export interface ReportSettings {
  /** Whether clear passages are listed too. */
  readonly all: boolean;
  readonly withText: boolean;
}

/** A report is written as the scan runs. Each of its parts gives the text that comes next. */
export interface Report {
  readonly start?: string;
  /** Sees every example, listed or not. */
  count?(result: ExampleResult): void;
  /** @param decision on the example that it is a part of. */
  finding(finding: Finding, decision: Decision): string;
  end(summary: Summary, scan: Scan): string | Promise<string>;
}

export type ReportKind = (settings: ReportSettings, audit?: Audit) => Report;
