/** RTD-Guard for a Node program. docs/library.md is the manual. */
import { Scanner } from './scanner';
import type { Finding, ScanOptions } from './types';

export type * from './types';

let scanner: Scanner | undefined;

/**
 * Gives one finding for each text, in order. The first call loads the models, and downloads them if it must. They stay
 * loaded for later calls, and do not keep the process alive. Nothing of the texts is stored.
 */
export async function scan(texts: readonly string[], options: ScanOptions = {}): Promise<Finding[]> {
  return (scanner ??= new Scanner(__dirname)).scan(texts, options);
}

/** Frees the models. Scans that are under way fail, and the next one loads them again. */
export function close(): void {
  scanner?.close();
  scanner = undefined;
}
