import { URI } from 'vscode-uri';
import { Problem } from '../core/failure';
import type { Options } from '../core/options';
import type { ImportRequest, Outcomes } from '../protocol';
import { importReports } from '../reports/importing/import';
import type { Services } from './services';

export async function importInto(
  request: ImportRequest,
  { engine, workspace, observer }: Services,
  signal: AbortSignal,
): Promise<Outcomes> {
  if (workspace.hasNoCache) throw new Problem('Imported results are kept in the result cache. Turn "noCache" off.');
  engine.refresh();
  const optionsFor = (file: string): Options => workspace.optionsFor(URI.file(file).toString());
  return { lines: await importReports(request, { engine, optionsFor, observer, signal }) };
}
