/** The editor's commands. Each puts a request in the terms of an operation, and its result in those of the protocol. */
import { isAbsolute, relative, resolve } from 'node:path';
import { URI } from 'vscode-uri';
import { Problem } from '../core/failure';
import { describeCounts, type Outcomes } from '../core/wording/phrases';
import { auditOf } from '../operations/audit';
import { calibrate } from '../operations/calibrate';
import { checkModels } from '../operations/check';
import type { Context } from '../operations/context';
import { exportDataset } from '../operations/export';
import { fitVictim } from '../operations/fit-victim';
import { importReports, Mismatch } from '../operations/import';
import { writeReport } from '../operations/report';
import { findInputs, scanOf } from '../operations/scan';
import type {
  CalibrationRequest,
  ConnectionReport,
  ConnectionTest,
  ExportRequest,
  ImportRequest,
  ReportRequest,
  StandInRequest,
} from '../protocol';
import type { Discovery } from '../scan/discovery';
import { Scan, type ScanParts } from '../scan/scan';
import { Results } from './results/results';
import type { Services } from './services';

/** A command's work yields to all that a person is looking at. It sees the models afresh, in case one was replaced. */
export function contextOf(services: Services, signal: AbortSignal, threshold?: number): Context {
  const { engine, workspace, scheduler, onSteps } = services;
  engine.refresh();
  return {
    ...services,
    signal,
    optionsFor(file) {
      if (file !== undefined) workspace.warnOfOrphans(file);
      const options = workspace.optionsFor(file && URI.file(resolve(file)).toString());
      return threshold === undefined ? options : { ...options, threshold };
    },
    onProgress: (_, done, total) => onSteps(done, total),
    onScanProgress: ({ progress: { done, total } }) => total && onSteps(done, total),
    schedule: (work) => scheduler.run('workspace', signal, work),
  };
}

type WithResults = Services & { readonly results: Results };

/** What is handed on goes by an audit, if that is what the views show. */
async function scanAsShown(
  discovery: Discovery,
  { results }: WithResults,
  context: Context,
  extras?: Partial<ScanParts>,
): Promise<Scan> {
  const [audit] = discovery.inputs.flatMap(
    ({ file }) => results.of(URI.file(resolve(file)).toString())?.scanned.audit ?? [],
  );
  if (!audit) return scanOf(discovery, context, extras);
  if (discovery.inputs.length > 1) {
    throw new Problem('The report of an audit is of one file. Choose that in the desk or the Explorer.');
  }
  return auditOf(discovery, { against: audit.against.map(withinWorkspace) }, context, extras);
}

export async function exportFile(
  request: ExportRequest,
  services: WithResults,
  signal: AbortSignal,
): Promise<Outcomes> {
  const context = contextOf(services, signal, request.threshold);
  const notes: Outcomes = [];
  const scan = await scanAsShown(await findInputs(request.paths, {}, context), services, context, {
    listenersFor: () => ({ onNote: (message, topic) => topic === 'guessed-fields' || notes.push(['note', message]) }),
  });
  return [...(await exportDataset(scan, request, context)), ...notes];
}

export async function saveReport(
  request: ReportRequest,
  services: WithResults,
  signal: AbortSignal,
): Promise<Outcomes> {
  const context = contextOf(services, signal, request.threshold);
  const scan = await scanAsShown(
    await findInputs(request.paths.map(withinWorkspace), { isLenient: true }, context),
    services,
    context,
  );
  await writeReport(scan, { ...request, all: request.format === 'csv' }, context);
  const stop = scan.failure === undefined ? '' : `. The scan stopped early. ${scan.failure}`;
  return [['report', describeCounts(scan.tally.counts) + stop]];
}

/** The server runs in the workspace's first folder. A report that is sent to others should not name the user's home. */
function withinWorkspace(path: string): string {
  const inner = relative('.', path) || '.';
  return inner.startsWith('..') || isAbsolute(inner) ? path : inner;
}

export function importInto(
  request: ImportRequest,
  services: Services,
  signal: AbortSignal,
): Promise<Outcomes | { mismatch: string }> {
  return importReports(request, contextOf(services, signal)).catch((error: unknown) => {
    if (error instanceof Mismatch) return { mismatch: error.message };
    throw error;
  });
}

export function calibrateOn(
  { uri, goal }: CalibrationRequest,
  services: Services,
  signal: AbortSignal,
): Promise<Outcomes> {
  return calibrate(URI.parse(uri).fsPath, goal, services.workspace, contextOf(services, signal));
}

export function fitStandInOn(
  { uri, folder }: StandInRequest,
  services: Services,
  signal: AbortSignal,
): Promise<Outcomes> {
  return fitVictim([URI.parse(uri).fsPath], { output: folder }, contextOf(services, signal));
}

/** Tries a classifier before it is saved. */
export async function testConnection(
  { choice, dataset }: ConnectionTest,
  services: Services,
  signal: AbortSignal,
): Promise<ConnectionReport> {
  const { workspace, scheduler } = services;
  const context: Context = {
    ...contextOf(services, signal),
    optionsFor: () => workspace.optionsFor(dataset, choice),
    schedule: (work) => scheduler.run('command', signal, work),
  };
  const { inputs } = await findInputs(dataset === undefined ? [] : [URI.parse(dataset).fsPath], {}, context);
  const isOverridden = workspace.fileOptionsFor(dataset).victim !== undefined;
  return { lines: await checkModels(inputs[0], context), isOverridden };
}
