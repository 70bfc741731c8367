import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NEVER } from '../src/cli/shell';
import { Terminal } from '../src/cli/terminal';
import { resolveOptions } from '../src/core/options';
import type { Labelled } from '../src/core/query';
import { labelledTextsIn } from '../src/scan/labelled-texts';

export const ROOT = join(__dirname, '..');

/** Of imdb/clean-train.csv, the builtin head has seen only this many rows, from the top. */
export const IMDB_TRAINING = 1200;

export async function rowsIn(file: string, field?: string): Promise<Labelled[]> {
  const options = resolveOptions(field === undefined ? {} : { field: [field] });
  const rows: Labelled[] = [];
  for await (const row of labelledTextsIn(file, options, new Terminal(process.stderr), NEVER)) rows.push(row);
  return rows;
}

export async function textsIn(file: string, field?: string): Promise<string[]> {
  return (await rowsIn(file, field)).map(({ text }) => text);
}

export function toJsonl(rows: readonly object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

/** Of one language's HTML of the Debian Administrator's Handbook. */
export function paragraphsIn(handbook: string): string[] {
  return readdirSync(handbook)
    .filter((name) => name.endsWith('.html'))
    .flatMap((name) => [...readFileSync(join(handbook, name), 'utf8').matchAll(/<div class="para">([^]*?)<\/?div/g)])
    .map(([, html = '']) =>
      html
        .replace(/<[^>]*>|&\w+;/g, '')
        .replace(/\s+/g, ' ')
        .trim(),
    );
}
