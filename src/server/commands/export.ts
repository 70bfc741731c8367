/** Exports and reports. Each is a scan, which finds in the cache what has been checked before. */
import { isAbsolute, relative, resolve } from 'node:path';
import { URI } from 'vscode-uri';
import type { Finding } from '../../core/finding';
import type { Options } from '../../core/options';
import { describeCounts, type Outcomes } from '../../core/phrases';
import type { ReadingContext } from '../../formats/format';
import type { ExportRequest, OutputRequest, ReportRequest } from '../../protocol';
import { REPORTS } from '../../reports/index';
import { writeReport } from '../../reports/report';
import { type Summary, summaryOf } from '../../reports/summary';
import { discover } from '../../scan/discovery';
import { exportDataset } from '../../scan/export';
import { fileOutput } from '../../scan/output';
import { Scan } from '../../scan/scan';
import type { CommandContext } from './context';

export async function exportFile(request: ExportRequest, context: CommandContext): Promise<Outcomes> {
  const remarks: [string, string][] = [];
  const run = await scanFor(request, context, (message, topic) => {
    if (topic !== 'guessed-fields') remarks.push(['note', message]);
  });
  const lines = await exportDataset(request, { ...run, signal: context.signal });
  return [...lines, ...remarks];
}

export async function saveReport(request: ReportRequest, context: CommandContext): Promise<Outcomes> {
  const { format, withText } = request;
  const { engine } = context.services;
  const [began, queriesBefore] = [performance.now(), engine.victimQueries];
  const paths = request.paths.map(withinWorkspace);
  const { scan, findings } = await scanFor({ ...request, paths }, context, () => undefined);
  const summarise = (): Summary =>
    summaryOf(scan, engine.victimQueries - queriesBefore, (performance.now() - began) / 1000);
  const output = await fileOutput(
    request.output,
    scan.discovery.inputs.map(({ file }) => file),
  );
  try {
    await writeReport(REPORTS[format], { all: format === 'csv', withText }, output, {
      paths,
      scan,
      findings,
      summarise,
    });
  } finally {
    await output.discard();
  }
  const stop = scan.failure === undefined ? '' : `. The scan stopped early. ${scan.failure}`;
  return [['report', describeCounts(scan.tally.counts) + stop]];
}

/** The server runs in the workspace's first folder. A report that is sent to others should not name the user's home. */
function withinWorkspace(path: string): string {
  const inner = relative('.', path) || '.';
  return inner.startsWith('..') || isAbsolute(inner) ? path : inner;
}

async function scanFor(
  { paths, threshold }: OutputRequest,
  { services, signal, onProgress }: CommandContext,
  onNote: ReadingContext['onNote'],
): Promise<{ scan: Scan; findings: AsyncIterable<Finding[]> }> {
  const { engine, workspace, turns, observer, verdicts } = services;
  engine.refresh();
  const optionsFor = (file: string): Options => {
    const options = workspace.optionsFor(URI.file(resolve(file)).toString());
    return threshold === undefined ? options : { ...options, threshold };
  };
  const scan = new Scan(await discover(paths, signal, { optionsFor }), {
    engine,
    observer,
    verdicts,
    optionsFor,
    listenersFor: () => ({ onNote }),
    inTurn: (work) => turns.take('workspace', signal, work),
  });
  async function* findings(): AsyncGenerator<Finding[], void> {
    for await (const batch of scan.run(signal)) {
      yield batch;
      const { done, total } = scan.progress;
      if (total) onProgress(done, total);
    }
    signal.throwIfAborted();
  }
  return { scan, findings: findings() };
}
