import { join } from 'node:path';
import { Terminal } from '../src/cli/terminal';
import { resolveOptions } from '../src/core/options';
import { readDataset } from '../src/scan/dataset';
import type { Labelled } from '../src/core/query';

export const ROOT = join(__dirname, '..');

/** Of imdb/clean-train.csv, the builtin head has seen only this many rows, from the top. */
export const IMDB_TRAINING = 1200;

export function rowsIn(file: string, field?: string): Promise<Labelled[]> {
  const options = resolveOptions(field === undefined ? {} : { field: [field] });
  return readDataset(file, options, new Terminal(process.stderr), new AbortController().signal);
}

export async function textsIn(file: string, field?: string): Promise<string[]> {
  return (await rowsIn(file, field)).map(({ text }) => text);
}

export function toJsonl(rows: readonly object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}
