import { statSync } from 'node:fs';
import { Problem } from '../core/failure';
import { formatNamed } from '../formats/index';
import { discover } from '../scan/discovery';
import { exportDataset, type ExportRequest } from '../scan/export';
import { Scan } from '../scan/scan';
import { Verdicts } from '../store/verdicts';
import { cacheFor, type Context, NEVER, optionsFor, withEngine } from './context';
import type { SharedFlags } from './flags';
import { interruptionByUser } from './interruption';
import { withProgress } from './progress';
import { printTable } from './terminal';

export interface ExportFlags extends SharedFlags, ExportRequest {
  readonly inputFormat?: string;
}

export async function exportFile(file: string, flags: ExportFlags, context: Context): Promise<void> {
  const { terminal } = context;
  if (file === '-' || statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Problem(`Cannot export ${file}: name one file.`);
  }
  const options = optionsFor(file, flags, context);
  const discovery = await discover([file], NEVER, { format: formatNamed(flags.inputFormat ?? '') });
  await withEngine(context, flags, cacheFor(file, flags, context), async (engine) => {
    const scan = new Scan(discovery, {
      engine,
      optionsFor: () => options,
      verdicts: new Verdicts(terminal),
      observer: terminal,
    });
    const signal = interruptionByUser();
    const lines = await exportDataset(flags, { scan, findings: withProgress(scan, terminal, signal), signal });
    if (scan.tally.warning !== undefined) terminal.notice({ kind: 'warning', message: scan.tally.warning });
    printTable(lines);
  });
}
