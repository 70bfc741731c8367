import type { Finding } from '../core/finding';
import type { ReportFormat } from '../core/options';
import type { Unreadable } from '../core/passage';
import type { Output } from '../disk/output';
import { REPORTS } from '../reports';
import type { ReportSettings } from '../reports/report';
import { summaryOf } from '../reports/summary';
import { Scan } from '../scan/scan';
import type { Context } from './context';
import { allFindingsOf, noText } from './scan';

export interface ReportPlan extends ReportSettings {
  readonly format: ReportFormat;
  /** A file's path, or what takes its place. */
  readonly output: string | Output;
}

/** Runs the scan, and writes its report as it goes. A file appears whole, or not at all. */
export async function writeReport(scan: Scan, plan: ReportPlan, context: Context): Promise<void> {
  const [began, queriesBefore] = [performance.now(), context.engine.victimQueries];
  const { discovery, checkers, tally } = scan;
  const output = await scan.sources.outputs.open(plan.output);
  const report = REPORTS[plan.format](plan, scan.audit);
  const isListed = (finding: Finding): boolean =>
    plan.all || finding.status !== 'clear' || finding.signals.length > 0 || finding.review !== undefined;
  const unreadFiles: Unreadable[] = [];
  // The start waits for the first finding, so that a scan which cannot begin writes nothing.
  let start = report.start ?? '';
  try {
    for await (const findings of allFindingsOf(scan, context)) {
      for (const finding of findings) {
        if (finding.status === 'unchecked' && !finding.origin.row) unreadFiles.push(finding);
        report.count?.(finding);
      }
      const text = findings.map((finding) => (isListed(finding) ? report.finding(finding) : '')).join('');
      if (text === '') continue;
      await output.write(start + text);
      start = '';
    }
    if (checkers.size === 0 && (unreadFiles.length > 0 || tally.counts.unchecked === 0)) {
      throw noText(discovery, unreadFiles, 'There is no row or paragraph in it');
    }
    const summary = summaryOf(scan, context.engine.victimQueries - queriesBefore, (performance.now() - began) / 1000);
    await output.write(start + (await report.end(summary, scan)));
    await output.finish();
  } finally {
    await output.discard();
  }
}
