/** The editor's commands. Each puts a request in the terms of an operation, and its result in those of the protocol. */
import { resolve } from 'node:path';
import { URI } from 'vscode-uri';
import type { OptionLayer } from '../core/options';
import type { Outcomes } from '../core/wording/phrases';
import { calibrate } from '../operations/calibrate';
import type { Context } from '../operations/context';
import { fitVictim } from '../operations/fit-victim';
import { importReports, Mismatch } from '../operations/import';
import type { CalibrationRequest, ImportRequest, StandInRequest } from '../protocol';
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
    onProgress: (_, { done, total }) => total && onSteps(done, total),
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
  const { choices, configurations } = services.workspace;
  return calibrate(
    { file: URI.parse(uri).fsPath, ...request },
    { choices, configurations, lastRuns: services.lastRuns },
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
