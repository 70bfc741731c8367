/** Export and reports. They go by what the views show, and for other data by its last audit or scan. */
import { resolve } from 'node:path';
import { type Dataset, withPaths } from '../core/dataset';
import { declared, Problem } from '../core/failure';
import { describeCounts, type Outcomes } from '../core/wording/phrases';
import { areWithin, briefPath } from '../disk/paths';
import { passOver } from '../operations/audit';
import type { Context } from '../operations/context';
import { findDataset, type Found } from '../operations/dataset';
import { exportDataset } from '../operations/export';
import { recall } from '../operations/recall';
import { writeReport } from '../operations/report';
import type { ExportRequest, OutputRequest, ReportRequest } from '../protocol';
import type { ScanParts } from '../scan/scan';
import { contextOf } from './commands';
import { dataFileOf } from './paths';
import type { Results } from './results/results';
import type { Services } from './services';

type Parts = Services & { readonly results: Results };

export async function exportPath(request: ExportRequest, parts: Parts, signal: AbortSignal): Promise<Outcomes> {
  const { found, context, basis } = await datasetOf(request, parts, signal);
  const notes: Outcomes = [];
  const listenersFor: ScanParts['listenersFor'] = () => ({
    onNote: (message, topic) => topic === 'guessed-fields' || notes.push(['note', message]),
  });
  const lines = await exportDataset(found, () => passOver(found, context, { listenersFor }), request, context);
  return [...lines.toSpliced(2, 0, ...basis), ...notes];
}

export async function saveReport(request: ReportRequest, parts: Parts, signal: AbortSignal): Promise<Outcomes> {
  const { found, context } = await datasetOf(request, parts, signal, { isForOthers: true });
  const scan = await passOver(found, context);
  await writeReport(scan, { ...request, all: request.format === 'csv' }, context);
  const stop = scan.failure === undefined ? '' : `. The scan stopped early. ${scan.failure}`;
  return [['report', describeCounts(scan.tally.counts) + stop]];
}

/** @param isForOthers spells the paths from the workspace's first folder, in which the server runs. */
async function datasetOf(
  { paths, threshold }: OutputRequest,
  parts: Parts,
  signal: AbortSignal,
  { isForOthers = false } = {},
): Promise<{ found: Found; context: Context; basis: Outcomes }> {
  const options = threshold === undefined ? {} : { threshold };
  const own = contextOf(parts, signal, options);
  const shown = shownOf(paths, parts.results);
  const memory = { configurations: parts.workspace.configurations, lastRuns: parts.lastRuns };
  const last = shown ? undefined : await recall({ paths, options }, memory, own);
  const context = last ? contextOf(parts, signal, last.options) : own;
  const dataset = withPaths(shown ?? declared(last).dataset, (path) => (isForOthers ? briefPath(path) : resolve(path)));
  const seeking = {
    only: isForOthers ? paths.map(briefPath) : paths,
    isLenient: isForOthers,
    inputFormat: last?.inputFormat,
  };
  return {
    found: await findDataset(dataset, seeking, context),
    context,
    basis: last ? [['going by', last.basis]] : [],
  };
}

/** Undefined if the views show nothing of these paths. */
function shownOf(paths: readonly string[], results: Results): Dataset | undefined {
  const logs = results.logs.filter(({ scanned }) => areWithin([dataFileOf(scanned.uri)], paths));
  if (logs.length === 0) return undefined;
  const audited = logs.flatMap(({ scanned }) => scanned.audit?.dataset ?? []);
  if (audited.length === 0) return { method: 'scan', paths };
  const whole = audited.find((dataset) => areWithin(paths, dataset.paths));
  if (whole) return whole;
  throw new Problem(
    'These files were not audited together. Audit their folder, or choose one dataset in the desk or the Explorer.',
  );
}
