import { extname } from 'node:path';
import { csv, tsv } from './delimited';
import { excel } from './excel';
import type { Format } from './format';
import { json } from './json';
import { jsonl } from './jsonl';
import { markdown } from './markdown';
import { parquet } from './parquet';
import { plainText, textLines } from './plain-text';

export const FORMATS: readonly Format[] = [jsonl, json, csv, tsv, parquet, excel, markdown, plainText, textLines];

const TITLES = [...new Set(FORMATS.map(({ title }) => title))];

export const READABLE_FORMATS = `${TITLES.slice(0, -1).join(', ')} or ${TITLES.at(-1) ?? ''}`;

/** A text format may be under gzip. */
export function formatOfFile(path: string): Format | undefined {
  const inner = path.replace(/\.gz$/i, '');
  const format = FORMATS.find(({ extensions }) => extensions.includes(extname(inner).toLowerCase()));
  return inner === path || (format && 'read' in format) ? format : undefined;
}

export function formatNamed(name: string): Format | undefined {
  return FORMATS.find((format) => format.name === name);
}
