import { itemAt, Problem } from '../core/failure';
import type { Options } from '../core/options';
import { importReports, type ImportRequest } from '../reports/importing/import';
import { NO_CACHE } from '../store/result-cache';
import { cacheFor, type Context, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { printTable } from './terminal';

export interface ImportFlags extends SharedFlags, Omit<ImportRequest, 'reports'> {}

export async function importResults(reports: readonly string[], flags: ImportFlags, context: Context): Promise<void> {
  const cache = cacheFor(flags.dataset ?? itemAt(reports, 0), flags, context);
  if (cache === NO_CACHE) throw new Problem('Imported results are kept in the result cache, so it cannot be off.');
  const optionsOf = (file: string): Options => optionsFor(file, flags, context);
  await withEngine(context, flags, cache, async (engine) => {
    const parts = { engine, optionsFor: optionsOf, observer: context.terminal, signal: NEVER };
    const lines = await importReports({ ...flags, reports }, parts);
    context.terminal.clear();
    printTable([
      ...lines,
      ['next', 'scan the dataset with the same options, here or in the editor, and review it there'],
    ]);
  });
}
