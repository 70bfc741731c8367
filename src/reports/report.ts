import { Problem } from '../core/failure';
import type { Finding } from '../core/finding';
import type { Unreadable } from '../core/passage';
import { READABLE_FORMATS } from '../formats';
import type { Output } from '../scan/output';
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
  /** Sees every finding, listed or not. */
  count?(finding: Finding): void;
  finding(finding: Finding): string;
  end(summary: Summary, scan: Scan): string | Promise<string>;
}

export type ReportKind = (settings: ReportSettings) => Report;

interface Run {
  readonly paths: readonly string[];
  readonly scan: Scan;
  /** The scan's own, which the caller may watch. They throw if it is cancelled. */
  readonly findings: AsyncIterable<readonly Finding[]>;
  readonly summarise: () => Summary;
}

export async function writeReport(kind: ReportKind, settings: ReportSettings, output: Output, run: Run): Promise<void> {
  const report = kind(settings);
  const isListed = (finding: Finding): boolean =>
    settings.all || finding.status !== 'clear' || finding.signals.length > 0 || finding.review !== undefined;
  const unreadFiles: Unreadable[] = [];
  // The start waits for the first finding, so that a scan which cannot begin writes nothing.
  let start = report.start ?? '';
  for await (const findings of run.findings) {
    for (const finding of findings) {
      if (finding.status === 'unchecked' && !finding.origin.row) unreadFiles.push(finding);
      report.count?.(finding);
    }
    const text = findings
      .filter(isListed)
      .map((finding) => report.finding(finding))
      .join('');
    if (text === '') continue;
    await output.write(start + text);
    start = '';
  }
  const { checkers, tally } = run.scan;
  if (checkers.size === 0 && (unreadFiles.length > 0 || tally.counts.unchecked === 0)) {
    throw noText(run.paths, unreadFiles, 'There is no row or paragraph in it');
  }
  await output.write(start + (await report.end(run.summarise(), run.scan)));
  await output.finish();
}

export function noText(
  paths: readonly string[],
  unread: readonly Unreadable[],
  otherwise = `RTD-Guard reads ${READABLE_FORMATS}`,
): Problem {
  const causes = unread.slice(0, 5).map(({ origin, reason }) => `${origin.file}: ${reason}`);
  return new Problem(`Found no text to check in ${paths.join(', ')}. ${causes.join('. ') || otherwise}.`);
}
