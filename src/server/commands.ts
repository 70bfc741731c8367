/** The editor's commands. Each puts a request in the terms of an operation, and its result in those of the protocol. */
import { resolve } from 'node:path';
import { URI } from 'vscode-uri';
import type { OptionLayer } from '../core/options';
import type { Outcomes } from '../core/wording/phrases';
import { calibrate } from '../operations/calibrate';
import { checkModels } from '../operations/check';
import type { Context } from '../operations/context';
import { fitVictim } from '../operations/fit-victim';
import { importReports, Mismatch } from '../operations/import';
import { findInputs } from '../operations/scan';
import type { CalibrationRequest, ConnectionReport, ConnectionTest, ImportRequest, StandInRequest } from '../protocol';
import type { Services } from './services';

/**
 * A command's work yields to all that a person is looking at. It sees the models afresh, in case one was replaced.
 * @param over beats each file's options.
 */
export function contextOf(services: Services, signal: AbortSignal, over: OptionLayer = {}): Context {
  const { engine, workspace, scheduler, onSteps } = services;
  engine.refresh();
  return {
    ...services,
    signal,
    optionsFor(file) {
      if (file !== undefined) workspace.configurations.warnOfOrphans(file);
      return workspace.optionsOver(file && URI.file(resolve(file)).toString(), over);
    },
    onProgress: (_, done, total) => onSteps(done, total),
    onScanProgress: ({ progress: { done, total } }) => total && onSteps(done, total),
    schedule: (work) => scheduler.run('workspace', signal, work),
  };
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
  { uri, ...request }: CalibrationRequest,
  services: Services,
  signal: AbortSignal,
): Promise<Outcomes> {
  return calibrate(
    { file: URI.parse(uri).fsPath, ...request },
    services.workspace.choices,
    contextOf(services, signal),
  );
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
