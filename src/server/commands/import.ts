import { URI } from 'vscode-uri';
import { Problem } from '../../core/failure';
import type { Options } from '../../core/options';
import type { Outcomes } from '../../core/phrases';
import type { ImportRequest } from '../../protocol';
import { importReports, Mismatch } from '../../reports/importing/import';
import type { CommandContext } from './context';

export async function importInto(
  request: ImportRequest,
  { services: { engine, workspace, observer }, signal }: CommandContext,
): Promise<Outcomes | { mismatch: string }> {
  if (workspace.hasNoCache) throw new Problem('Imported results are kept in the result cache. Turn "noCache" off.');
  engine.refresh();
  const optionsFor = (file: string): Options => workspace.optionsFor(URI.file(file).toString());
  return importReports(request, { engine, optionsFor, observer, signal }).catch((error: unknown) => {
    if (error instanceof Mismatch) return { mismatch: error.message };
    throw error;
  });
}
