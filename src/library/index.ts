/** RTD-Guard for a Node program. docs/library.md is the manual. */
import { auditFiles } from './audit';
import { Scanner } from './scanner';
import type { Audit, AuditOptions, Finding, ScanOptions } from './types';

export type * from './types';

let scanner: Scanner | undefined;

/**
 * Gives one finding for each text, in order. The first call loads the models, and downloads them if it must. They stay
 * loaded for later calls, and do not keep the process alive. Nothing of the texts is stored.
 */
export async function scan(texts: readonly string[], options: ScanOptions = {}): Promise<Finding[]> {
  return (scanner ??= new Scanner(__dirname)).scan(texts, options);
}

/**
 * Audits files and folders as one dataset, as `rtd-guard audit` does, with their configuration, verdicts and cached results.
 * It loads its own models, and frees them when it ends.
 */
export async function audit(paths: string | readonly string[], options: AuditOptions = {}): Promise<Audit> {
  return auditFiles(paths, options, __dirname);
}

/** Frees the models of `scan`. Scans that are under way fail, and the next one loads them again. */
export function close(): void {
  scanner?.close();
  scanner = undefined;
}
