import { arrow } from './arrow/read';
import { csv, tsv } from './delimited/read';
import { excel } from './excel/read';
import type { Format } from './format';
import { json } from './json/read-json';
import { jsonl } from './json/read-jsonl';
import { markdown } from './markdown/read';
import { parquet } from './parquet/read';
import { formatByName } from './recognition';
import { plainText, textFile, textLines } from './text/read';
import { zipOf } from './zip/read';

const SINGLE_FILES = [jsonl, json, csv, tsv, parquet, arrow, excel, markdown, textFile, plainText, textLines];

export const FORMATS: readonly Format[] = [...SINGLE_FILES, zipOf(SINGLE_FILES)];

const TITLES = [...new Set(FORMATS.map(({ title }) => title))];

export const READABLE_FORMATS = `${TITLES.slice(0, -1).join(', ')} or ${TITLES.at(-1) ?? ''}`;

export function formatOfFile(path: string): Format | undefined {
  return formatByName(path, FORMATS);
}

export function formatNamed(name: string): Format | undefined {
  return FORMATS.find((format) => format.name === name);
}
