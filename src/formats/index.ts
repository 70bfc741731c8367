import { extname } from 'node:path';
import { csv, tsv } from './delimited/read';
import { excel } from './excel/read';
import type { Format } from './format';
import { json } from './json/read-json';
import { jsonl } from './json/read-jsonl';
import { markdown } from './markdown/read';
import { parquet } from './parquet/read';
import { plainText, textLines } from './text/read';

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
