import { URI } from 'vscode-uri';
import { extentOf, type Finding, isLabelDoubt } from '../core/finding';
import { reasonFor } from '../core/reasons';
import type { ScanItem, ScanProgress, ScanResult } from '../protocol';
import type { Checker } from '../scan/checker';
import { discover } from '../scan/discovery';
import { Scan } from '../scan/scan';
import { rangeOf } from './ranges';
import type { Services } from './services';
import { subjectOf } from './subject';

/** Each report redraws the tree and the progress bar, on the same cores that run the models. */
const REPORT_INTERVAL_MS = 3000;

/** Reads from disk and not from the editor, which hides files above 50 MB from extensions. */
export async function scanFromDisk(
  paths: readonly string[],
  { engine, workspace, turns, observer }: Services,
  signal: AbortSignal,
  report: (progress: ScanProgress) => Promise<void>,
): Promise<ScanResult> {
  engine.refresh();
  const discovery = await discover(paths, signal);
  const scan = new Scan(discovery, {
    engine,
    observer,
    optionsFor: (file) => workspace.optionsFor(uriOf(file)),
    inTurn: (work) => turns.take('workspace', signal, work),
  });
  const items: ScanItem[] = [];
  const flush = (): Promise<void> =>
    report({ items: items.splice(0), counts: scan.counts, fraction: scan.progress ?? 0 });
  let flushedAt = -Infinity;
  for await (const findings of scan.run(signal)) {
    items.push(...findings.flatMap(itemsOf));
    if (performance.now() - flushedAt < REPORT_INTERVAL_MS) continue;
    flushedAt = performance.now();
    await flush();
  }
  await flush();
  return {
    counts: scan.counts,
    skipped: discovery.skipped.map(({ file, reason }) => ({ uri: uriOf(file), reason })),
    models: [...new Set([...scan.checkers].flatMap(namesIn))],
    rules: [...scan.rules.values()],
    warning: scan.warning,
    isCancelled: signal.aborted,
    failure: scan.failure,
  };
}

function itemsOf(finding: Finding): ScanItem[] {
  const uri = uriOf(finding.origin.file);
  if (finding.status === 'unchecked') {
    return [{ status: 'unchecked', uri, line: finding.origin.line, reason: finding.reason }];
  }
  if (finding.status === 'clear' && !isLabelDoubt(finding)) return [];
  const { status, score, text, oddities } = finding;
  const place = { subject: subjectOf(uri, finding), range: rangeOf(finding, extentOf(finding)) };
  return [{ status, ...place, score, hasOddCharacters: oddities.length > 0, explanation: reasonFor(text, finding) }];
}

function namesIn({ detector, models }: Checker): string[] {
  const parts = Object.entries({ Detector: detector, Victim: models.victim, Discriminator: models.discriminator });
  return parts.flatMap(([role, part]) => (part ? [`${role}: ${part.name}`] : []));
}

function uriOf(file: string): string {
  return URI.file(file).toString();
}
