import { concealedResult } from '../checks/sensitive/concealing';
import type { ExampleResult } from '../core/decision';
import type { Finding } from '../core/finding';
import type { ReportFormat } from '../core/options';
import type { Unreadable } from '../core/passage';
import type { Output } from '../disk/output';
import { REPORTS } from '../reports';
import type { ReportSettings } from '../reports/report';
import { summaryOf } from '../reports/summary';
import { Scan } from '../scan/scan';
import type { Context } from './context';
import { allResultsOf, noText } from './scan';

export interface ReportPlan extends ReportSettings {
  readonly format: ReportFormat;
  /** A file's path, or what takes its place. */
  readonly output: string | Output;
}

/** One example may have very many parts. */
const MOST_HELD_CHARACTERS = 1e6;

/** Runs the scan, and writes its report as it goes. A file appears whole, or not at all. */
export async function writeReport(scan: Scan, plan: ReportPlan, context: Context): Promise<void> {
  const [began, queriesBefore] = [performance.now(), context.engine.victimQueries];
  const { discovery, checkers, tally } = scan;
  const output = await scan.sources.outputs.open(plan.output);
  const report = REPORTS[plan.format](plan, scan.audit);
  const unreadFiles: Unreadable[] = [];
  // The start waits for the first finding, so that a scan which cannot begin writes nothing.
  let start = report.start ?? '';
  try {
    let text = '';
    const flush = async (): Promise<void> => {
      if (text === '') return;
      await output.write(start + text);
      [start, text] = ['', ''];
    };
    for await (const results of allResultsOf(scan, context)) {
      for (const result of results.map(concealedResult)) {
        report.count?.(result);
        for (const finding of plan.all ? result.findings : listedAmong(result)) {
          if (finding.status === 'unchecked' && !finding.origin.row) unreadFiles.push(finding);
          text += report.finding(finding, result.decision);
          if (text.length > MOST_HELD_CHARACTERS) await flush();
        }
      }
      await flush();
    }
    if (checkers.size === 0 && (unreadFiles.length > 0 || tally.counts.unchecked === 0)) {
      throw noText(discovery, unreadFiles, 'There is no row or paragraph in it');
    }
    const seconds = (scan.audit?.seconds ?? 0) + (performance.now() - began) / 1000;
    const summary = summaryOf(scan, context.engine.victimQueries - queriesBefore, seconds);
    await output.write(start + (await report.end(summary, scan)));
    await output.finish();
  } finally {
    await output.discard();
  }
}

/** The parts that have something to say. Where only a person has, one part stands for the example. */
function listedAmong({ findings, decision }: ExampleResult): Finding[] {
  const isReviewed = (decision.review ?? decision.outgrown) !== undefined;
  return findings.filter(
    (finding, position) =>
      finding.status !== 'clear' || finding.signals.length > 0 || (isReviewed && position === decision.lead),
  );
}
